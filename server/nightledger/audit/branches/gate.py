"""Hold a branch's changes against what is vouched for, under the base's settings."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nightledger.audit.branches.fingerprint import fingerprint
from nightledger.audit.findings import Code, Finding, LineRange, Severity, Verdict, verdict_of
from nightledger.audit.record_findings import chain_findings
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.deltas import EXECUTABLE, REGULAR, Blob, Delta
from nightledger.ledger.receipt import UNSEEN, OpenFinding, Receipt, ReceiptFile, ReceiptPart
from nightledger.ledger.records import PERSONAL, UNCLAIMED, Origin
from nightledger.ledger.testing import Outcome
from nightledger.names import SETTINGS_FILE
from nightledger.policy.globs import in_scope, matches
from nightledger.policy.settings import GeneratedRule, RequireReceipt, Settings

# Gives a blob's bytes, or None where they cannot be had.
Read = Callable[[Blob], bytes | None]
# What the gate and a debrief call by different codes.
_SAME_AS = {Code.UNDECLARED_CHANGE: Code.UNCLAIMED_CHANGE}
_SHORTCUTS = (
    *("hardcoded-result", "expectation-changed", "check-silenced", "error-swallowed"),
    *("check-loosened", "hook-skipped", "stub"),
)


@dataclass(frozen=True)
class GateDecision:
    """`evidence` says what vouched: `receipt`, `store`, `nightwatch`, `none` or `not-required`."""

    evidence: str
    chain: ChainReport
    findings: tuple[Finding, ...]
    changed: int
    base: str | None = None
    head: str | None = None
    strict: bool = False

    def count(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)

    @property
    def passed(self) -> bool:
        return not (self.count(Severity.ERROR) or (self.strict and self.count(Severity.WARNING)))

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)


def needs_receipt(rule: RequireReceipt | None, branch: str | None, authors: Iterable[str]) -> bool:
    """A rule that names nobody leaves the default. A branch without a name may be any branch."""
    if rule is None or not (rule.branches or rule.authors) or (rule.branches and branch is None):
        return True
    return _any_fits(rule.branches, [branch or ""]) or _any_fits(rule.authors, list(authors))


def rule_names(rules: Iterable[GeneratedRule], path: str) -> tuple[str, ...]:
    """The rules that cover a path, each by a digest of its command. One without any is ""."""
    commands = (rule.command for rule in rules if matches(rule.paths, path))
    return tuple(
        hashlib.sha256(command.encode(errors="replace")).hexdigest()[:16] if command else ""
        for command in commands
    )


def vouched_files(
    deltas: Sequence[Delta], receipts: Sequence[Receipt], read: Read
) -> dict[str, tuple[ReceiptFile, Receipt]]:
    """The entry that vouches for each change that has one. Of several, the latest counts."""
    entries: dict[str, list[tuple[ReceiptFile, Receipt]]] = {}
    for receipt in _latest_first(receipts):
        for file in receipt.files:
            entries.setdefault(file.path, []).append((file, receipt))
    deleted = {delta.path: delta.before for delta in deltas if delta.after is None}
    vouched = {}
    for delta in deltas:
        fitting = (
            it for it in entries.get(delta.path, ()) if _vouches(it[0], delta, deleted, read)
        )
        if entry := next(fitting, None):
            vouched[delta.path] = entry
    return vouched


def receipt_findings(
    deltas: Sequence[Delta], receipts: Sequence[Receipt], settings: Settings, read: Read
) -> Iterator[Finding]:
    vouched = vouched_files(deltas, receipts, read)
    moved = {file.source for file, _ in vouched.values()}
    named = {file.path for receipt in receipts for file in receipt.files}
    for delta in deltas:
        if delta.path in vouched:
            file, receipt = vouched[delta.path]
            yield from _part_findings(file, receipt, settings, placed=file.after == delta.after)
        elif not (delta.after is None and delta.path in moved):
            key = "changed" if delta.path in named else "uncovered" if receipts else "no-receipt"
            yield from undeclared(delta.path, key, settings)
    tests = _latest_first(receipts)[0].summary.tests if receipts else None
    if tests and tests.outcome == Outcome.FAILED:
        yield failing_tests()


def carried_findings(receipts: Sequence[Receipt], known: Iterable[Finding]) -> Iterator[Finding]:
    """The open findings of each session by its latest receipt, less those that are `known`."""
    said = {
        (_SAME_AS.get(f.code, f.code), f.path, f.kind)
        for f in known
        if f.severity is not Severity.INFO
    }
    moved_to = {file.source: file.path for it in receipts for file in it.files if file.source}
    said |= {(code, moved_to[path], kind) for code, path, kind in said if path in moved_to}
    told: set[str | None] = set()
    for summary in (receipt.summary for receipt in _latest_first(receipts)):
        for it in summary.findings:
            if it.session not in told and (it.code, it.path, it.kind) not in said:
                yield _from_receipt(it)
        told |= {*(it.id for it in summary.sessions), *(it.session for it in summary.findings)}


def is_accepted(
    finding: Finding, deltas: Sequence[Delta], vouched: Mapping[str, tuple[ReceiptFile, Receipt]]
) -> bool:
    """Whether a person has accepted the lines that it is about, or else all of the file."""
    files = (file for file, _ in vouched.values() if finding.path in (file.path, file.source))
    if (file := next(files, None)) is None:
        return False
    is_placed = any((it.path, it.after) == (finding.path, file.after) for it in deltas)

    def near(margin: int) -> list[ReceiptPart]:
        spans = [(first - margin, last + margin) for first, last in finding.lines if is_placed]
        return [
            part
            for part in file.parts
            for a, b in (*part.lines, *part.removed_at)
            if any(a <= last and first <= b for first, last in spans)
        ]

    parts = near(0) or near(1) or file.parts
    return bool(parts) and all(part.accepted for part in parts)


def undeclared(path: str, key: str, settings: Settings) -> Iterator[Finding]:
    is_outside = path.startswith("../")
    yield _refusal(Code.UNDECLARED_CHANGE, "outside" if is_outside else key, path)
    if not is_outside:
        yield from out_of_scope(path, settings.scope)


def out_of_scope(path: str, scope: Sequence[str]) -> Iterator[Finding]:
    if not in_scope(scope, path):
        yield _refusal(Code.OUT_OF_SCOPE, "scope", path, scope=", ".join(scope))


def failing_tests() -> Finding:
    return Finding(Code.TESTS_FAILING, "gate.tests", level=Severity.WARNING)


def damage_findings(chain: ChainReport, path: str | None) -> list[Finding]:
    return [
        replace(finding, key=f"gate.damaged.{chain.damage.fault}", path=path)
        for finding in chain_findings(chain)
        if chain.damage
    ]


def _latest_first(receipts: Iterable[Receipt]) -> list[Receipt]:
    return sorted(receipts, key=lambda receipt: receipt.summary.created, reverse=True)


def _from_receipt(found: OpenFinding) -> Finding:
    if found.code == Code.SHORTCUT and found.kind in _SHORTCUTS:
        code, key, detail = Code.SHORTCUT, f"shortcut.{found.kind}.reported", None
    elif found.code in {*Code} - {Code.SHORTCUT}:
        code, key, detail = Code(found.code), f"about.{found.code}", found.kind
    else:
        code, key, detail = Code.NOT_COVERED, "about.unknown", found.kind or found.code
    return Finding(
        code,
        key,
        {"detail": f" ({detail})" if detail else ""},
        found.path,
        _joined(found.lines),
        found.record,
        found.session,
        level=Severity.WARNING,
        advice_key="gate.open",
    )


def _vouches(
    file: ReceiptFile, delta: Delta, deleted: Mapping[str, Blob | None], read: Read
) -> bool:
    before, after = delta.before, delta.after
    if file.source:
        if before or file.source not in deleted:
            return False
        before = deleted[file.source]
    # While the base has the same file, nothing but the very same result will do.
    if file.before == before:
        return file.after == after
    if not (before and after and file.before and file.after):
        return False
    keeps_mode = file.before.mode == file.after.mode
    modes = {blob.mode for blob in (before, after, file.before, file.after)}
    if after.mode != (before if keeps_mode else file.after).mode or modes - {REGULAR, EXECUTABLE}:
        return False
    if file.before.id == file.after.id:
        return before.id == after.id
    if file.before.id == before.id:
        return file.after.id == after.id
    old, new = read(before), read(after)
    digest = None if old is None or new is None else fingerprint(old, new)
    return digest is not None and digest == file.digest


def _part_findings(
    file: ReceiptFile, receipt: Receipt, settings: Settings, *, placed: bool
) -> Iterator[Finding]:
    """`placed` says that the receipt's line numbers still hold."""
    rules = rule_names(settings.generated, file.path)
    tasks = {session.id: session.scope for session in receipt.summary.sessions}
    found: dict[tuple[object, ...], Finding] = {}
    spans: dict[tuple[object, ...], list[LineRange]] = {}
    for part in file.parts or (ReceiptPart(origin=UNSEEN),):
        origin = _origin_under(part, rules)
        if part.accepted or origin == Origin.GENERATED:
            continue
        findings = list(_origin_findings(origin, part, file.path))
        if origin in UNCLAIMED | {Origin.EDIT}:
            scopes = [settings.scope, *(tasks.get(name) or () for name in part.sessions)]
            for path in filter(None, (file.path, file.source)):
                findings += [f for scope in scopes for f in out_of_scope(path, scope)][:1]
        for finding in findings:
            alike = (finding.key, finding.path, *finding.params.values())
            lines = (*part.lines, *part.removed_at) if placed and finding.path == file.path else ()
            spans.setdefault(alike, []).extend(lines)
            found[alike] = replace(finding, session=next(iter(part.sessions), None))
    yield from (replace(finding, lines=_joined(spans[alike])) for alike, finding in found.items())


def _origin_under(part: ReceiptPart, rules: Collection[str]) -> str:
    """Only the base's rules make a change a generated one, whatever the branch's settings said."""
    if "" in rules and part.origin in UNCLAIMED | {Origin.GENERATED}:
        return Origin.GENERATED
    if part.origin == Origin.GENERATED and part.rules and not {*part.rules} & {*rules}:
        return Origin.SHELL
    return part.origin


def _origin_findings(origin: str, part: ReceiptPart, path: str) -> Iterator[Finding]:
    if origin in PERSONAL:
        yield Finding(Code.UNCLAIMED_CHANGE, f"gate.{origin}", path=path)
    elif origin in UNCLAIMED and part.declared:
        params = {"why": part.declared}
        yield Finding(Code.DECLARED_CHANGE, "gate.declared", params, path, level=Severity.WARNING)
    elif origin != Origin.EDIT:
        key = origin if origin in UNCLAIMED | {Origin.VCS} else UNSEEN
        yield _refusal(Code.UNDECLARED_CHANGE, "rule" if origin != part.origin else key, path)
    elif path == SETTINGS_FILE:
        yield Finding(Code.GUARD_FILE_CHANGED, "gate.settings", path=path, level=Severity.WARNING)


def _refusal(code: Code, key: str, path: str, **params: str) -> Finding:
    return Finding(code, f"gate.{key}", params, path, level=Severity.ERROR)


def _joined(spans: Iterable[LineRange]) -> tuple[LineRange, ...]:
    """By their ends alone, as a receipt may name any number."""
    joined: list[LineRange] = []
    for first, last in sorted(span for span in spans if 0 < span[0] <= span[1]):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return tuple(joined)


def _any_fits(patterns: Iterable[str], names: Collection[str]) -> bool:
    """Only `*` is special, as a bot's name has brackets."""
    expressions = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return any(re.fullmatch(e, name, re.IGNORECASE) for e in expressions for name in names)
