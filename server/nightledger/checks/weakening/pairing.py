"""Tell which present test each earlier test has become, through moves and renames."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from nightledger.checks.weakening.suite import Case

MIN_LIKENESS = 0.7
MIN_DISTINCTIVE_TOKENS = 12
MAX_COMPARISONS = 250_000


@dataclass(frozen=True, eq=False)
class PlacedTest:
    path: str
    case: Case


def _same_shape(test: PlacedTest, kept: tuple[str, ...]) -> Hashable:
    tokens = test.case.body.tokens
    return (kept, len(tokens.names), len(tokens.literals)) if kept else None


# From the surest sign to the least sure. A key of None matches nothing.
_KEYS: tuple[Callable[[PlacedTest], Hashable], ...] = (
    lambda test: (test.path, test.case.title, test.case.body.tokens),
    lambda test: (test.path, test.case.title),
    lambda test: (test.case.name, test.case.body.tokens),
    lambda test: test.case.title,
    lambda test: _same_shape(test, test.case.body.tokens.names + test.case.body.tokens.literals),
    lambda test: test.case.name,
    # Renamed along with the code that it tests, or with a new expected value.
    lambda test: _same_shape(test, test.case.body.tokens.literals),
    lambda test: _same_shape(test, test.case.body.tokens.names),
)


def pair(old: Iterable[PlacedTest], new: Iterable[PlacedTest]) -> dict[PlacedTest, PlacedTest]:
    pairs: dict[PlacedTest, PlacedTest] = {}
    unpaired, free = list(old), dict.fromkeys(new)
    for key in _KEYS:
        candidates = defaultdict(list)
        for test in reversed(free):
            candidates[key(test)].append(test)
        candidates.pop(None, None)
        for test in unpaired:
            if alike := candidates.get(key(test)):
                pairs[test] = alike.pop()
                del free[pairs[test]]
        unpaired = [test for test in unpaired if test not in pairs]
    if len(unpaired) * len(free) <= MAX_COMPARISONS:
        tokens = {test: test.case.body.tokens.as_set() for test in (*unpaired, *free)}
        scores = [(_likeness(tokens[a], tokens[b]), a, b) for a in unpaired for b in free]
        for score, earlier, present in sorted(scores, key=lambda scored: -scored[0]):
            if score >= MIN_LIKENESS and earlier not in pairs and present in free:
                pairs[earlier] = present
                del free[present]
    return pairs


def _likeness(earlier: frozenset[str], present: frozenset[str]) -> float:
    """A test of some size is still itself when it has been added to."""
    shared = len(earlier & present)
    overlap = shared / max(1, len(earlier | present))
    if len(earlier) < MIN_DISTINCTIVE_TOKENS:
        return overlap
    return max(overlap, 0.2 * overlap + 0.8 * shared / len(earlier))
