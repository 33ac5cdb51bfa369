"""Note which of the changes during a call may as well be a person's. Only a rollback asks."""

import contextlib
import os
import posixpath
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from nightledger.checks.places import is_snapshot
from nightledger.facts.footprint import Footprint, Reach, footprint_of
from nightledger.facts.window import OpenCall, Window
from nightledger.ledger.records import Change, Origin
from nightledger.ledger.sources import PersonsSign
from nightledger.system.statuses import changed_ns
from nightledger.worktree.project import Project
from nightledger.worktree.unstored import text_of

# A person saves a few files while a command runs. More than that is a program's work.
_MAX_BY_HAND = 5
_MAX_PROBED = 50
# What a quick step writes before or after a slow one lies this near to an end of the call.
_EDGE_NS = 3_000_000_000
# What Vim, nano, Emacs, Kate and LibreOffice keep beside a file that is open.
_EDITORS_MARKS = (".{}.swp", ".#{}", "#{}#", ".{}.kate-swp", ".~lock.{}#")
_REPORT = re.compile(r"(?i)cover|report|result|junit|cassette|output|\.(log|out|xml|lock|sum)$")


def bystanders(
    project: Project, window: Window, changes: Sequence[Change], began: Mapping[int, int]
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The paths that are not sure to be the calls' work, and the sign of a person for some.

    `began` has the time at which each call did.
    """
    paths = [*dict.fromkeys(change.path for change in changes if _is_presumed(change))]
    if not (paths and window.calls):
        return (), {}
    now = time.time_ns()
    start = min(began.get(call.seq, now) for call in window.calls)
    footprints = [_footprint(project, call) for call in window.calls]
    reach = Reach.ANYTHING if window.jobs else max(it.reach for it in footprints)
    targets = {path for path in paths if any(it.is_target(path) for it in footprints)}
    sure = set() if any(it.removes for it in footprints) else targets
    if now - start > _EDGE_NS:
        sure = {
            p for p, status in _statuses(project, sure) if changed_ns(status) < start + _EDGE_NS
        }
    unsure = [path for path in paths if path not in sure]
    if len(unsure) > _MAX_PROBED and reach is not Reach.NOTHING:
        return tuple(unsure), {}
    signs: dict[str, str] = {}
    hinted = targets | {path for path in unsure if any(it.hints_at(path) for it in footprints)}
    hinted |= {change.path for change in changes if change.rewords}
    strays = dict(_statuses(project, [path for path in unsure if path not in hinted]))
    for path, status in strays.items():
        is_by_hand = len(strays) <= _MAX_BY_HAND and not (_REPORT.search(path) or is_snapshot(path))
        if reach is Reach.NOTHING:
            signs[path] = PersonsSign.OUT_OF_REACH
        elif is_by_hand and (reach is Reach.REPORTS or is_midway(start, changed_ns(status), now)):
            signs[path] = PersonsSign.UNLIKE_OUTPUT
    signs |= {path: PersonsSign.IN_EDITOR for path in unsure if _is_in_editor(project, path)}
    return tuple(unsure), signs


def is_midway(start_ns: int, time_ns: int, end_ns: int) -> bool:
    return start_ns + _EDGE_NS < time_ns < end_ns - _EDGE_NS


def _is_presumed(change: Change) -> bool:
    """Laid at a call's door only for having happened meanwhile. So is a fixer's work."""
    causes = (change.cause, *(hunk.cause for hunk in change.hunks if hunk.cause))
    origins = (Origin.SHELL, Origin.GENERATED) if change.rewords else (Origin.SHELL,)
    is_written = change.after and change.after.stored and not change.reveals
    return bool(is_written) and any(cause.origin in origins for cause in causes)


def _footprint(project: Project, call: OpenCall) -> Footprint:
    intent = call.intent
    if intent.script:
        return footprint_of(intent.script, partial(_both_ends, project), text_of)
    return Footprint(Reach.NOTHING if call.is_edit else Reach.ANYTHING, intent.writes or ())


def _both_ends(project: Project, location: str) -> set[str]:
    ends = (project.relative(location), project.relative(location, follow=True))
    return {path for path in ends if path is not None}


def _statuses(project: Project, paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Without links, as those are made by commands, and hard links, written by another name."""
    for path in paths:
        with contextlib.suppress(OSError):
            location = project.root / path
            if (status := location.lstat()).st_nlink == 1 and not location.is_symlink():
                yield path, status


def _is_in_editor(project: Project, path: str) -> bool:
    folder, name = posixpath.split(f"{project.root}/{path}")
    return any(os.path.lexists(f"{folder}/{mark.format(name)}") for mark in _EDITORS_MARKS)
