"""Who was at work between two observations."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from nightledger.facts.intent import Intent
from nightledger.ledger.records import Cause, Origin
from nightledger.policy.globs import matches


@dataclass(frozen=True)
class OpenCall:
    """A call that can write. One that is not `closing` may have been denied, and never have run."""

    seq: int
    session: str
    intent: Intent
    closing: bool = False
    is_edit: bool = False


def cause_of(origin: str, calls: Iterable[OpenCall]) -> Cause:
    chosen = sorted(calls, key=lambda call: call.seq)
    sessions = tuple(dict.fromkeys(call.session for call in chosen))
    return Cause(origin=origin, calls=tuple(call.seq for call in chosen), sessions=sessions)


@dataclass(frozen=True)
class Window:
    """`turns` has the sessions in mid-turn, and `jobs` the calls whose background work still ran.

    `known` has the paths whose cause needs no working out, such as those that a rollback wrote.
    """

    calls: tuple[OpenCall, ...] = ()
    turns: tuple[str, ...] = ()
    jobs: tuple[OpenCall, ...] = ()
    known: Mapping[str, Cause] = field(default_factory=dict)
    generated: tuple[tuple[str, ...], ...] = ()
    edited: Mapping[str, Collection[str]] = field(default_factory=dict)
    created: Mapping[str, Collection[str]] = field(default_factory=dict)

    @property
    def is_idle(self) -> bool:
        return not (self.calls or self.turns or self.jobs)

    def suspects(self, path: str) -> Cause:
        """The cause of a change that nothing claims."""
        able = [call for call in self.calls if not call.is_edit and call.intent.can_write(path)]
        key = tuple([call.seq for call in able])
        if key not in self._suspects:
            self._suspects[key] = self._among(able)
        return self._suspects[key]

    @cached_property
    def _suspects(self) -> dict[tuple[int, ...], Cause]:
        """Thousands of changes in one window share a few causes."""
        return {}

    def _among(self, able: list[OpenCall]) -> Cause:
        commands = [call for call in self.calls if not call.is_edit]
        closing = [call for call in self.calls if call.closing]
        if self.jobs and not able:
            ran = [call for call in closing if not call.is_edit]
            return cause_of(Origin.BACKGROUND, (*self.jobs, *ran))
        if any(call.closing for call in commands):
            # Unless a command names the file, a job of the same session may have written it.
            named = any(call.intent.writes for call in able)
            sessions = {call.session for call in commands}
            jobs = [job for job in self.jobs if job.session in sessions and not named]
            return cause_of(Origin.SHELL, (*commands, *jobs))
        if able or closing:
            return cause_of(Origin.SHELL, able or closing)
        if self.turns:
            return Cause(origin=Origin.BACKGROUND, sessions=self.turns)
        return Cause(origin=Origin.IDLE)

    def claimed_by(self, origin: str, test: Callable[[Intent], bool]) -> Cause | None:
        """The cause if some call's intent passes the test. One that is known to have run wins."""
        claiming = [call for call in self.calls if test(call.intent)]
        return cause_of(origin, [max(claiming, key=lambda c: c.closing)]) if claiming else None

    def writer(self, path: str) -> Cause:
        """The cause of a change that neither an edit tool nor git made."""
        named = self.claimed_by(Origin.EDIT, lambda intent: path in intent.targets)
        return self.generator(path) or named or self.suspects(path)

    def made_executable(self, path: str) -> Cause | None:
        """The cause if a command did so to a file that its own session created."""
        suspects = self.suspects(path)
        is_own = suspects.calls and all(path in self.created.get(s, ()) for s in suspects.sessions)
        return as_origin(Origin.EDIT, suspects) if is_own else None

    def generator(self, path: str) -> Cause | None:
        """The cause if a `generated` rule covers the path."""
        if not (self.generated or any(call.intent.generates for call in self.calls)):
            return None
        suspects = self.suspects(path)
        if suspects.sessions and any(matches(globs, path) for globs in self.generated):
            return as_origin(Origin.GENERATED, suspects)
        return self.claimed_by(
            Origin.GENERATED, lambda intent: any(matches(g, path) for g in intent.generates)
        )

    def guard_cause(self, path: str) -> Cause:
        """A guard file's content is not at hand, so a claim is taken at its word."""
        editing = [
            c for c in self.calls if c.closing and any(e.path == path for e in c.intent.edits)
        ]
        if path in self.known:
            return self.known[path]
        return cause_of(Origin.EDIT, editing) if editing else self.suspects(path)

    def was_edited(self, path: str, cause: Cause) -> bool:
        return any(path in self.edited.get(session, ()) for session in cause.sessions)


def as_origin(origin: str, cause: Cause) -> Cause:
    return Cause(origin=origin, calls=cause.calls, sessions=cause.sessions)
