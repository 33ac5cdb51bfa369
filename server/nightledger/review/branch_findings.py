"""What a branch's reviewer should know besides who wrote it.

The diff is inspected here, whatever a receipt says. What only the ledger can show, such as a false
statement, comes from the receipt. None of it refuses a branch, unless the gate is strict.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nightledger.audit.branches import gate
from nightledger.audit.findings import Code, Finding, Severity
from nightledger.ledger.deltas import EXECUTABLE, REGULAR, Blob, Delta
from nightledger.ledger.receipt import Receipt
from nightledger.policy.settings import Settings
from nightledger.review.diff_findings import diff_findings
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.uncommitted import read_disk

MAX_FILE_BYTES = 2 * 2**20
MAX_TOTAL_BYTES = 128 * 2**20


def further_findings(
    checkout: Checkout,
    base: Base,
    deltas: Sequence[Delta],
    receipts: Sequence[Receipt],
    settings: Settings,
    known: Sequence[Finding],
) -> list[Finding]:
    """`known` has what the gate has found so far, which is not said again."""
    vouched = gate.vouched_files(deltas, receipts, checkout.read_small)
    found = [
        replace(finding, level=_at_most_a_warning(finding), advice_key="gate.diff")
        for finding in _in_the_diff(checkout, base, deltas, settings)
        if not gate.is_accepted(finding, deltas, vouched)
    ]
    carried = [*gate.carried_findings(receipts, [*known, *found])]
    # The ledger knows the order of events, which may make a warning of the diff's note.
    raised = {(it.code, it.path, it.kind) for it in carried}
    return [*(it for it in found if (it.code, it.path, it.kind) not in raised), *carried]


def _in_the_diff(
    checkout: Checkout, base: Base, deltas: Sequence[Delta], settings: Settings
) -> Iterator[Finding]:
    # They load the YAML parser and the detectors, which would slow every `status`.
    from nightledger.review.diff_rules import rule_findings
    from nightledger.store import pull_request

    deltas = [it for it in deltas if it.before != it.after]
    files = [it for it in deltas if not pull_request.is_receipt_path(it.path)]
    sizes = checkout.sizes(blob for it in files for blob in (it.before, it.after) if blob)
    before: dict[str, bytes] = {}
    after: dict[str, bytes] = {}
    room = MAX_TOTAL_BYTES
    for path, old, new in files:
        sides = [(side, b) for side, b in ((before, old), (after, new)) if b and _is_file(b)]
        size = max((sizes.get(blob.id, 0) for _, blob in sides), default=0)
        # What git does not have yet is uncommitted work.
        texts = [
            checkout.read(blob) if blob.id in sizes else read_disk(checkout, path)
            for _, blob in (sides if size <= min(MAX_FILE_BYTES, room) else ())
        ]
        if len(texts) < len(sides) or any(it is None or len(it) > MAX_FILE_BYTES for it in texts):
            yield Finding(Code.NOT_COVERED, "gate.too-large", path=path)
            continue
        for (side, _), text in zip(sides, texts, strict=True):
            side[path] = text or b""
            room -= len(side[path])

    def unchanged(path: str) -> bytes | None:
        blob = checkout.blob_at(base.head, path)
        return checkout.read_small(blob) if blob else None

    yield from diff_findings(before, after, unchanged)
    book = pull_request.base_rulebook(checkout, base, settings)
    yield from rule_findings(book, str(checkout.root), [it.path for it in files], before, after)


def _is_file(blob: Blob) -> bool:
    return blob.mode in (REGULAR, EXECUTABLE)


def _at_most_a_warning(finding: Finding) -> Severity:
    return Severity.INFO if finding.severity is Severity.INFO else Severity.WARNING
