"""Narration never verifies itself: which files are someone's account, and so are no evidence."""

import re
from collections.abc import Iterable, Sequence

from nightledger.claims.decisions import LOG_FILE
from nightledger.evidence.predicates import Predicate
from nightledger.names import OUTCOMES_FILE
from nightledger.policy.globs import matches
from nightledger.worktree.project import Project

_FILE_REF = re.compile(r"(?:file:)?(.+?)(?:#.*|:\d+(?:-\d+)?)?", re.DOTALL)


def is_narration(
    project: Project, notes: Sequence[str], predicate: Predicate, source_refs: Iterable[str] = ()
) -> bool:
    """Notes, the decisions' files, git's own files and the claim's sources, under any name."""
    if predicate.path is None:
        return False
    root = project.root
    sources = (ref[1] for ref in map(_FILE_REF.fullmatch, source_refs) if ref)
    told = {project.relative(root / it, follow=True) for it in (LOG_FILE, OUTCOMES_FILE, *sources)}
    names = {predicate.path, project.relative(root / predicate.path, follow=True)}
    return any(
        name in told or matches(notes, name) or name.startswith(".git/") for name in names if name
    )
