"""What to do about findings, with commands that work as printed and touch nothing else."""

import os
import shlex
from collections.abc import Sequence

from nightledger.audit.findings import Finding
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Line

# Beyond this many files, a command names their call alone.
_MAX_NAMED_PATHS = 3


def advice_on(
    findings: Sequence[Finding], words: Catalogue, key: str | None = None, name: str | None = None
) -> Line:
    """For findings that have one cause. Without a `key`, the words are those of the first.

    `name` is a shorter one for their session.
    """
    first = findings[0]
    paths = [_argument(path) for path in dict.fromkeys(f.path for f in findings) if path]
    named = paths if len(paths) <= _MAX_NAMED_PATHS or first.seq is None else []
    seqs = sorted({seq for f in findings for seq in f.records or (f.seq,) if seq is not None})
    session = f"--session {shlex.quote(name or first.session)}" if first.session else ""
    place = f"--worktree {shlex.quote(first.worktree)}" if first.worktree else ""
    # With no file named, the call's changes and its other findings are to stay as they are.
    kinds = () if paths else dict.fromkeys(f.selector for f in findings)
    accept = [*named, *(f"--seq {seq}" for seq in seqs), *(f"--code {it}" for it in kinds)]
    undo = [*(f"--only {seq}" for seq in seqs), *(f"--path {path}" for path in named)]
    accepted_for = "" if first.is_shared else session
    own = f"advice.{first.advice_key or first.key}"
    return words.line(
        key or (own if own in words else f"advice.{first.code}"),
        path=" ".join(paths),
        seq=first.seq,
        command=first.params.get("from_top", ""),
        session=_joined(session, place),
        accept=words.line("do.accept", arguments=_joined(*accept, accepted_for, place)),
        undo=words.line(
            _way_to_undo(first),
            arguments=_joined(*undo, session, place, "--apply"),
            branch=shlex.quote(first.branch or ""),
        ),
    )


def _way_to_undo(finding: Finding) -> str:
    """Rollback writes only what is stored, only to a worktree, and never moves a branch."""
    if finding.is_unstored:
        return "do.undo.unstored"
    if finding.worktree and not os.path.isdir(finding.worktree):
        return "do.undo.removed"
    if finding.branch:
        return "do.undo.stash" if finding.branch.startswith("stash@{") else "do.undo.branch"
    return "do.undo"


def _argument(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
