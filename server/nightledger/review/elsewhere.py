"""Accept what the night's report shows, whichever worktree it is in."""

import contextlib
from collections.abc import Sequence

from nightledger.audit.findings import Finding
from nightledger.facts.paths import is_named
from nightledger.recorder.people import require_person
from nightledger.review.accepting import accept
from nightledger.review.night import in_place, night_of
from nightledger.store.period import RECENT
from nightledger.store.store import Store
from nightledger.store.worktrees import read_store, recent_worktrees


def accept_session(store: Store, prefix: str | None) -> tuple[str, list[Finding]]:
    """In every worktree that it has been in. Gives the session, and the findings cleared."""
    store.refresh()
    is_here = prefix or store.sessions()
    chosen = None if is_here else night_of(store).default.session
    name = chosen or store.find_session(prefix)
    cleared = accept(store, session=name) if is_here else []
    for project in recent_worktrees(store.project, RECENT):
        with contextlib.closing(read_store(project)) as other:
            if name in other.sessions():
                require_person(store.project, "accept")
                cleared += in_place(accept(other, session=name), str(project.root))
    return name, cleared


def accept_paths(store: Store, paths: Sequence[str], session: str | None) -> list[Finding]:
    """In this worktree, unless the paths' findings are all in one other."""
    if others := {str(it.root): it for it in recent_worktrees(store.project, RECENT)}:
        store.catch_up()
        found = night_of(store).findings
        places = {finding.worktree for finding in found if is_named(finding.path or "", paths)}
        if len(places) == 1 and (folder := places.pop()):
            require_person(store.project, "accept")
            with contextlib.closing(Store(others[folder])) as other:
                return [*in_place(accept(other, paths, session=session), folder)]
    return accept(store, paths, session=session)
