"""Decide how much of a ledger to keep. It is cut only where one of its files begins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from nightledger.ledger.records import Pruned
from nightledger.policy.settings import Retention


@dataclass(frozen=True)
class LedgerFile:
    first_seq: int
    last_time: datetime


def choose_cut(
    files: Sequence[LedgerFile],
    earlier: Pruned,
    needed_from: int,
    retention: Retention,
    now: datetime,
    size_after: Callable[[Pruned], int],
) -> Pruned:
    """Age takes records and contents. Size takes contents first, as records are the evidence.

    The file with the record `needed_from` stays whole, and so do all after it.
    """
    starts = [file.first_seq for file in files if file.first_seq <= needed_from]
    cutoff = now - timedelta(days=retention.max_age_days)
    young = next((file.first_seq for file in files if file.last_time >= cutoff), needed_from)
    records = max([earlier.records_from, *(start for start in starts[1:] if start <= young)])
    contents = max(earlier.contents_from, records)
    cuts = [(records, contents), *((records, start) for start in starts[1:] if start > contents)]
    last = cuts[-1][1]
    cuts += [(start, last) for start in starts[1:] if start > records]
    options = [Pruned(records_from=first, contents_from=stored) for first, stored in cuts]
    fitting = (cut for cut in options if size_after(cut) <= retention.max_store_mb * 2**20)
    # Where not even giving up the records would be enough, they stay.
    return next(fitting, Pruned(records_from=records, contents_from=last))
