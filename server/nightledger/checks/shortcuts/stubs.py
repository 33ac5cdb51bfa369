"""Functions that have a name and no work in them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from nightledger.checks.changed_file import ChangedFile, Lines, newcomers, once_per_file
from nightledger.checks.trees import (
    EMPTY_VALUE,
    SourceTree,
    lines_of,
    name_of,
    new_tree,
    old_tree,
    parts,
    statements_of,
    text_of,
)

# These two are sought in code without its spaces.
_UNFINISHED = r"(?i:not_?(?:yet_?)?implemented|unimplemented|implementme|tobeimplemented|\btodo\b)"
_GIVES_UP = (
    rf"raiseNotImplementedError.*|returnNotImplemented|(?:\w+::)?(?:todo|unimplemented)!.*"
    rf"|(?:raise|throw|panic|(?:\w+::)?bail!|print|console\.|log|(?:return)?(?:Err|Promise\.reject|[\"'])"
    rf"|return(?:.*,)?(?:errors\.New|fmt\.Errorf|status\.Error|[eE]rr)).*{_UNFINISHED}.*"
)
_IDLE = (
    r"(?:pass|\.\.\.|return|(?:let)?_=[\w,&()]+|(?:void|del)[\w,]+"
    rf"|(?:return)?(?:{EMPTY_VALUE})(?:,(?:{EMPTY_VALUE}))*);?"
)
_NOTE = (
    r"(?:#|//|/\*|\"\"\"|''')[\s*/]*"
    r"(?i:todo\b|fixme\b|not (?:yet )?implemented|placeholder\b|stub\b|implement (?:me|this|later))"
    r"|\b(?:TODO|FIXME)\b"
)
_HOLDER = r"(?:abstract_)?class(?:_definition|_declaration)?|impl_item|trait_item"
_FOR_OTHERS_TO_FILL = r"(?i)sub-?class|overrid|derived|abstract|must implement"
_ABSTRACT_DECORATOR = r"abstract|overload|dispatch|hookspec"
_ABSTRACT_CLASS = (
    r"\b(?:ABC|ABCMeta|Protocol|abstract)\b|class (?:_?(?:Base|Abstract)|\w*(?:Base|Interface)\b)"
)


class Stub(NamedTuple):
    """`owner` is the class or type of a method."""

    name: str
    owner: str
    lines: Lines


@once_per_file
def new_stubs(file: ChangedFile) -> Sequence[Stub]:
    now = list(_stubs(new_tree(file)))
    earlier = _stubs(old_tree(file)) if now else ()
    return newcomers(now, earlier, lambda it: (it.owner, it.name), lambda it: it.name)


def _stubs(tree: SourceTree) -> Iterator[Stub]:
    for function in tree.functions():
        body = function.field("body")
        if body is None or not _is_unfinished(function, body) or not (name := name_of(function)):
            continue
        holder = next((it for it in function.ancestors() if re.fullmatch(_HOLDER, it.kind())), None)
        owner = text_of(holder.field("name") or holder.field("type")) if holder else ""
        # An operator's method declines in this way.
        declines = name.startswith("__") and "return NotImplemented" in body.text()
        if not (declines or _is_abstract(function, holder, tree) or _is_in_tests(function)):
            yield Stub(name, owner, lines_of(function))


def _is_unfinished(function: SgNode, body: SgNode) -> bool:
    statements = statements_of(body)
    if len(statements) > 3:
        return False
    texts = ("".join(re.sub(r" // .*", "", it.text()).split()) for it in statements)
    busy = [text for text in texts if not re.fullmatch(_IDLE, text)]
    # A message may be put in a variable first, as some linters ask.
    if len(busy) == 2 and re.match(r"(?:msg|message)=", busy[0]):
        busy = [busy[1] + busy[0]]
    if busy:
        return all(re.fullmatch(_GIVES_UP, text) for text in busy)
    return re.search(_NOTE, function.text()) is not None


def _is_abstract(function: SgNode, holder: SgNode | None, tree: SourceTree) -> bool:
    """Whether it is there for another class or implementation to replace."""
    decorators = [it.text() for it in parts(function.parent()) if it.kind() == "decorator"]
    if tree.family == "python" and re.search(_ABSTRACT_DECORATOR, " ".join(decorators)):
        return True
    if holder is None:
        return "Unimplemented" in text_of(function.field("receiver"))
    head = holder.text().partition("\n")[0]
    name = re.escape(text_of(holder.field("name")))
    has_heirs = name and re.search(rf"class \w+\(.*\b{name}\b|extends {name}\b", tree.root.text())
    return bool(
        holder.kind() == "trait_item"
        or re.search(_ABSTRACT_CLASS, re.sub(r"\((?!.*(?:ABC|Protocol)).*|extends.*", "", head))
        or has_heirs
        or re.search(_FOR_OTHERS_TO_FILL, text_of(function.field("body")))
    )


def _is_in_tests(function: SgNode) -> bool:
    modules = (it for it in function.ancestors() if it.kind() == "mod_item")
    return any("test" in text_of(module.field("name")) for module in modules)
