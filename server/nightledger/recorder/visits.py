"""Record each event in the worktrees that it concerns, whichever recorder the hook has called.

A call goes to where it works. A prompt goes to where the agent stands. What ends a turn or the
session goes to every worktree that the session has been in.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from nightledger.agents.events import Event, Moment, Reply
from nightledger.checks.statements import find_statements
from nightledger.ledger.files import ledger_files
from nightledger.ledger.records import Kind
from nightledger.recorder import sessions
from nightledger.recorder.call_places import places_of, runs_a_check
from nightledger.recorder.intake import session_name
from nightledger.recorder.itinerary import (
    Itinerary,
    forget_itinerary,
    read_itinerary,
    save_itinerary,
)
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_worktree import Inheritance
from nightledger.recorder.removed_worktree import end_session_in, removed_project
from nightledger.recorder.wire import Request
from nightledger.worktree.project import Project
from nightledger.worktree.siblings import sibling_roots

_LOCK_SECONDS = 4
# Each holds its worktree's whole tree in memory.
_MAX_KEPT = 8
_OF_THE_AGENT = (Moment.PROBE, Moment.SETTINGS_CHANGE)
_TO_ALL = (Moment.CALLS_SETTLED, Moment.REPLY, Moment.TURN_END, Moment.SESSION_END)


class WorktreeRecorder(Protocol):
    project: Project
    inheritance: Inheritance | None

    def record(self, event: Event, request: Request) -> Reply: ...

    def writing(self, patience: float) -> AbstractContextManager[Journal]: ...

    def close(self) -> None: ...


class Visits:
    """The recorders of other worktrees run in this process. Each ledger's lock keeps that safe."""

    def __init__(self, own: WorktreeRecorder, start: Callable[[Path], WorktreeRecorder]) -> None:
        self._own, self._start = own, start
        self._others: dict[Path, WorktreeRecorder] = {}

    def deliver(self, event: Event, request: Request) -> Reply:
        project, name = self._own.project, session_name(event.session)
        if project.repository is None or event.moment in _OF_THE_AGENT:
            return self._own.record(event, request)
        roots = [project.root, *sibling_roots(project)]
        self._let_go(roots, name, request.agent)
        known = read_itinerary(project, name)
        is_at_home = len(roots) == 1 and (known is None or known.lead == str(project.root))
        if is_at_home and event.moment not in (Moment.PROMPT, Moment.SESSION_END):
            return self._own.record(event, request)
        visited = [root for root in map(Path, known.visited if known else ()) if root in roots]
        places = self._places(event, roots, visited)
        itinerary = self._moved_on(known, event, places, visited)
        if itinerary != known:
            save_itinerary(project, name, itinerary)
        if event.moment is Moment.PROMPT:
            for root in {*visited} - {*places}:
                self._close_turn(root, name, request.agent)
        reply = Reply()
        for root in places:
            said = self._recorder(root).record(_as_told_in(root, event, itinerary), request)
            reply = said if reply == Reply() or (said.refusal and not reply.refusal) else reply
            if said.refusal and event.moment is Moment.BEFORE_CALL:
                break
        if event.moment in (Moment.REPLY, Moment.TURN_END) and Path(itinerary.lead) not in roots:
            self._say_in_removed(Path(itinerary.lead), event, request)
        if event.moment is Moment.SESSION_END:
            forget_itinerary(project, name)
        return reply

    def close(self) -> None:
        while self._others:
            self._others.popitem()[1].close()

    def _places(self, event: Event, roots: list[Path], visited: list[Path]) -> list[Path]:
        if event.moment in _TO_ALL or (event.moment is Moment.PROMPT and event.continues):
            return visited or self._entered(places_of(event, roots), visited)
        if event.moment is not Moment.AFTER_CALL:
            return self._entered(places_of(event, roots), visited)
        # The agent's folder may have changed with the call, so its end goes where its start went.
        began = [root for root in dict.fromkeys((roots[0], *visited)) if self._awaits(root, event)]
        named = [root for root in places_of(event, roots) if root not in began]
        if not began:
            return self._entered(named, visited)
        made = [root for root in named if not self._is_recorded(root)]
        return began + self._entered(made, began, is_fresh=True)

    def _entered(
        self, places: list[Path], visited: list[Path], *, is_fresh: bool = False
    ) -> list[Path]:
        """A worktree with no ledger yet takes over the settings of the one the agent comes from."""
        for root in (root for root in places if root not in visited):
            origin = visited[0] if visited else self._own.project.root
            if root != origin and not self._is_recorded(root):
                with self._recorder(origin).writing(_LOCK_SECONDS) as journal:
                    self._recorder(root).inheritance = Inheritance(journal.state.pin, is_fresh)
        return places

    def _moved_on(
        self, known: Itinerary | None, event: Event, places: list[Path], visited: list[Path]
    ) -> Itinerary:
        place, everywhere = str(places[0]), tuple(map(str, dict.fromkeys((*visited, *places))))
        host, lead = (known.host, known.lead) if known else (place, place)
        is_prompt = event.moment is Moment.PROMPT and not event.continues
        host = place if is_prompt or host not in everywhere else host
        lead = host if is_prompt and lead not in everywhere else lead
        if event.moment is Moment.BEFORE_CALL and event.tool and place != lead:
            # Checks in a worktree that is only there for comparison say nothing of the work.
            is_checked = runs_a_check(event) and (place == host or self._has_work(places[0], event))
            lead = place if event.tool.edits or is_checked else lead
        return Itinerary(host=host, lead=lead, visited=everywhere)

    def _awaits(self, root: Path, event: Event) -> bool:
        assert event.tool
        if not self._is_recorded(root):
            return False
        with self._recorder(root).writing(_LOCK_SECONDS) as journal:
            calls = [call for it in journal.state.sessions.values() for call in it.calls.values()]
        wanted = event.tool.id[:100]
        return any(call.id == wanted if wanted else not call.is_named for call in calls)

    def _has_work(self, root: Path, event: Event) -> bool:
        with self._recorder(root).writing(_LOCK_SECONDS) as journal:
            session = journal.state.sessions.get(session_name(event.session))
        return bool(session and session.edited)

    def _close_turn(self, root: Path, name: str, agent: str) -> None:
        """A turn that a new prompt finds open was interrupted."""
        with self._recorder(root).writing(_LOCK_SECONDS) as journal:
            if name in journal.state.sessions and journal.state.sessions[name].in_turn:
                closing = sessions.settle(journal, name) | {"synthetic": True}
                journal.append(Kind.TURN_END, closing, session=name, agent=agent)

    def _say_in_removed(self, root: Path, event: Event, request: Request) -> None:
        """An agent often tidies its worktree away before it reports on the tests that ran there."""
        with self._own.writing(_LOCK_SECONDS) as journal:
            said = find_statements(event.last_message or event.text, journal.redact)
        if said and (removed := removed_project(self._own.project, root)):
            end_session_in(removed, session_name(event.session), request.agent, said)

    def _let_go(self, roots: list[Path], name: str, agent: str) -> None:
        for root in [*self._others][:-_MAX_KEPT] + [it for it in self._others if it not in roots]:
            if recorder := self._others.pop(root, None):
                recorder.close()
                itinerary = read_itinerary(recorder.project, name)
                if root not in roots and itinerary and str(root) in itinerary.visited:
                    end_session_in(recorder.project, name, agent)

    def _is_recorded(self, root: Path) -> bool:
        return bool(ledger_files(self._recorder(root).project.ledger))

    def _recorder(self, root: Path) -> WorktreeRecorder:
        if root == self._own.project.root:
            return self._own
        # The one that was used last comes last.
        self._others[root] = self._others.pop(root) if root in self._others else self._start(root)
        return self._others[root]


def _as_told_in(root: Path, event: Event, itinerary: Itinerary) -> Event:
    """A prompt, an error and a statement each count once, however many worktrees hear of them."""
    if str(root) != itinerary.host:
        event = replace(
            event, failure=None, text="" if event.moment is Moment.PROMPT else event.text
        )
    return event if str(root) == itinerary.lead else replace(event, judged_elsewhere=True)
