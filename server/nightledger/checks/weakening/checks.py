"""All that a test asserts, by itself or through helpers."""

import re
from dataclasses import dataclass

from nightledger.checks.weakening.pairing import PlacedTest
from nightledger.checks.weakening.suite import Body, Strength, Suites, TestAssertion, Tokens

MAX_HELPER_DEPTH = 3
MAX_ASSERTIONS = 500

_ASSERTING_NAME = (
    r"(?i)_?(?:assert|check|verify|expect(?!$)|ensure|must|should|require(?!$)|compare|validate)"
)


@dataclass(frozen=True)
class Checks:
    """A helper's assertions are placed on the line that calls it.

    `opaque` names what the test calls that sounds like an assertion and is defined out of sight.
    `tokens` are those of the test and its helpers, and of its file's tables if it repeats.
    """

    assertions: tuple[TestAssertion, ...]
    opaque: frozenset[str]
    tokens: frozenset[str]
    indirect: bool

    def count(self, least: Strength) -> int:
        return sum(assertion.strength >= least for assertion in self.assertions)


class Checker:
    """Reads the tests of one state of the project."""

    def __init__(self, suites: Suites) -> None:
        self._suites = suites
        self._shared = {name: body for s in suites.values() for name, body in s.helpers.items()}
        self._known: dict[tuple[str, int, int], Checks] = {}

    def checks(self, test: PlacedTest) -> Checks:
        return self._expand(test.path, test.case.body, MAX_HELPER_DEPTH)

    def _expand(self, path: str, body: Body, depth: int) -> Checks:
        key = (path, id(body), depth)
        if key in self._known:
            return self._known[key]
        suite = self._suites[path]
        assertions = list(body.assertions)
        opaque: set[str] = set()
        tokens = set(body.tokens.as_set() | (suite.data if body.repeats else frozenset()))
        indirect = body.repeats
        for call in body.calls:
            helper = suite.helpers.get(call.name) or self._shared.get(call.name)
            if helper and depth:
                inner = self._expand(path, helper, depth - 1)
                tokens |= inner.tokens
                opaque |= inner.opaque
                indirect = indirect or bool(inner.assertions)
                assertions += (
                    a._replace(
                        lines=call.lines, strength=a.strength if call.live else Strength.NONE
                    )
                    for a in inner.assertions[: max(0, MAX_ASSERTIONS - len(assertions))]
                    if not _is_plumbing(a, inner)
                )
            elif call.live and re.match(_ASSERTING_NAME, call.name):
                opaque.add(call.name)
                # The code under test may be called `validate` too, so only these surely assert.
                if call.name.lower().startswith(("assert", "expect")):
                    assertions.append(
                        TestAssertion(call.lines, Tokens((call.name,)), Strength.FULL)
                    )
        self._known[key] = Checks(tuple(assertions), frozenset(opaque), frozenset(tokens), indirect)
        return self._known[key]


def _is_plumbing(assertion: TestAssertion, helper: Checks) -> bool:
    """A helper that sets things up also checks its own steps, which says nothing of the code."""
    gives_up = assertion.text.startswith("panic!") and len(helper.assertions) > 1
    return gives_up or assertion.tokens.names == ("err",)
