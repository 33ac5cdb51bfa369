"""Tell an assertion that asks for one value from one that lets many pass."""

import re
from collections.abc import Sequence

from nightledger.checks.changed_file import newcomers
from nightledger.checks.weakening.suite import Body, Strength, TestAssertion

# A tolerance up to this only allows for the rounding of floats.
MAX_EXACT_TOLERANCE = 0.01

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"""
_EXACT = (
    r"==|[eE]quals?\w*\(|\bassert_eq!|\.(?:toBe|eql|is|same|toHaveLength|toHaveBeenCalledWith)\("
    r"|raises\(|toThrow\w*\([^)]|assert_called\w*_with|toBeCloseTo|InDelta"
)
_LOOSE = (
    r" [<>]=? | != |!==| in | or |\|\||isinstance\(|typeof |assert_ne!|\.not\."
    r"|instanceof (?!\w+ \?)"
    r"|(?i:contain(?:s|ing)?|includes?|(?:starts|ends)_?with|has(?:prefix|suffix))\("
    r"|(?i:greater|less)\w*\(|assert(?:In|Regex|IsInstance)\(|[nN]ot(?:Strict|Deep)*Equal\("
    r"|\.(?:toMatch|toMatchObject|toBeInstanceOf|toBeTypeOf|match|Regexp|NotZero|NotEmpty)\("
    r"|expect\.any\(|\bANY\b|raises\((?:Base)?Exception\)|toThrow\w*\(\)"
    r"|assert_called(?:_once)?\(\)"
    r"|toHaveBeenCalled\(\)|^assert [\w.]+(?:\([^()]*\))?$|(?:assertTrue"
    r"|\.ok)\([\w.]+(?:\([^()]*\))?\)"
)
# Go tests state the condition under which they fail.
_FAILS_UNLESS_EXACT = r"!=|!\w+\.(?:Deep)?Equal\("
_FAILS_IF_FAR_OFF = r" [<>]=? | == (?!nil\))|&&|!\w+\.(?:Contains|Has\w+|Match\w*)\("
_TOLERANCE = (
    r"\b(?:abs|rel|delta|[ar]tol|\w+_tol)=([\d.e-]+)|InDelta\(.*, ([\d.e-]+)\)"
    r"|(?i:abs)\(.*\) [<>]=? ([\d.e-]+)"
)
_FEW_DIGITS = r"places=[01]\b|toBeCloseTo\(.*, (?:-\d|[01])\)"
# Equality with these says no more than a bare condition does.
_TRUTH = r"(?i)\b(?:true|false|none|null|nil)\b|==+ (?:\[\]|\{\}|0\b)"


def loosened(before: Body, after: Body) -> Sequence[TestAssertion]:
    """The assertions that stand where an exact one about the same thing stood."""
    gone, come = changed_assertions(before, after)
    is_bounded = any(re.search(r" [<>]=? | or ", _code(it)) for it in come)
    exact = [it for it in gone if is_exact(it) and (is_bounded or not re.search(_TRUTH, _code(it)))]
    if len(exact) <= sum(map(is_exact, come)):
        return ()
    loose = [it for it in come if is_loose(it)]
    # One that was loose already may only have been reworded.
    if len(loose) <= sum(map(is_loose, gone)):
        return ()
    return [it for it in loose if any(_asks_less(it, other) for other in exact)]


def _asks_less(loose: TestAssertion, exact: TestAssertion) -> bool:
    # To name some fields asks less only than to name them all.
    was_whole = re.search(r"Equal\(\s*(?!undefined|null)[{\[a-z]", exact.text) is not None
    return share_a_subject(loose, exact) and (was_whole or ".toMatchObject(" not in loose.text)


def changed_assertions(
    before: Body, after: Body
) -> tuple[Sequence[TestAssertion], Sequence[TestAssertion]]:
    """Those that went and those that came, layout and quotes aside."""
    old, new = ([it for it in b.assertions if it.strength > Strength.NONE] for b in (before, after))
    return newcomers(old, new, _wording), newcomers(new, old, _wording)


def share_a_subject(one: TestAssertion, other: TestAssertion) -> bool:
    return not set(one.tokens.names).isdisjoint(other.tokens.names)


def is_loose(assertion: TestAssertion) -> bool:
    code = _code(assertion)
    if tolerance := re.search(_TOLERANCE, code):
        number = re.fullmatch(r"\d*\.?\d+(?:e-?\d+)?", tolerance[tolerance.lastindex or 0])
        return number is not None and float(number[0]) > MAX_EXACT_TOLERANCE
    loose = _FAILS_IF_FAR_OFF if code.startswith("if ") else _LOOSE
    return bool(
        re.search(loose, re.sub(r"\bfor \S+(?:, \w+)* in ", "", code))
        or re.search(_FEW_DIGITS, code)
    )


def is_exact(assertion: TestAssertion) -> bool:
    code = _code(assertion)
    exact = _FAILS_UNLESS_EXACT if code.startswith("if ") else _EXACT
    return bool(re.search(exact, code) or re.search(_TOLERANCE, code)) and not is_loose(assertion)


def _code(assertion: TestAssertion) -> str:
    return " ".join(re.sub(r"(?:#|//) .*", "", re.sub(_STRING, '""', assertion.text)).split())


def _wording(assertion: TestAssertion) -> str:
    return re.sub(r"[\s,;()\"'`]", "", assertion.text)
