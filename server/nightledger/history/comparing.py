"""The difference between two points."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from nightledger.history.choosing import is_chosen
from nightledger.history.differences import Difference, differences
from nightledger.history.points import resolve_point, session_at, start_point
from nightledger.report.as_json import Json
from nightledger.report.diffs import unified
from nightledger.store.store import Store


@dataclass(frozen=True)
class Comparison:
    start: int
    end: int
    files: tuple[Difference, ...]


def compare(
    store: Store,
    prefix: str | None,
    start: str | None,
    end: str | None,
    paths: Sequence[str] = (),
) -> Comparison:
    """By default from the session's start to the present. `end` may be the earlier one."""
    # Between two checkpoints there need not have been any session.
    has_session = prefix is not None or start is None or store.sessions()
    session = session_at(store, prefix, start) if has_session else None
    first = start_point(store, session, start)
    last = store.last_seq if end is None else resolve_point(store, session, end)
    low, high = sorted((first, last))
    records = takewhile(lambda record: record.seq <= high, store.records(low + 1))
    found = differences(change for record in records for change in record.facts.changes)
    named = (d for d in found if is_chosen(d.path, paths) or is_chosen(d.source or d.path, paths))
    return Comparison(first, last, tuple(d if first <= last else d.reversed() for d in named))


def patch(
    files: Iterable[Difference], read: Callable[[str], bytes], *, exact: bool = False
) -> Iterator[str]:
    for file in files:
        yield from unified(file.path, file.before, file.after, read, file.source, exact=exact)


def differences_json(files: Sequence[Difference], read: Callable[[str], bytes]) -> Json:
    return {
        "files": [{"path": f.path, "status": f.status, "source": f.source} for f in files],
        "diff": "".join(f"{line}\n" for line in patch(files, read)),
    }


def comparison_json(comparison: Comparison, read: Callable[[str], bytes]) -> Json:
    return {"from": comparison.start, "to": comparison.end} | differences_json(
        comparison.files, read
    )
