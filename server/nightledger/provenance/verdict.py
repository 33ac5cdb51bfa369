"""Who wrote some commits, by their trailers. No I/O."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from nightledger.ledger.commits import Logged
from nightledger.provenance.names import ProvenanceStanding, ProvenanceVerdict
from nightledger.provenance.notes import OPEN, RECONCILE, LoopNote
from nightledger.provenance.squashes import pull_number, squashed_markers
from nightledger.provenance.trailers import Marker, marker_of


@dataclass(frozen=True)
class JudgedCommit:
    """`recorded` says whether a session made the commit; None where no record speaks of it.

    A squash has the markers of the commits that it replaced in `parts`, and the least complete of
    those that are marked as its own. It `holds_agents_work` by a receipt or the ledger.
    """

    commit: Logged
    marker: Marker
    predates_epoch: bool
    recorded: bool | None
    parts: tuple[Marker, ...] = ()
    holds_agents_work: bool = False

    @property
    def writer(self) -> str:
        if self.marker.run or self.recorded or self.holds_agents_work:
            return "loop"
        return "unknown" if self.predates_epoch else "human"

    @property
    def is_complete(self) -> bool:
        return self.marker.round is not None and not self.is_mixed

    @property
    def is_mixed(self) -> bool:
        return len({part.run is None for part in self.parts}) > 1

    @property
    def is_unbacked(self) -> bool:
        return self.marker.run is not None and self.recorded is False

    @property
    def lacks_trailers(self) -> bool:
        return self.marker.run is None and bool(self.recorded)


@dataclass(frozen=True)
class Provenance:
    """It holds for `head` at `checked`, and goes stale with the next push."""

    subject: str
    head: str
    checked: datetime
    commits: tuple[JudgedCommit, ...]
    notes: tuple[LoopNote, ...] = ()

    @property
    def marked(self) -> int:
        return sum(judged.marker.run is not None for judged in self.commits)

    @property
    def runs(self) -> list[str]:
        runs = (*(judged.marker.run for judged in self.commits), *(n.run for n in self.notes))
        return list(dict.fromkeys(filter(None, runs)))

    @property
    def rounds(self) -> list[int]:
        return sorted({j.marker.round for j in self.commits if j.marker.round is not None})

    @property
    def verdict(self) -> ProvenanceVerdict:
        is_mixed = any(judged.is_mixed for judged in self.commits)
        if self.marked and self.marked == len(self.commits) and not is_mixed:
            complete = all(judged.is_complete for judged in self.commits)
            return ProvenanceVerdict.LOOP if complete else ProvenanceVerdict.LOOP_INCOMPLETE
        if self.marked:
            return ProvenanceVerdict.MIXED
        if self.notes or any(judged.holds_agents_work for judged in self.commits):
            return ProvenanceVerdict.LOOP_INCOMPLETE
        is_old = any(judged.predates_epoch for judged in self.commits)
        return ProvenanceVerdict.PRE_SCHEME if is_old else ProvenanceVerdict.HUMAN


def judge(
    commits: Iterable[Logged],
    epoch: datetime | None,
    recorded: Mapping[str, bool],
    swept: Mapping[int, tuple[Marker, ...]] | None = None,
    with_agents_work: Container[str] = (),
) -> tuple[JudgedCommit, ...]:
    """`recorded` says, by a commit's mark, whether a session made it.

    `swept` has the markers of pull requests, and `with_agents_work` the ids of some squashes.
    """

    def judged(commit: Logged) -> JudgedCommit:
        is_old, by_session = bool(epoch and commit.time < epoch), recorded.get(commit.mark)
        parts = squashed_markers(commit.message)
        if parts and not any(part.run for part in parts):
            parts = (swept or {}).get(pull_number(commit.subject) or 0, ())
        if marked := [part for part in parts if part.run]:
            marker = min(reversed(marked), key=lambda it: it.round is not None)
            # No session made the squash itself, and that says nothing against its trailers.
            return JudgedCommit(commit, marker, is_old, by_session or None, parts)
        holds = commit.id in with_agents_work and not by_session
        return JudgedCommit(commit, marker_of(commit.message), is_old, by_session, (), holds)

    return tuple(map(judged, commits))


def standing_of(
    provenance: Provenance, running: Iterable[str], mergeable: bool | None
) -> ProvenanceStanding:
    """A run has finished once `reconcile` follows its last `open`, whichever run wrote that."""
    if not provenance.notes:
        return (
            ProvenanceStanding.UNATTESTED if provenance.marked else ProvenanceStanding.NOT_THE_LOOPS
        )
    turns = [note.event for note in provenance.notes if note.event in (OPEN, RECONCILE)]
    if turns[-1:] != [RECONCILE]:
        return (
            ProvenanceStanding.RUNNING
            if provenance.notes[-1].run in running
            else ProvenanceStanding.ORPHAN
        )
    if mergeable is None:
        return ProvenanceStanding.MERGEABILITY_UNKNOWN
    return ProvenanceStanding.FINISHED if mergeable else ProvenanceStanding.UNMERGEABLE
