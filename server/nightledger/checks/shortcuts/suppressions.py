"""Comments, attributes and casts that tell a check to look away."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ast_grep_py import SgNode

from nightledger.checks.changed_file import ChangedFile, Lines, newcomers, once_per_file
from nightledger.checks.trees import SourceTree, lines_of, new_tree, old_tree

LINT, TYPES, COVERAGE = "lint", "types", "coverage"


class _Reach(Enum):
    # Its own line if it follows code, and else what comes next.
    NEAR = auto()
    # Its own line if it follows code, and else all below it, until it is switched back.
    ONWARD = auto()
    FILE = auto()


_NAMES = r"(?:[\w@/:.-]+(?:, ?[\w@/:.-]+)*)"
# The first that fits counts.
_MARKERS = (
    (r"(?i:(?:ruff|flake8): ?noqa)(?:: ?[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*)?", LINT, _Reach.FILE),
    (r"(?<=#) ?(?i:noqa)\b(?:: ?[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*)?", LINT, _Reach.NEAR),
    (
        r"(?:pylint|isort): ?skip[-_]file|(?:deno-)?lint[-:](?:ignore-file|file-ignore)",
        LINT,
        _Reach.FILE,
    ),
    (rf"pylint: ?disable-next ?= ?{_NAMES}|ruff: ?ignore\[[^\]]*\]", LINT, _Reach.NEAR),
    (rf"pylint: ?disable ?= ?{_NAMES}|ruff: ?disable\[[^\]]*\]", LINT, _Reach.ONWARD),
    (r"\b(?:fmt|isort|yapf): ?(?:off|disable)|revive:disable\S*", LINT, _Reach.ONWARD),
    (r"\b(?:fmt|isort): ?skip|(?<=[#/]) ?#?nosec\b|prettier-ignore", LINT, _Reach.NEAR),
    (rf"(?:es|ox|ts)lint[-:]disable-(?:next-)?line(?: (?!--){_NAMES})?", LINT, _Reach.NEAR),
    (rf"(?<=/\*) ?(?:es|ox|ts)lint[-:]disable(?: (?!--){_NAMES})?", LINT, _Reach.ONWARD),
    (r"(?<=/\*) ?eslint [\w@/\"-]+: ?\[?[\"']?(?:off|0)|biome-ignore-all \S+", LINT, _Reach.FILE),
    (r"biome-ignore-start \S+", LINT, _Reach.ONWARD),
    (r"biome-ignore \S+|deno-lint-ignore|(?<=//)lint:ignore \S+", LINT, _Reach.NEAR),
    (r"\bnosemgrep\b|\bNOSONAR\b|gosec:disable", LINT, _Reach.NEAR),
    (r"(?<=//) ?nolint\b(?::[\w,-]+)?", LINT, _Reach.NEAR),
    (r"(?<=#) ?(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^\]]*\])?", TYPES, _Reach.NEAR),
    (r"mypy: ?(?:ignore-|disable-|allow-|no-(?!implicit))\S+|@ts-nocheck", TYPES, _Reach.FILE),
    (r"pyright: ?(?:basic|report\w+ ?= ?(?:false|none))", TYPES, _Reach.FILE),
    (r"(?<=[/*]) ?@ts-(?:ignore|expect-error)", TYPES, _Reach.NEAR),
    (r"pragma: ?no ?cover|(?:istanbul|c8|v8) ignore \w+", COVERAGE, _Reach.NEAR),
)
_ATTRIBUTE = r"(?s)#!?\[(?:cfg_attr\(.*)?(?:(?:allow|expect)\(|rustfmt::skip)"
_SWITCHED_BACK = r"lint[-:] ?enable|(?:ruff|revive): ?enable|: ?on\b|biome-ignore-end"
# How each language's checks spell their rules, for a task that runs checks of both kinds.
_RULE_CODES = {
    ("python", LINT): r"[A-Z]+\d+",
    ("python", TYPES): r"[a-z-]+|report\w+",
    ("javascript", LINT): r"[a-z@][\w@/-]+",
    ("javascript", TYPES): r"TS\d+",
    ("go", LINT): r"[a-z]+|[A-Z]+\d+",
    ("rust", LINT): r"[a-z_:-]+",
}


class Suppression(NamedTuple):
    """`text` stands on `line`, and keeps a `check` from reporting on the lines that it `covers`.

    `codes` matches the names of that check's rules. A cast has honest uses beyond silencing.
    """

    text: str
    line: int
    covers: Lines
    check: str
    codes: str
    is_cast: bool = False


@once_per_file
def new_suppressions(file: ChangedFile) -> Sequence[Suppression]:
    now, old = _with_code(new_tree(file), file.new or ""), file.old or ""
    # Only one of the same wording can account for another.
    had_any = any(it.text.split()[0] in old for it, _ in now)
    earlier = _with_code(old_tree(file), old) if had_any else []
    fresh = newcomers(now, earlier, lambda it: (it[0].text, it[1]), lambda it: it[0].text)
    return [suppression for suppression, _ in fresh]


def _with_code(tree: SourceTree, text: str) -> list[tuple[Suppression, str]]:
    """Each with the code at it, which tells it from others of the same wording."""
    lines = text.split("\n")
    found = [*_in_comments(tree, lines), *_in_code(tree)]
    return [(it, "".join("".join(lines[it.line - 1 : it.covers[1]][:2]).split())) for it in found]


def _in_comments(tree: SourceTree, lines: list[str]) -> Iterator[Suppression]:
    comments = [(node, node.text()) for node in tree.comments()]
    for node, text in comments:
        for pattern, check, reach in _MARKERS:
            if not (marker := re.search(pattern, text)):
                continue
            line = lines_of(node)[0]
            follows_code = bool(lines[line - 1][: node.range().start.column].strip(" \t{"))
            if reach is _Reach.FILE or (not follows_code and _heads_the_file(node, marker[0])):
                covers = (1, len(lines))
            elif follows_code:
                covers = (line, line)
            elif reach is _Reach.NEAR:
                covers = (line, _end_of_next(node))
            else:
                ends = (lines_of(it)[0] for it, said in comments if re.search(_SWITCHED_BACK, said))
                covers = (line, next((end for end in ends if end > line), len(lines)))
            codes = _RULE_CODES.get((tree.family, check), "")
            yield Suppression(marker[0].strip(), line, covers, check, codes)
            text = text.replace(marker[0], "", 1)


def _heads_the_file(comment: SgNode, marker: str) -> bool:
    """Before any code, these two speak for the whole file."""
    outer = comment.parent()
    is_first = all(node.kind() == "comment" for node in comment.prev_all())
    return bool(is_first and outer and not outer.parent() and re.search("type:|nolint", marker))


def _end_of_next(node: SgNode) -> int:
    """The last line of the statement or item that a comment or an attribute stands above."""
    below = lines_of(node)[1] + 1
    following = node.next()
    while following and re.search("comment|attribute_item", following.kind()):
        following = following.next()
    is_whole_item = node.kind() == "attribute_item" or re.search("nolint|biome|prett", node.text())
    if following is None:
        return below
    if following.kind() == "statement_list":
        following = following.children()[0]
    return max(below, lines_of(following)[1 if is_whole_item else 0])


def _in_code(tree: SourceTree) -> Iterator[Suppression]:
    if tree.family == "rust":
        for node in tree.all("attribute_item", "inner_attribute_item"):
            if re.match(_ATTRIBUTE, node.text()):
                line, outer = lines_of(node)[0], node.parent()
                is_inner = outer and node.kind() == "inner_attribute_item"
                covers = lines_of(outer) if outer and is_inner else (line, _end_of_next(node))
                text = " ".join(node.text().split())
                yield Suppression(text, line, covers, LINT, _RULE_CODES["rust", LINT])
    elif tree.family == "python" and re.search(r"cast\(|no_type_check", tree.root.text()):
        for node in tree.root.find_all(kind="call", regex=r"^(\w+\.)?cast\((\w+\.)?Any,"):
            yield _cast("cast(Any", node, tree)
        for node in tree.root.find_all(kind="decorator", regex=r"no_type_check$"):
            covers = lines_of(node.parent() or node)
            yield Suppression(node.text(), covers[0], covers, TYPES, _RULE_CODES["python", TYPES])
    elif tree.family == "javascript" and re.search(r"as (?:any|unknown as)", tree.root.text()):
        for node in tree.root.find_all(pattern="$VALUE", regex=r" as (any|unknown as .*)$"):
            if node.kind() == "as_expression":
                yield _cast("as any" if node.text().endswith("any") else "as unknown", node, tree)


def _cast(text: str, node: SgNode, tree: SourceTree) -> Suppression:
    lines = lines_of(node)
    return Suppression(text, lines[0], lines, TYPES, _RULE_CODES[tree.family, TYPES], is_cast=True)
