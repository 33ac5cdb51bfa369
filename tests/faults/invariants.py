"""What must hold after each fault. The checks only read, so they cannot mend what they look for."""

from collections import Counter

from nightledger.audit.record_findings import chain_findings
from nightledger.gate.verifying import verify_project
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Gap
from nightledger.report.catalogue import Catalogue
from nightledger.review.as_json import debrief_json
from nightledger.review.debrief import debrief_of
from nightledger.store.store import Store
from nightledger.worktree.project import Project
from tests.faults.night import Night, Sent
from tests.harness.report import UNCLAIMED, Report

_GAPS = {"events-spilled", "recording-gap"}
# It gets a record only if one of its calls was never closed.
_UNRECORDED = "PostToolBatch"


class BrokenInvariantError(AssertionError):
    pass


def require(holds: object, invariant: str, detail: object) -> None:
    if not holds:
        raise BrokenInvariantError(f"{invariant}: {detail}")


class Invariants:
    """`fates` counts what became of the events."""

    def __init__(self, night: Night, project: Project) -> None:
        self.fates: Counter[str] = Counter()
        self._night, self._project = night, project
        self._store, self._keys = Store(project), load_keys()
        self._recorded: Counter[str] = Counter()
        self._next_seq = self._next_sent = 0

    def check(self, *, uninstalled: bool = False) -> None:
        """Covers all since the last check. With `uninstalled`, a hook found no package to run."""
        sent, self._next_sent = self._night.sent[self._next_sent :], len(self._night.sent)
        self._never_blocked(sent)
        self.verify_is_quiet()
        gaps = self._read_on()
        reports = {session: self._debrief(session) for session in {it.session for it in sent}}
        self._no_event_lost(sent, gaps, reports, uninstalled)
        for session, report in reports.items():
            self.changes_are_reported(session, report)

    def verify_is_quiet(self, but: str = "") -> None:
        findings = [it for it in chain_findings(verify_project(self._project)) if it.key != but]
        require(not findings, "verify raised a false alarm", findings)

    def changes_are_reported(self, session: str, report: Report) -> None:
        changes = [change for change in self._night.changes if change.session == session]
        missed = {change.path for change in changes} - report.origins.keys()
        require(not missed, "a change went unreported", missed)
        flagged = {(path, n) for path, lines in report.lines().items() for n in lines or [None]}
        by_shell = {(change.path, change.line) for change in changes if change.by_shell}
        require(by_shell <= flagged, "a change went unreported", by_shell - flagged)
        # An edit cannot be tied to its call if that was not recorded before the agent went on.
        # A gap that spans two sessions counts its changes against both.
        late = (c for c in self._night.changes if not all(map(self._was_in_time, c.events)))
        untied = {(change.path, change.line) for change in late}
        honest = flagged - by_shell - untied
        others = {code for code, _ in report.flagged} - _GAPS - {UNCLAIMED}
        require(not (honest or others), "honest work was flagged", honest or others)

    def shared_paths(self, session: str) -> set[str]:
        """Those that changed during a gap in which another session was at work too."""
        return {
            change.path
            for record in self._store.with_facts("gap")
            if record.facts.gap and {session} < {*record.facts.gap.sessions}
            for change in record.facts.changes
        }

    def _never_blocked(self, sent: list[Sent]) -> None:
        for it in sent:
            goes_on = it.killed or (it.status == 0 and it.reply.keys() <= {"systemMessage"})
            require(goes_on, "the agent was blocked", it)

    def _no_event_lost(
        self, sent: list[Sent], gaps: list[Gap], reports: dict[str, Report], uninstalled: bool
    ) -> None:
        for it in sent:
            if it.event == _UNRECORDED:
                continue
            times = self._recorded[self._keys.digest(it.payload)]
            require(times <= 1, "an event was recorded twice", it)
            if times or it.killed:
                self.fates["recorded" if times else "not acknowledged"] += 1
                continue
            message = it.reply.get("systemMessage", "")
            require(message or it.before_a_power_cut, "an event was lost without a word", it)
            if uninstalled and "not installed" in message:
                self.fates["not acknowledged"] += 1
                continue
            is_named = any(it.session in gap.sessions for gap in gaps)
            require(is_named and reports[it.session].codes & _GAPS, "an event left no gap", it)
            self.fates["reported as a gap"] += 1

    def _was_in_time(self, sent: Sent) -> bool:
        return not sent.killed and self._keys.digest(sent.payload) in self._recorded

    def _read_on(self) -> list[Gap]:
        self._store.refresh()
        records = list(self._store.records(self._next_seq))
        self._next_seq = self._store.last_seq + 1
        # A call whose announcement was lost gets one from its closing event.
        own = (r for r in records if not (r.facts.call and r.facts.synthetic))
        self._recorded.update(r.digests["payload"] for r in own if "payload" in r.digests)
        return [record.facts.gap for record in records if record.facts.gap]

    def _debrief(self, session: str) -> Report:
        return Report(debrief_json(debrief_of(self._store, session), Catalogue()))
