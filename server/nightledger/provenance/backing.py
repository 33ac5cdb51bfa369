"""What the records at hand say about who made some commits."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence

from nightledger.errors import NightledgerError
from nightledger.ledger.commits import Logged
from nightledger.ledger.deltas import Blob
from nightledger.ledger.receipt import Receipt
from nightledger.ledger.receipt_file import open_receipt
from nightledger.ledger.times import parse_time
from nightledger.names import RECEIPTS_FOLDER
from nightledger.policy.settings import Settings
from nightledger.store import pull_request
from nightledger.store.pull_request import Key
from nightledger.store.worktrees import other_ledgers, read_store
from nightledger.worktree.branch import RAW_DIFF, Checkout
from nightledger.worktree.commits import commits_named
from nightledger.worktree.project import Project

_MAX_RECEIPTS = 200


def recorded_commits(
    project: Project, settings: Settings, commits: Sequence[Logged], head: str
) -> dict[str, bool]:
    """By each commit's mark, whether a session made it. One that no record covers is left out."""
    if project.repository is None:
        return {}
    by_ledgers, by_receipts = _by_ledgers(project, commits), _by_receipts(project, settings, head)
    marks = by_ledgers.keys() | by_receipts.keys()
    return {mark: by_ledgers.get(mark, False) or by_receipts.get(mark, False) for mark in marks}


def squashes_of_agents(project: Project, settings: Settings, commits: Sequence[Logged]) -> set[str]:
    """The commits that bring what an agent wrote, by a receipt in them or by the ledger."""
    if project.repository is None:
        return set()
    ledgers = [read_store(project), *other_ledgers(project)]
    records = (r for each in ledgers if each.chain.signed for r in each.with_facts("commits"))
    made = commits_named(project.git(), {c.id for r in records for c in r.facts.commits})
    keys, found = pull_request.trusted_keys(settings), set()
    with (
        contextlib.closing(Checkout(project.root)) as checkout,
        contextlib.suppress(NightledgerError),
    ):
        # An agent's commit that is in this history speaks for itself.
        names = "".join(f"{name}\n" for name in (*(c.id for c in made), f"^{commits[-1].id}"))
        apart = checkout.git.run("rev-list", "--ignore-missing", "--stdin", stdin=names.encode())
        marks = {commit.mark for commit in commits}
        gone = [c.id for c in made if c.id.encode() in apart and c.mark not in marks]
        written = {it for contents in _contents(checkout, gone).values() for it in contents}
        for name, contents in _contents(checkout, [commit.id for commit in commits]).items():
            blobs = (blob for path, blob in contents if pull_request.is_receipt_path(path))
            paths = {
                file.path
                for receipt in _trusted(checkout, blobs, keys)
                for file in receipt.files
                if any(part.sessions for part in file.parts)
            }
            if written & contents or any(path in paths for path, _ in contents):
                found.add(name)
    return found


def _contents(checkout: Checkout, ids: Sequence[str]) -> dict[str, set[tuple[str, Blob]]]:
    """For each commit that this clone has, the files that it adds or changes."""
    names = "".join(f"{commit.id}\n" for commit in commits_named(checkout.git, ids)).encode()
    output = checkout.git.run("diff-tree", "--stdin", *RAW_DIFF, stdin=names)
    return {
        name.decode(): {(it.path, it.after) for it in checkout.deltas(raw) if it.after}
        for name, raw in re.findall(rb"([0-9a-f]{40,64})\0((?::[^\0]*\0[^\0]*\0)+)", output)
    }


def _trusted(checkout: Checkout, blobs: Iterable[Blob], keys: Sequence[Key]) -> Iterator[Receipt]:
    for blob in blobs:
        opened = open_receipt(checkout.read_small(blob) or b"")
        if opened.receipt and (not keys or opened.signer in keys):
            yield opened.receipt


def _by_ledgers(project: Project, commits: Sequence[Logged]) -> dict[str, bool]:
    """A ledger speaks of the commits since it began, and only if agents work here at all."""
    ledgers = [read_store(project), *other_ledgers(project)]
    ledgers = [each for each in ledgers if each.chain.signed and each.recorded_sessions()]
    records = [record for each in ledgers for record in each.with_facts("opening", "commits")]
    if not records:
        return {}
    began = min(parse_time(record.ts) for record in records).replace(microsecond=0)
    made = commits_named(project.git(), {c.id for record in records for c in record.facts.commits})
    return {c.mark: False for c in commits if c.time >= began} | {c.mark: True for c in made}


def _by_receipts(project: Project, settings: Settings, head: str) -> dict[str, bool]:
    """The receipts that were written last in the history of `head`, if this clone has it."""
    known: dict[str, bool] = {}
    keys = pull_request.trusted_keys(settings)
    with (
        contextlib.closing(Checkout(project.root)) as checkout,
        contextlib.suppress(NightledgerError),
    ):
        for receipt in _trusted(checkout, _receipt_blobs(checkout, head), keys):
            for mark, by_agent in receipt.summary.commits.items():
                known[mark] = known.get(mark, False) or by_agent
    return known


def _receipt_blobs(checkout: Checkout, head: str) -> list[Blob]:
    folder, limit = checkout.to_top(RECEIPTS_FOLDER), f"--max-count={_MAX_RECEIPTS}"
    commits = checkout.git.run("rev-list", limit, "--end-of-options", head, "--", folder)
    options = ("--stdin", "--root", "--no-commit-id", *RAW_DIFF)
    deltas = checkout.deltas(checkout.git.run("diff-tree", *options, "--", folder, stdin=commits))
    return [delta.after for delta in deltas if delta.after][:_MAX_RECEIPTS]
