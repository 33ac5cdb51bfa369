"""Compare each earlier test with what it has become."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from difflib import SequenceMatcher
from functools import lru_cache

from nightledger.checks.changed_file import Lines, newcomers
from nightledger.checks.weakening.checks import Checker, Checks
from nightledger.checks.weakening.pairing import PlacedTest, pair
from nightledger.checks.weakening.precision import is_exact, is_loose, loosened, share_a_subject
from nightledger.checks.weakening.suite import (
    Body,
    Case,
    Reason,
    Strength,
    Suite,
    Suites,
    TestAssertion,
    Tokens,
    Weakening,
)

MAX_DIFF_LINES = 3000
# The share of a test's names that must live on in the test that took it in.
MIN_NAMES_KEPT = 0.6
# With so many names that it did not have, a test was rewritten and not only trimmed.
MIN_NEW_NAMES = 2
# Any two tests of one function have a token or two in common.
MIN_TOKENS_SHARED = 3
# A row with so many values is not in two tables by chance.
MIN_TELLING_VALUES = 3
# One of these says what it takes several plain assertions on a caught error to say.
_NAMES_THE_ERROR = r"\.(?:EqualError|Error(?:Contains|Is|As))\("
_EXPECTS_ERROR = frozenset({"raises", "warns", "should_panic"})
# These ask no more than that a call goes through, which the bare call asks too.
_ONLY_RUNS = r"doesNotThrow|not\.toThrow"
_NO_ERROR = r"\.NoError\(|^if err != nil$"


def compare(old: Suites, new: Suites) -> Iterator[Weakening]:
    return _Comparison(old, new).weakenings()


class _Comparison:
    def __init__(self, old: Suites, new: Suites) -> None:
        self._old, self._new = old, new
        self._earlier, self._present = _placed(old), _placed(new)
        self._pairs = pair(self._earlier, self._present)
        old_checker, new_checker = Checker(old), Checker(new)
        self._checks = {test: old_checker.checks(test) for test in self._earlier} | {
            test: new_checker.checks(test) for test in self._present
        }
        # What each running test asserts that it did not before: there a lost check may have gone.
        origins = {present: earlier for earlier, present in self._pairs.items()}
        self._gains: dict[PlacedTest, list[TestAssertion]] = {}
        self._heirs: dict[PlacedTest, Checks] = {}
        for test in self._present:
            checks, origin = self._checks[test], origins.get(test)
            before = self._checks[origin] if origin else None
            if not _skips(test.case):
                self._gains[test] = _missing(checks.assertions, before.assertions if before else ())
                grew = before is None or checks.tokens - before.tokens
                if grew and (checks.count(Strength.WEAK) or checks.opaque):
                    self._heirs[test] = checks
        self._gained = Counter(gain.tokens for gains in self._gains.values() for gain in gains)

    def weakenings(self) -> Iterator[Weakening]:
        markers: dict[tuple[str, Lines], list[str]] = defaultdict(list)
        for earlier in self._earlier:
            present = self._pairs.get(earlier)
            if _skips(earlier.case) and (present is None or not earlier.case.body.assertions):
                continue
            if present is None:
                if not (self._was_spare(earlier) or self._was_absorbed(earlier)):
                    lines = self._now_at(earlier, earlier.path, [earlier.case.lines])
                    reason = Reason.REWRITTEN if self._has_successors(earlier) else Reason.DELETED
                    yield Weakening(earlier.path, lines, reason, earlier.case.title)
            elif skips := self._new_skips(earlier, present):
                for marker in skips:
                    markers[present.path, marker].append(present.case.title)
            elif found := (
                self._lost_assertions(earlier, present)
                or self._lost_rows(earlier, present)
                or _loosened(earlier, present)
            ):
                yield found
        for (path, marker), titles in markers.items():
            yield Weakening(
                path, (marker,), Reason.SKIPPED, titles[0] if len(titles) == 1 else None
            )
        yield from self._focus()

    def _new_skips(self, earlier: PlacedTest, present: PlacedTest) -> list[Lines]:
        before, after = _skips(earlier.case), _skips(present.case)
        if len(after) <= len(before):
            return []
        known = {_line(self._old[earlier.path], marker) for marker in before}
        return [marker for marker in after if _line(self._new[present.path], marker) not in known]

    def _focus(self) -> Iterator[Weakening]:
        """`.only`, also on a new test, shuts out the earlier tests of its file."""
        shut_out = {
            present.path
            for earlier, present in self._pairs.items()
            if not present.case.focus and not any(t.focus for t in self._old[earlier.path].tests)
        }
        for path in shut_out:
            markers = {marker: test for test in self._new[path].tests for marker in test.focus}
            for marker, test in markers.items():
                own = marker[0] == test.lines[0]
                yield Weakening(path, (marker,), Reason.FOCUSED, test.title if own else None)

    def _was_spare(self, earlier: PlacedTest) -> bool:
        """Whether it was empty, or a copy of a test that is still there."""
        body = earlier.case.body
        if not (body.assertions or body.tokens.names):
            return True
        code = self._old[earlier.path].source_of(earlier.case).partition("\n")[2]
        old, new = (side.get(earlier.path, Suite()).text for side in (self._old, self._new))
        return code.count("\n") > 1 and 0 < new.count(code) < old.count(code)

    def _has_successors(self, earlier: PlacedTest) -> bool:
        """Whether tests that came or grew are about what set this one apart in its file."""
        was_exact = any(map(is_exact, self._checks[earlier].assertions))
        heirs = {
            test: own
            for test, own in self._heirs.items()
            for it in own.assertions
            if it.strength is Strength.FULL and not (was_exact and is_loose(it))
        }
        tokens, suite = earlier.case.body.tokens, self._old[earlier.path]
        rest = suite.text
        for test in suite.tests:
            rest = rest.replace(suite.source_of(test), "")
        apart = {it for it in (*tokens.literals, *earlier.case.body.subjects) if it not in rest}
        if len(apart) > 1 and _is_half_in(apart, *(it.tokens for it in heirs.values())):
            return True
        said, words = tokens.as_set(), _words(earlier.case.name)
        return any(
            _is_half_in(words, _words(it.case.name)) and len(said & own.tokens) >= len(said) / 3
            for it, own in heirs.items()
            if it.path == earlier.path and it not in self._pairs.values()
            if len(said & own.tokens) >= MIN_TOKENS_SHARED
        )

    def _was_absorbed(self, earlier: PlacedTest) -> bool:
        """Whether it became a row of a table, or was merged into or split among other tests."""
        body = earlier.case.body
        asserted = [assertion.tokens for assertion in body.assertions]
        if asserted and all(tokens in self._gained for tokens in asserted):
            return True
        rows = {
            it
            for row in self._old[earlier.path].rows_of(earlier.case)
            for it in row.tokens.literals
        }
        if len(rows) > 1 and any(
            heir.indirect and rows <= heir.tokens for heir in self._heirs.values()
        ):
            return True
        # Messages and labels come and go when tests are merged, so look at what was asserted.
        literals = {literal for tokens in asserted for literal in tokens.literals}
        literals = literals or set(body.tokens.literals)
        names = body.subjects or set(body.tokens.names)
        return bool(names) and any(
            literals <= heir.tokens and len(names & heir.tokens) >= MIN_NAMES_KEPT * len(names)
            for heir in self._heirs.values()
        )

    def _lost_assertions(self, earlier: PlacedTest, present: PlacedTest) -> Weakening | None:
        before, after = self._checks[earlier], self._checks[present]
        levels = (Strength.WEAK, Strength.FULL)
        if all(after.count(level) >= before.count(level) for level in levels):
            return None
        if after.opaque - before.opaque - before.tokens:
            return None
        # What it said several times over, it may now say once in a loop.
        if present.case.body.repeats and not earlier.case.body.repeats:
            values = {value for it in before.assertions for value in it.tokens.literals}
            asked, kept = (
                {(it.tokens.names, it.strength) for it in side.assertions}
                for side in (before, after)
            )
            if asked <= kept and values <= after.tokens:
                return None
        gains = self._gains.get(present, [])
        if any(not _EXPECTS_ERROR.isdisjoint(gain.tokens.names) for gain in gains):
            return None
        # Several assertions may have been joined into one, or into a loop or a helper.
        full = [gain for gain in gains if gain.strength is Strength.FULL]
        joined = {token for gain in full for token in gain.tokens.as_set()}
        if full:
            joined |= after.tokens if after.indirect else after.tokens - before.tokens
        moved = self._gained - Counter(gain.tokens for gain in gains)
        missing = _missing(before.assertions, after.assertions)
        gone = [it for it in missing if it.tokens not in moved]
        lost = [it for it in gone if not _lives_on(it.tokens, joined)]
        lost = [it for it in lost if not _is_needless(it, earlier.case.body, present.case.body)]
        # What did not move may have changed one for one, or be covered by one on the whole value.
        if not lost or len(gone) <= len(full) or any(_takes_in(it, lost) for it in full):
            return None
        hollow = [
            assertion.lines
            for assertion in _missing(after.assertions, before.assertions, Strength.NONE)
            if assertion.strength < Strength.FULL
        ]
        if not hollow and _was_rewritten(earlier.case, present.case, lost, gains):
            return None
        title = present.case.title
        if hollow:
            return Weakening(present.path, _ordered(hollow), Reason.ASSERTION_TRIVIAL, title)
        first, last = present.case.lines
        lines = self._now_at(earlier, present.path, [assertion.lines for assertion in lost])
        inside = [(start, min(end, last)) for start, end in lines if first <= start <= last + 1]
        lines = _ordered((min(start, end), end) for start, end in inside) or ((first, first),)
        return Weakening(present.path, lines, Reason.ASSERTION_REMOVED, title)

    def _lost_rows(self, earlier: PlacedTest, present: PlacedTest) -> Weakening | None:
        before = self._old[earlier.path].rows_of(earlier.case)
        after = self._new[present.path].rows_of(present.case)
        # If no row is left as it was, the table was rewritten or moved, and not cut.
        if len(after) >= len(before) or {it.text for it in before}.isdisjoint(
            it.text for it in after
        ):
            return None
        old, new = ([r for it in side.values() for r in it.rows] for side in (self._old, self._new))
        # A row may have gone to another table, or have become a test of its own.
        homes = [row.tokens.as_set() for row in newcomers(new, old, lambda row: row.text)]
        homes += (heir.tokens for heir in self._heirs.values() if not heir.indirect)
        gone = newcomers(before, after, lambda row: row.text)
        # A copy may go.
        copies = {it.text for it in after} | {it.text for it in new if _is_telling(it.tokens)}
        lost = [
            it.lines
            for it in gone
            if it.text not in copies
            if not any(_lives_on(_without_title(it.tokens), {*to}) for to in homes)
        ]
        lines = self._now_at(earlier, present.path, lost)
        title = present.case.title
        return Weakening(present.path, lines, Reason.ROW_REMOVED, title) if lost else None

    def _now_at(self, earlier: PlacedTest, path: str, spans: Iterable[Lines]) -> tuple[Lines, ...]:
        if path not in self._new:
            return ()
        old, new = self._old[earlier.path].text, self._new[path].text
        return _ordered(_position(old, new, span) for span in spans)


def _is_needless(lost: TestAssertion, before: Body, after: Body) -> bool:
    """Whether it only asked if there was an error, and the test still tells."""
    if re.search(_ONLY_RUNS, lost.text):
        return all(it in after.tokens.names or it.endswith("Error") for it in lost.tokens.names)
    if re.search(_NO_ERROR, lost.text):
        # The call that could fail has gone with it.
        return bool(before.subjects - after.subjects)
    naming = (it for it in after.assertions if re.search(_NAMES_THE_ERROR, it.text))
    return ".Error(t" in lost.text and any(share_a_subject(it, lost) for it in naming)


def _takes_in(whole: TestAssertion, parts: list[TestAssertion]) -> bool:
    """Whether it compares all of a value, of which the others looked at parts."""
    is_whole = re.search(r"(?i)snapshot|(?:== |equal\((?:t, )?)[\[{]", whole.text)
    return bool(is_whole) and all(share_a_subject(whole, part) for part in parts)


def _was_rewritten(
    before: Case, after: Case, lost: list[TestAssertion], gains: list[TestAssertion]
) -> bool:
    """Whether a test now gets its results another way, so that its assertions cannot be counted."""
    now = set(after.body.tokens.names)
    if len(now.difference(before.body.tokens.names)) < MIN_NEW_NAMES or not after.body.assertions:
        return False
    asserts_anew = any(gain.strength is Strength.FULL for gain in gains)
    return asserts_anew or not any(now.issuperset(it.tokens.names) for it in lost)


def _is_telling(row: Tokens) -> bool:
    return len(set(row.literals)) >= MIN_TELLING_VALUES


def _without_title(row: Tokens) -> Tokens:
    rest = row._replace(literals=row.literals[1:])
    return rest if _is_telling(rest) and " " in row.literals[0] else row


def _words(name: str) -> set[str]:
    return {it.lower() for it in re.findall(r"[A-Z]?[a-z\d]+", name)} - {"test", "should", "when"}


def _is_half_in(these: Set[str], *pools: Set[str]) -> bool:
    return 2 * sum(any(it in pool for pool in pools) for it in these) >= len(these)


def _loosened(earlier: PlacedTest, present: PlacedTest) -> Weakening | None:
    lines = _ordered(it.lines for it in loosened(earlier.case.body, present.case.body))
    title = present.case.title
    return Weakening(present.path, lines, Reason.ASSERTION_LOOSENED, title) if lines else None


def _placed(suites: Suites) -> list[PlacedTest]:
    return [PlacedTest(path, case) for path, suite in suites.items() for case in suite.tests]


def _skips(case: Case) -> tuple[Lines, ...]:
    return case.skips + case.body.skips


def _line(suite: Suite, lines: Lines) -> str:
    return suite.text.split("\n", lines[0])[lines[0] - 1].strip()


def _ordered(spans: Iterable[Lines]) -> tuple[Lines, ...]:
    return tuple(sorted(set(spans)))


def _missing(
    these: Iterable[TestAssertion], others: Iterable[TestAssertion], least: Strength = Strength.WEAK
) -> list[TestAssertion]:
    """Those of `these` that have no like among `others`."""
    spare = Counter((other.tokens, other.strength) for other in others)
    missing = []
    for assertion in these:
        spare[assertion.tokens, assertion.strength] -= 1
        if spare[assertion.tokens, assertion.strength] < 0 and assertion.strength >= least:
            missing.append(assertion)
    return missing


def _lives_on(tokens: Tokens, pool: set[str]) -> bool:
    if tokens.literals:
        return pool.issuperset(tokens.literals)
    return bool(pool) and 2 * len(pool.intersection(tokens.names)) >= len(set(tokens.names))


def _position(old: str, new: str, span: Lines) -> Lines:
    """The lines of the new text that replaced those of the old, or the line after the gap."""
    last = max(1, new.rstrip("\n").count("\n") + 1)
    for tag, old_start, old_end, start, end in _edits(old, new):
        if old_start < span[0] <= old_end:
            if tag != "delete":
                start += min(span[0] - 1 - old_start, end - start - 1)
                end = min(end, start + span[1] - span[0] + 1)
            return min(start + 1, last), min(max(start + 1, end), last)
    return (min(span[0], last),) * 2


@lru_cache(maxsize=16)
def _edits(old: str, new: str) -> list[tuple[str, int, int, int, int]]:
    before, after = old.split("\n"), new.split("\n")
    if max(len(before), len(after)) > MAX_DIFF_LINES:
        return []
    return list(SequenceMatcher(None, before, after).get_opcodes())
