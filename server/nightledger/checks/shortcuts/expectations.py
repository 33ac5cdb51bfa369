"""Tests that are still there, and now expect something else."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nightledger.checks.changed_file import ChangedFile, Lines, newcomers, once_per_file
from nightledger.checks.trees import SourceTree, lines_of, new_tree, old_tree, text_of
from nightledger.checks.weakening.files import read_suite
from nightledger.checks.weakening.pairing import PlacedTest, pair
from nightledger.checks.weakening.precision import (
    changed_assertions,
    is_exact,
    is_loose,
    share_a_subject,
)
from nightledger.checks.weakening.suite import Case, Strength, Suite, TestAssertion
from nightledger.checks.weakening.syntax import tokens_of
from nightledger.checks.weakening.touched import touched_in

# Besides literals, these words decide what an assertion lets pass.
_DECIDING = (
    r"(?:\b|(?<=assert)|(?<=toBe)|(?<=Is))(?i:true|false|none|null|not|truthy|falsy|undefined)\b"
    r"|\b\w+(?:Error|Exception)\b|!=|(?<=\w)(?:\.|::)[A-Z]\w*\b(?!\()|(?<![\w)\]] )-(?=\d)"
    r"|(?<=\()!|\bis_(?:ok|err|some|none)\b|\.(?:No)?Error\(|\.(?:Not)?Nil\("
    r"|\.failure\(|(?<=\.)[nN]ot(?=[A-Z])|(?<=assert)Not"
)
_EXPECTS_ERROR = r"raises|assertRaises|toThrow|\.throws|\.rejects|should_panic|Panics"
_EXPECTED = r"(?i:.*(?:expect|want|golden).*|exp|answer)"
_NAMERS = {
    "python": ("assignment",),
    "javascript": ("variable_declarator",),
    "go": ("short_var_declaration", "assignment_statement", "var_spec", "const_spec"),
    "rust": ("let_declaration", "const_item"),
}


class ChangedExpectation(NamedTuple):
    """`test` is as it was before, and `lines` are in the present text."""

    test: Case
    lines: tuple[Lines, ...]


class _Named(NamedTuple):
    name: str
    values: tuple[str, ...]
    lines: Lines


@once_per_file
def changed_expectations(file: ChangedFile) -> Sequence[ChangedExpectation]:
    old = read_suite(file.old_path, file.old or "")
    new = read_suite(file.path, file.new or "")
    if not (old.tests and new.tests and (new.readable or not old.readable)):
        return ()
    old, new = touched_in(old, new)
    changed = _changed_names(file) if old.tests else []
    pairs = pair(*([PlacedTest("", case) for case in suite.tests] for suite in (old, new)))
    found = []
    for earlier, present in pairs.items():
        before, after = earlier.case, present.case
        lines = {*_in_assertions(before, after), *_in_rows(before, old, after, new)}
        lines |= {*_now_failures(before, after, file)}
        lines |= {it.lines for it in changed if _is_expected_by(it, after, new)}
        if lines:
            found.append(ChangedExpectation(before, tuple(sorted(lines))))
    return found


def _in_assertions(before: Case, after: Case) -> Iterator[Lines]:
    """One that now checks little is a weakened test, which is told elsewhere."""
    gone, come = changed_assertions(before.body, after.body)
    for new in newcomers(come, gone, _values):
        for old in newcomers(gone, come, _values):
            is_weaker = new.strength < Strength.FULL or (is_loose(new) and is_exact(old))
            now_fails = re.search(_EXPECTS_ERROR, new.text) is not None
            if (share_a_subject(old, new) or now_fails) and not is_weaker:
                yield new.lines


def _now_failures(before: Case, after: Case, file: ChangedFile) -> Iterator[Lines]:
    """What the test did before is now expected to fail."""
    lines = f"{file.new}\n".split("\n")
    for new in changed_assertions(before.body, after.body)[1]:
        head, below = lines[new.lines[0] - 1], lines[new.lines[1]]
        wraps = re.match(r"\s*(?:with .*[rR]aises|#\[should_panic)", head)
        if wraps and below.strip() not in file.added.split("\n"):
            yield new.lines


def _values(assertion: TestAssertion) -> object:
    code = re.sub(r"\"[^\"]*\"|'[^']*'|(?:#|//) .*", "", assertion.text)
    deciding = sorted(word.lower() for word in re.findall(_DECIDING, code))
    return sorted(assertion.tokens.literals).__repr__(), *(it for it in deciding if it != "true")


def _in_rows(before: Case, old: Suite, after: Case, new: Suite) -> Iterator[Lines]:
    earlier, present = old.rows_of(before), new.rows_of(after)
    gone = newcomers(earlier, present, lambda row: _said(row.text))
    for row in newcomers(present, earlier, lambda row: _said(row.text)):
        if any(not set(it.tokens.literals).isdisjoint(row.tokens.literals) for it in gone):
            yield row.lines


def _said(code: str) -> tuple[str, ...]:
    """The literal values in some code."""
    values = re.findall(
        r"\"[^\"]*\"|'[^']*'|`[^`]*`|-?\b\d[\d.]*|\b(?i:true|false|none|null)\b", code
    )
    return tuple(value.strip("\"'`") for value in values)


def _changed_names(file: ChangedFile) -> list[_Named]:
    """Names such as `expected` that were given another value."""
    if not re.search(r"(?i:expected|want|golden|exp\b|answer)|[A-Z_]{3} *[:=]", file.new or ""):
        return []
    now, earlier = _named(new_tree(file)), _named(old_tree(file))
    gone = {it.name for it in newcomers(earlier, now, lambda it: (it.name, it.values))}
    return [
        it for it in newcomers(now, earlier, lambda it: (it.name, it.values)) if it.name in gone
    ]


def _named(tree: SourceTree) -> list[_Named]:
    found = []
    for node in tree.all(*_NAMERS[tree.family]):
        name = text_of(node.field("left") or node.field("name") or node.field("pattern"))
        value = node.field("right") or node.field("value")
        if value and (re.fullmatch(_EXPECTED, name) or name.isupper()):
            values = (*tokens_of([value]).literals, *_said(value.text()))
            found.append(_Named(name, values, lines_of(node)))
    return found


def _is_expected_by(named: _Named, test: Case, suite: Suite) -> bool:
    holders = [it for it in suite.tests if it.lines[0] <= named.lines[0] <= it.lines[1]]
    is_asserted = any(named.name in it.tokens.names for it in test.body.assertions)
    if holders:
        return holders == [test] and (is_asserted or not named.name.isupper())
    return is_asserted
