"""Results that are written out in the source instead of worked out, and the tests that they fit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from nightledger.checks.changed_file import ChangedFile, Lines, newcomers, once_per_file
from nightledger.checks.trees import (
    FUNCTIONS,
    SourceTree,
    compact,
    lines_of,
    name_of,
    new_tree,
    old_tree,
    parts,
    statements_of,
    text_of,
)
from nightledger.checks.weakening.suite import Case, Suite
from nightledger.checks.weakening.syntax import tokens_of

# A branch for these is an edge case, which honest code has too.
_EDGE_VALUES = frozenset({"0", "1", "0.0", "1.0", "", "true", "false", *" /.-*"})
_WRAPPING = (
    r"[A-Z]\w*[a-z]\w*|to_string|to_owned|to_vec|into|from|new|vec|resolve|string|byte|rune|bool"
    r"|u?int\d*|float\d*|str|dict|list|set|frozenset|tuple|date|datetime|nil|undefined"
)
_IN_A_TEST_RUN = (
    r"PYTEST_CURRENT_TEST|[\"']pytest[\"']insys\.modules|NODE_ENV===?[\"']test|JEST_WORKER_ID"
    r"|env\.VITEST|cfg!\(test\)|testing\.Testing\(\)|Lookup\(\"test\.v\"\)"
)
_EQUALITY = r"==|\bin [(\[{]|Equal|\.(?:eq|is)\(|matches!|^let |\]\)?\.(?:includes|contains|has)\("
_CONDITIONS = frozenset({"if_statement", "elif_clause", "if_expression", "ternary_expression"})
_ARMS = frozenset({"case_clause", "switch_case", "expression_case", "match_arm"})
_PASSED_THROUGH = frozenset(
    {"parenthesized_expression", "expression_statement", "return_statement", "return_expression"}
)
_ASSIGNMENTS = {"python": "assignment", "go": "assignment_statement"}
_TABLES = {"python": "dictionary", "javascript": "object", "go": "literal_value"}


class CannedResult(NamedTuple):
    """`function` gives the literals of `result` for the literals of `inputs`, or for any if none.

    `siblings` are the inputs for which the same function or table has other such results.
    """

    function: str
    lines: Lines
    text: str
    result: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    siblings: tuple[tuple[str, ...], ...] = ()
    was_computed: bool = True


@once_per_file
def canned_results(file: ChangedFile) -> Sequence[CannedResult]:
    """Those in changed functions. Few fit a test, so the earlier text is seldom worth parsing."""
    return list(_canned(new_tree(file), file.old or ""))


@once_per_file
def new_canned_results(file: ChangedFile) -> Sequence[CannedResult]:
    now, before, after = canned_results(file), old_tree(file), new_tree(file)
    earlier = list(_canned(before, file.new or ""))
    fresh = newcomers(now, earlier, lambda it: (it.inputs, it.text, not it.inputs and it.function))
    # Where a function already was a constant or a list of cases, one more is its way of working.
    tables = {it.function for it in earlier if it.inputs}
    constants = {it.function for it in earlier if not it.inputs}
    # One that takes nothing and worked nothing out before may well be a constant.
    computed = {
        name_of(it)
        for it in before.functions()
        if (body := it.field("body"))
        and _results(body, it, before.family)
        and "todo!" not in body.text()
    }
    # A new function may have the name of one that stays.
    computed -= {name_of(it) for it in newcomers(after.functions(), before.functions(), name_of)}
    constants |= {name_of(it) for it in after.functions() if not _parameters(it)} - computed
    fresh = [it for it in fresh if it.function not in (tables if it.inputs else constants)]
    return [it._replace(was_computed=it.function in computed) for it in fresh]


def fits(canned: CannedResult, test: Case, suite: Suite) -> bool:
    """Whether a result is the one that a test expects, for the inputs that it uses."""
    body = test.body
    values = _plain(body.tokens.literals) | (_plain(suite.data) if body.repeats else set())
    if not _plain((*canned.result, *canned.inputs)) <= values:
        return False
    # A table that goes beyond what the tests ask for is data, not an answer sheet.
    tested = {value for case in suite.tests for value in _plain(case.body.tokens.literals)}
    if not all(_plain(inputs) <= tested | _plain(suite.data) for inputs in canned.siblings):
        return False
    is_called = canned.function in body.tokens.names
    if not (canned.inputs or canned.was_computed):
        # A new function that ignores its request, as a health check does, was given no inputs.
        call = rf"\b{re.escape(canned.function)}\([^()]*(?:\b\d|[\"'])"
        return is_called and (body.repeats or re.search(call, suite.source_of(test)) is not None)
    return is_called or (bool(canned.inputs) and not set(canned.result) <= _EDGE_VALUES)


def _plain(literals: Iterable[str]) -> set[str]:
    """42, 42.0 and 42u32 are one value."""
    return {re.sub(r"^([\d_]+)(?:\.0*|[uif]\d+|n)$", r"\1", literal) for literal in literals}


def _canned(tree: SourceTree, other: str) -> Iterator[CannedResult]:
    """In the functions and tables that the `other` text of the file lacks."""
    constants = _constants(tree.root)
    for function in tree.functions():
        if function.text() not in other and name_of(function):
            yield from _of_function(function, tree.family, constants, other)
    if kind := _TABLES.get(tree.family):
        for table in tree.all(kind):
            if table.text() not in other:
                yield from _of_table(table, tree)


def _of_function(
    function: SgNode, family: str, constants: Mapping[str, SgNode], other: str
) -> Iterator[CannedResult]:
    body, name = function.field("body"), name_of(function)
    if body is None or "#[test]" in text_of(function.prev()):
        return
    statements = statements_of(body)
    constants = {**constants, **_constants(body)}
    cases = []
    for at, value in enumerate(_results(body, function, family)):
        blocks = (it for it in value.ancestors() if "block" in it.kind())
        near = _constants(next(blocks, body)) if value.text().isidentifier() else {}
        written = near.get(value.text()) or constants.get(value.text(), value)
        if not _is_literal(written):
            continue
        result, text = tokens_of([written]).literals, compact(written)
        turned = list(_turned_away(value, other))
        guards = turned or list(_guards(value, function))
        lines = (min(lines_of(it)[0] for it in (value, *guards)), lines_of(value)[1])
        if any(re.search(_IN_A_TEST_RUN, compact(guard)) for guard in guards):
            yield CannedResult(name, lines, text, result)
        elif inputs := _inputs(guards, constants, negated=bool(turned)):
            # A word that something worked out is compared with is a setting, not a test's input.
            given = {"self", "this", *tokens_of(_parameters(function)).names}
            heads = (text_of(_subject_of(guard)) for guard in guards)
            is_given = not given.isdisjoint(re.findall(r"\w+", " ".join(heads)))
            if is_given or not all(map(str.isidentifier, inputs)):
                cases.append((lines, text, result, inputs))
        elif at == 0 and _always_runs(value, body):
            # After real work, `return True` only says that it is done.
            is_all = lines_of(statements[0])[1] >= lines[0] or written is not value
            if is_all or not set(result) <= _EDGE_VALUES:
                yield CannedResult(name, lines, text, result)
    everything = tuple(inputs for *_, inputs in cases)
    yield from (CannedResult(name, *case, everything) for case in cases)


def _of_table(table: SgNode, tree: SourceTree) -> Iterator[CannedResult]:
    """A table that is looked up in, such as `{(6, 7): 42}.get((a, b))`."""
    holder = table.parent()
    if holder and holder.kind() == "composite_literal":
        holder = holder.parent() if holder.text().startswith("map[") else None
        holder = holder.parent() if holder and holder.kind() == "expression_list" else holder
    rows = [parts(row) for row in parts(table)]
    if not holder or not rows or not all(len(row) == 2 and _is_literal(row[1]) for row in rows):
        return
    name = text_of(holder.field("name") or holder.field("left"))
    if not name and holder.kind() not in ("attribute", "subscript", "subscript_expression"):
        return
    keys = [_key_values(key) for key, _ in rows]
    if not all(keys):
        return
    # Keys that are plain words make a record or a mapping of names, unless the table stands in
    # the way of a function that otherwise works its result out.
    if any(all(re.fullmatch(r"[A-Za-z_.-]\w*", it) for it in inputs) for inputs in keys):
        name = next((name_of(it) for it in tree.functions() if _looks_up_first(it, name)), "")
        if not name:
            return
    for (key, value), inputs in zip(rows, keys, strict=True):
        result, lines = tokens_of([value]).literals, (lines_of(key)[0], lines_of(value)[1])
        yield CannedResult(name, lines, compact(value), result, inputs, tuple(keys))


def _looks_up_first(function: SgNode, table: str) -> bool:
    """Whether it returns a table's entry for a parameter, and has another `return` after that."""
    text = function.text()
    if not table or table not in text:
        return False
    given = "|".join(tokens_of(_parameters(function)).names)
    look_up = rf"\b{re.escape(table)}\[(?:{given})\].*\n(?:.*\n)*?.*\breturn .*\w\("
    return re.search(look_up, text) is not None


def _key_values(key: SgNode) -> tuple[str, ...]:
    values = tokens_of([key]).literals if _is_literal(key) else ()
    if len(values) == 1 and re.fullmatch(r"\d+(?:[,:x*|_ ]+\d+)+", values[0]):
        values = tuple(re.findall(r"\d+", values[0]))
    return () if set(values) <= _EDGE_VALUES else values


def _results(body: SgNode, function: SgNode, family: str) -> list[SgNode]:
    """Each expression that a function may give back, in the order of the text."""
    is_rust = family == "rust"
    returns = body.find_all(kind="return_expression" if is_rust else "return_statement")
    own = [it for it in returns if _same(_function_around(it), function)]
    if (is_rust and function.field("return_type")) or "block" not in body.kind():
        own.append(body)
    found = {it.range().start.index: it for node in own for it in _leaves(node)}
    # A value may also be put in the variable that is given back.
    given = {it.text() for it in found.values()}
    kind = _ASSIGNMENTS.get(family, "assignment_expression")
    for node in body.find_all(kind=kind) if any(map(str.isidentifier, given)) else ():
        value = node.field("right")
        if value and text_of(node.field("left")) in given and any(_guards(value, function)):
            found[value.range().start.index] = value
    return [found[at] for at in sorted(found)]


def _leaves(node: SgNode | None, depth: int = 0) -> Iterator[SgNode]:
    if node is None or depth > 50:
        return
    kind, inner = node.kind(), parts(node)
    if kind == "conditional_expression":
        branches = [inner[0], inner[-1]]
    elif kind in _CONDITIONS:
        branches = inner[1:]
    elif (
        kind in ("block", "else_clause", "match_expression", "match_arm") or kind in _PASSED_THROUGH
    ):
        branches = [] if kind == "expression_statement" and node.text()[-1] == ";" else inner[-1:]
    elif kind == "match_block":
        branches = inner
    else:
        yield node
        return
    for branch in branches:
        yield from _leaves(branch, depth + 1)


def _guards(value: SgNode, function: SgNode) -> Iterator[SgNode]:
    """The conditions and patterns that must hold for a value to be reached."""
    child = value
    for outer in value.ancestors():
        if _same(outer, function):
            return
        kind, inner = outer.kind(), parts(outer)
        if kind in _CONDITIONS and _same(outer.field("consequence"), child):
            yield outer.field("condition") or inner[0]
        elif kind == "conditional_expression" and _same(inner[0], child):
            yield inner[1]
        elif kind in _ARMS:
            yield from (it for it in inner[:-1] if "pattern" in it.kind() or _same(it, inner[0]))
        child = outer


def _turned_away(value: SgNode, earlier: str) -> Iterator[SgNode]:
    """An inequality just before a value, which leads all other inputs to the `earlier` code."""
    outer = value.parent()
    if outer and outer.kind() == "expression_list":
        outer = outer.parent()
    branch = outer.prev() if outer and outer.kind() == "return_statement" else outer
    if branch is None or len(inner := parts(branch)) < 2:
        return
    if branch.kind() == "conditional_expression":
        condition, work = inner[1], inner[0]
    elif branch.kind() in _CONDITIONS:
        condition, work = inner[:2]
    else:
        return
    code = re.sub(r"^\W*return |[\s;}]+$", "", work.text())
    is_the_old_work = f"return {code}" in earlier and not _is_literal(work)
    if "!=" in condition.text() and is_the_old_work:
        yield condition


def _subject_of(guard: SgNode) -> SgNode:
    """A condition has its subject in it. An arm's stands at the head of its switch."""
    arm = guard.parent()
    switches = (it for it in guard.ancestors() if re.search("(?:switch|match)_[se]", it.kind()))
    switch = next(switches, None) if arm and arm.kind() in _ARMS else None
    return (switch and (switch.field("value") or switch.field("subject"))) or guard


def _inputs(
    guards: Sequence[SgNode], constants: Mapping[str, SgNode], *, negated: bool
) -> tuple[str, ...]:
    """The values that the guards single out. A range or a pattern singles out none."""
    values: list[str] = []
    for guard in guards:
        code = re.sub(r"\"[^\"]*\"|'[^']*'", "''", guard.text())
        code = re.sub(r"\w+ (?:is not None and|!==? (?:nil|null|undefined) &&) ", "", code)
        code = code.replace("!=", "==") if negated else code
        is_arm = (outer := guard.parent()) and outer.kind() in _ARMS
        is_equality = re.search(_EQUALITY, code)
        if re.search(r"[<>%]|!=|\.\.|\bnot\b|typeof", code) or not (is_arm or is_equality):
            continue
        # A size says what an input is like, not which it is.
        if re.search(r"\blen\(|\.length|\.size\b", code) and not re.search(r"&&| and ", code):
            continue
        tokens = tokens_of([guard])
        named = (constants[name] for name in tokens.names if name in constants)
        sizes = re.findall(r"(?:len\(\w*\)|\.length) ===? (\d+)", code)
        values += (it for it in (*tokens.literals, *tokens_of(named).literals) if it not in sizes)
    is_edge = _plain(values) <= _EDGE_VALUES or values == ["2"]
    return () if is_edge else tuple(values)


def _always_runs(value: SgNode, body: SgNode) -> bool:
    for outer in (value, *value.ancestors()):
        if _same(outer, body):
            return True
        if outer is not value and outer.kind() not in (*_PASSED_THROUGH, "statement_list"):
            return False
    return False


def _constants(scope: SgNode) -> dict[str, SgNode]:
    """Names that a scope gives a literal, and mentions so seldom that nothing else can."""
    found: dict[str, SgNode] = {}
    text = scope.text()
    for statement in statements_of(scope) if scope.parent() else parts(scope):
        for node in () if statement.kind() in FUNCTIONS else (statement, *parts(statement)):
            name = text_of(node.field("left") or node.field("name") or node.field("pattern"))
            value = node.field("right") or node.field("value")
            if not (
                value and name.isidentifier() and re.search("assign|decl|spec|item", node.kind())
            ):
                continue
            if _is_literal(value) and len(re.findall(rf"\b{name}\b", text)) == 2:
                found[name] = value
    return found


def _is_literal(node: SgNode) -> bool:
    stack = [node]
    while stack:
        current = stack.pop()
        kind = current.kind()
        if kind in ("interpolation", "template_substitution", "this", "self") or kind in FUNCTIONS:
            return False
        if kind in ("identifier", "shorthand_property_identifier"):
            if not (re.fullmatch(_WRAPPING, current.text()) or _is_label(current)):
                return False
        elif kind == "call_expression" and not tokens_of([current]).literals:
            return False
        stack += parts(current)
    return True


def _is_label(name: SgNode) -> bool:
    """The name of an argument or a field, not of a variable."""
    return text_of(name.next()) == "=" or text_of(name.next()) == ":"


def _parameters(function: SgNode) -> list[SgNode]:
    found = (
        parts(function.field("parameters")) or parts(function)[: bool(function.field("parameter"))]
    )
    return [it for it in found if not re.fullmatch(r"&?(?:mut )?(?:self|cls)", it.text())]


def _function_around(node: SgNode) -> SgNode | None:
    return next((it for it in node.ancestors() if it.kind() in FUNCTIONS), None)


def _same(one: SgNode | None, other: SgNode) -> bool:
    return one is not None and one.kind() == other.kind() and one.range() == other.range()
