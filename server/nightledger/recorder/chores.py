"""What the recorder does while no hook is waiting: confirm reformats, and hold the store's size."""

import contextlib
import subprocess
import time

from nightledger.facts.churn import versions_to_drop
from nightledger.facts.syntax import only_reformats
from nightledger.ledger.files import ledger_files, parse_record, read_lines
from nightledger.ledger.records import Amendment, AssumedReformat, Kind, Thinning
from nightledger.recorder.journal import Journal
from nightledger.system.files import size_of
from nightledger.worktree import garbage, upkeep
from nightledger.worktree.contents import Growth

_COUNTED_BYTES = 2**15
_MAX_UNPACKED = 50
_PACK_SECONDS, _PRUNE_SECONDS = 20, 600
# As shares of the limit: the growth between two looks at the size, what thinning aims for, and
# what a file's versions must take up to be thinned.
_STEP, _TARGET, _WORTH = 1 / 10, 1 / 2, 1 / 50


class Judge:
    """Has a parser read what was assumed to be a reformat, a few files at a time."""

    def __init__(self) -> None:
        self._results: dict[tuple[str, str, str], bool] = {}

    def work(self, journal: Journal, seconds: float) -> None:
        pending, end = journal.state.unjudged, time.monotonic() + seconds
        for it in pending:
            if _key(it) not in self._results:
                if time.monotonic() > end:
                    return
                old, new = journal.contents.find(it.before), journal.contents.find(it.after)
                is_readable = old is not None and new is not None
                self._results[_key(it)] = is_readable and only_reformats(
                    it.path, old or b"", new or b""
                )
        if pending:
            wrong = [_correction(it) for it in pending if not self._results[_key(it)]]
            journal.append(Kind.OBSERVED, {"judged": True, "amendments": wrong})
            self._results = {}


class SizeKeeper:
    """The growth is counted in a file, as a recorder may live for only one hook."""

    def __init__(self) -> None:
        self._packed_at = time.monotonic()
        self._awaits_packing = False
        self._started: list[subprocess.Popen[bytes]] = []

    def is_due(self, journal: Journal) -> bool:
        has_grown = journal.contents.growth.size >= _COUNTED_BYTES
        return has_grown or (self._awaits_packing and not _is_in_turn(journal))

    def work(self, journal: Journal) -> bool:
        """True if versions were given up. They can be deleted once the lock is let go."""
        growth, limit = _counted(journal), journal.settings.retention.max_store_mb * 2**20
        self._started = [process for process in self._started if process.poll() is None]
        has_thinned = False
        if growth.size >= limit * _STEP:
            growth.size, size = 0, size_of(journal.project.store)
            if size > limit * (1 - 2 * _STEP):
                has_thinned = _thin(journal, int(size - limit * _TARGET), int(limit * _WORTH))
            if size > limit and not has_thinned:
                self._started += filter(
                    None, [upkeep.prune_when_due(journal.project, _PRUNE_SECONDS)]
                )
        self._awaits_packing = growth.large_files > 1
        is_late = (
            time.monotonic() - self._packed_at > _PACK_SECONDS or growth.large_files > _MAX_UNPACKED
        )
        if self._awaits_packing and (is_late or not _is_in_turn(journal)):
            self._started.append(upkeep.start_packing(journal.project))
            self._packed_at, self._awaits_packing, growth.large_files = time.monotonic(), False, 0
        (journal.project.folder / "growth").write_text(f"{growth.size} {growth.large_files}\n")
        return has_thinned


def _key(it: AssumedReformat) -> tuple[str, str, str]:
    return it.path, it.before, it.after


def _correction(it: AssumedReformat) -> Amendment:
    return Amendment(
        seq=it.seq or 0, path=it.path, was=it.assumed, now=it.otherwise, not_a_reformat=True
    )


def _is_in_turn(journal: Journal) -> bool:
    return any(session.in_turn for session in journal.state.running().values())


def _counted(journal: Journal) -> Growth:
    growth, journal.contents.growth = journal.contents.growth, Growth()
    with contextlib.suppress(OSError, ValueError):
        size, large_files = map(int, (journal.project.folder / "growth").read_text().split())
        return Growth(growth.size + size, growth.large_files + large_files)
    return growth


def _thin(journal: Journal, excess: int, worth: int) -> bool:
    holders = garbage.inventory(journal.contents)
    sizes = {blob: size for holder in holders for blob, size in holder.blobs.items()}
    lines = read_lines(ledger_files(journal.project.ledger)[-1])
    telling = (line for line in lines if b'"changes":' in line or b'"rollback":' in line)
    chosen = versions_to_drop(
        filter(None, map(parse_record, telling)), sizes, excess=excess, worth=worth
    )
    awaited = {blob for it in journal.state.unjudged for blob in (it.before, it.after)}
    blobs = {
        blob[: garbage.SHORT_ID] for versions in chosen.values() for blob in versions - awaited
    }
    if blobs:
        thinning = Thinning(paths=tuple(sorted(chosen)), blobs=tuple(sorted(blobs)))
        journal.append(Kind.OBSERVED, {"thinned": thinning})
        journal.sync()
    return bool(blobs)
