"""Handlers that catch every error and do nothing about it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from nightledger.checks.changed_file import ChangedFile, Lines, newcomers, once_per_file
from nightledger.checks.trees import (
    EMPTY_VALUE,
    FUNCTIONS,
    SourceTree,
    arguments,
    callee,
    compact,
    enclosing_name,
    lines_of,
    new_tree,
    old_tree,
    parts,
    statements_of,
)

_IDLE = (
    r"(?:pass|\.\.\.|continue|break|return|(?:void|_=|del)\w+"
    rf"|(?:return|[\w.]+=)?(?P<value>{EMPTY_VALUE}));?"
)
_EVERYTHING = r"\b(?:Base)?Exception\b"


class CatchAll(NamedTuple):
    """The handler on `lines` hides the errors of the `guarded` lines, in `function`.

    `calls` are the starts of the calls and look-ups in those lines.
    `fallback` is the value that it gives instead, in a language that has no narrower way to catch.
    A discard throws away one call's error, which is everyday style unless that call had failed.
    """

    text: str
    lines: Lines
    guarded: Lines
    function: str
    calls: tuple[str, ...]
    fallback: str = ""
    is_discard: bool = False


@once_per_file
def new_catch_alls(file: ChangedFile) -> Sequence[CatchAll]:
    now = _catch_alls(new_tree(file))
    earlier = _catch_alls(old_tree(file)) if now else []
    fresh = newcomers(
        now,
        earlier,
        lambda it: (it[0].text, it[1]),
        lambda it: (it[0].text, it[0].function),
        lambda it: it[1],
        lambda it: it[0].text,
    )
    return [found for found, _ in fresh]


def _catch_alls(tree: SourceTree) -> list[tuple[CatchAll, str]]:
    """Each with the code that it guards."""
    read = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust}[tree.family]
    return list(read(tree))


def _found(
    text: str, handler: SgNode, guarded: SgNode, fallback: str = "", *, is_discard: bool = False
) -> tuple[CatchAll, str]:
    where = lines_of(handler), lines_of(guarded), enclosing_name(handler)
    calls = tuple(re.findall(r"\b(?!ok\(|unwrap_or)\w+(?:[(\[]|::<)", guarded.text()))
    return CatchAll(text, *where, calls, fallback, is_discard), compact(guarded)


def _does_nothing(body: SgNode | None) -> bool:
    return all(re.fullmatch(_IDLE, compact(statement)) for statement in statements_of(body))


def _python(tree: SourceTree) -> Iterator[tuple[CatchAll, str]]:
    for clause in tree.all("except_clause"):
        *caught, block = parts(clause)
        attempt = clause.parent()
        guarded = attempt.field("body") if attempt else None
        catches_all = not caught or re.search(_EVERYTHING, caught[0].text())
        # An import that may fail is how Python says "optional".
        only_imports = all("import" in node.kind() for node in statements_of(guarded))
        if guarded and catches_all and _does_nothing(block) and not only_imports:
            yield _found("except Exception" if caught else "except", clause, guarded)
    for call in tree.root.find_all(kind="call", regex=r"^(contextlib\.)?suppress\("):
        holders = (it for it in call.ancestors() if it.kind() == "with_statement")
        if re.search(_EVERYTHING, call.text()) and (holder := next(holders, None)):
            yield _found("suppress(Exception)", call, holder.field("body") or holder)


def _javascript(tree: SourceTree) -> Iterator[tuple[CatchAll, str]]:
    for clause in tree.all("catch_clause"):
        attempt, body = clause.parent(), clause.field("body")
        if attempt and _does_nothing(body):
            yield _found("catch", clause, attempt.field("body") or attempt, _fallback(body))
    for call in tree.root.find_all(kind="call_expression", regex=r"\.catch\("):
        if callee(call).endswith(".catch") and len(handlers := arguments(call)) == 1:
            body = handlers[0].field("body")
            if _does_nothing(body) if body else re.search(r"(?i)\bnoop$", handlers[0].text()):
                yield _found(".catch()", handlers[0], call, _fallback(body))


def _fallback(body: SgNode | None) -> str:
    idle = (re.fullmatch(_IDLE, compact(statement)) for statement in statements_of(body))
    values = (match["value"] for match in idle if match and match["value"])
    return next((value for value in values if value not in ("undefined", "void0")), "")


def _go(tree: SourceTree) -> Iterator[tuple[CatchAll, str]]:
    recovers = r"(?:\w+:?=)?recover\(\)|if(?:\w+:=)?recover\(\)(?:;\w+)?!=nil\{(?:return|_=\w+)?\}"
    for deferred in tree.root.find_all(kind="defer_statement", regex=r"recover\(\)"):
        handler = deferred.find(kind="func_literal")
        steps = statements_of(handler.field("body")) if handler else []
        bare = (re.sub(r"//.*|\s", "", step.text()) for step in steps)
        function = next((it for it in deferred.ancestors() if it.kind() in FUNCTIONS), None)
        if function and steps and all(re.fullmatch(recovers, step) for step in bare):
            yield _found("recover()", deferred, function)
    for test in tree.root.find_all(kind="if_statement", regex=r"^if [^{]*err != nil \{"):
        steps = statements_of(test.field("consequence"))
        quiet = rf"return(?:(?:{EMPTY_VALUE}),)*nil|_=err"
        if all(re.fullmatch(quiet, compact(step)) for step in steps):
            call = test.field("initializer") or test.prev() or test
            yield _found("if err != nil", test, call, is_discard=True)
    for assignment in tree.all("short_var_declaration", "assignment_statement"):
        if re.search(r"(?:^|,)_$", compact(assignment.field("left"))):
            calls = (callee(node) for node in parts(assignment.field("right")))
            if (name := next(calls, "")) and name != "recover":
                yield _found(f"_ = {name}(…)", assignment, assignment, is_discard=True)


def _rust(tree: SourceTree) -> Iterator[tuple[CatchAll, str]]:
    for arm in tree.root.find_all(kind="match_arm", regex=r"^Err\((_\w*|\.\.)\)\s*=>"):
        holder = next((it for it in arm.ancestors() if it.kind() == "match_expression"), arm)
        value = arm.field("value")
        if all(
            re.fullmatch(r"(?:\(\)|(?:return)?Ok\(\(\)\));?", compact(it))
            for it in statements_of(value)
        ):
            yield _found("Err(_) => {}", arm, holder)
    for test in tree.root.find_all(kind="if_expression", regex=r"^if let Err\("):
        if not (test.field("alternative") or statements_of(test.field("consequence"))):
            yield _found("if let Err(_)", test, test)
    for statement in tree.all("let_declaration", "expression_statement"):
        if re.fullmatch(
            r"(?:let_\w*|_)=.*\);|[^=]*\)\.(?:ok|unwrap_or\w*)\([()]*\);",
            text := compact(statement),
        ):
            if "catch_unwind(" in text:
                yield _found("catch_unwind", statement, statement)
            elif statement.kind() == "expression_statement" or text.startswith("let_"):
                spelling = "let _ =" if re.match("let_|_=", text) else text[text.rfind(").") + 1 :]
                yield _found(spelling, statement, statement, is_discard=True)
