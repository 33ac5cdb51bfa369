"""Tell whether a change that counts as the agent's may be a person's."""

from nightledger.facts.lines import is_text
from nightledger.history.doubts import Doubt, KeptBecause, Surroundings, UnsureBecause
from nightledger.history.timeline import Timeline
from nightledger.ledger.records import UNCLAIMED, Action, Cause, Change, Kind, Origin
from nightledger.ledger.sources import PersonsSign


class PersonsWork:
    def __init__(self, timeline: Timeline, around: Surroundings) -> None:
        self._timeline, self._around = timeline, around
        # The jobs that ran meanwhile are among a cause's calls too, and began earlier.
        self._made_by = {
            change.path: max(change.cause.calls, default=None)
            for record in timeline.records.values()
            for change in record.facts.changes
            if change.before is None and change.cause.origin == Origin.SHELL
        }

    def doubt(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        if cause.origin not in (*UNCLAIMED, Origin.GENERATED):
            return None
        record = self._timeline.records[seq]
        if record.kind == Kind.GAP:
            was_at_work = record.facts.gap and record.facts.gap.events
            return Doubt(UnsureBecause.GAP if was_at_work else KeptBecause.NO_CALL)
        is_presumed = cause.origin in UNCLAIMED and not change.rewords
        doubt = self._for_want_of_a_call(seq, change, cause) if is_presumed else None
        return doubt or self._during_a_call(seq, change, cause)

    def _for_want_of_a_call(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        timeline = self._timeline
        able = timeline.writers.able(cause, change.path)
        is_named = not all(map(timeline.runs_anything, able))
        if is_named and not timeline.is_unsure(seq, change.path):
            return None
        if cause.origin == Origin.BACKGROUND:
            job = self._made_by.get(change.path)
            return self._unknown(job) if job and job in able else Doubt(KeptBecause.NO_CALL)
        if not timeline.ends.keys() & {*cause.calls}:
            return Doubt(KeptBecause.UNFINISHED_CALL)
        if not able and all(timeline.records[it].action == Action.READ for it in cause.calls):
            return Doubt(KeptBecause.NO_CALL)
        return None

    def _during_a_call(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        timeline, path = self._timeline, change.path
        if not (cause.calls and timeline.is_unsure(seq, path)):
            return None
        call = max(cause.calls, key=timeline.runs_anything)
        match timeline.note(seq).personal.get(path):
            case PersonsSign.IN_EDITOR:
                return Doubt(KeptBecause.IN_EDITOR, timeline.preview(call))
            case PersonsSign.OUT_OF_REACH:
                return Doubt(KeptBecause.NO_CALL)
            case PersonsSign.UNLIKE_OUTPUT if not self._looks_generated(change):
                return Doubt(KeptBecause.DURING_CALL, timeline.preview(call))
        return self._unknown(call)

    def _looks_generated(self, change: Change) -> bool:
        """What a program makes is named somewhere in the project's code, or says so itself."""
        data = self._around.read(change.after)
        if not is_text(data) or b"generated" in data[:300].lower():
            return True
        return self._around.is_mentioned(change.path)

    def _unknown(self, call: int) -> Doubt:
        return Doubt(UnsureBecause.UNKNOWN_COMMAND, self._timeline.preview(call))
