"""The checks that a sentence names, in words or as commands, grouped where they form a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from nightledger.checks.commands import recognise
from nightledger.checks.deliveries import delivery_of
from nightledger.checks.statements.wording import CODE, pattern
from nightledger.checks.tasks import kinds_by_name
from nightledger.checks.tools import TOOLS
from nightledger.ledger.testing import Extent, Statement, Topic
from nightledger.shell import parse

MAX_MENTIONS = 16

_NOUNS = {
    Topic.TESTS: r"tests?(?: suites?)?|specs|suites?|e2e|pytest|jest|vitest|rspec|测试",
    Topic.LINT: r"lint(?:ers?|ing|s)?|ruff|eslint|flake8|pylint|biome|oxlint|(?:cargo )?clippy"
    r"|golangci(?:-lint)?|(?:go )?vet|rubocop|shellcheck|staticcheck|credo|detekt|phpcs"
    r"|(?:swift|kt|markdown|style|yaml|action|hado)lint|代码检查|静态检查",
    Topic.TYPES: r"type[- ]?check(?:s|ers?|ing|ed)?|types|type(?= errors?| issues?)|typing"
    r"|(?:vue-)?tsc|mypy|(?:based)?pyright|cargo check|svelte-check|dialyzer|phpstan"
    r"|typescript(?: compil(?:ation|er))?|ts(?= errors| compiles)|类型检查",
    Topic.BUILD: r"builds?|(?:re)?built|(?<!typescript )(?<!\bts )compil(?:es?|ed|ation)|构建|编译",
}
_NOUN = "|".join(f"(?P<{kind}>{words})" for kind, words in _NOUNS.items())
_MENTION = (
    rf"`(?P<code>[^`]{{1,300}})`|(?<![a-z\d_./:-])(?:{_NOUN})(?![a-z\d_]|-(?!clean|free)|[.:]\w)"
)
_ANY_NOUN = "|".join(_NOUNS.values())
# "lint/typecheck/test" is a list, and "src/test" a path.
_SLASHED = rf"(?<![\w./-])(?:(?:{_ANY_NOUN}|fmt|format)/){{1,5}}(?:{_ANY_NOUN})(?![\w/]|\.\w)"

WORD = rf"[\w{CODE}.-]++"
# What may follow a check's name and still be part of it: "lint step", "mypy --strict src/".
TAIL = (
    r"(?: (?:checks?|step|run|results?|compilation|locally|too|strict|status|verification"
    r"|--?[a-z][\w=-]*+|\.|\S*/\S*+)){0,4}\)?"
)
_JOINS = (
    rf"{TAIL}(?: \([^()]{{1,60}}\))?(?: (?:across|on|in|for|with)(?: {WORD}){{1,4}}| {CODE}++)?"
    rf"(?:(?:,? and |, ?| ?[+&/] ?| plus |[、和与及])(?:{WORD} ?){{0,3}}?){{1,5}}"
)
# Between two checks, one of these says something of the first alone.
_PARTS_THEM = r"\b(?:\w+ed(?<!changed)|pass\w*|fail\w*|clean|green|ok|is|are|no|not|zero|0)\b|n't"
_TASK_OR_SCRIPT = (
    r"[a-z]+(?:[:-][a-z\d]+){0,2}|(?:(?:ba|z)?sh |\./|(?=bin/|scripts?/))"
    r"(?P<script>[\w/-]{1,80})(?:\.sh)?(?: [\w ./=-]{1,100})?"
)


@dataclass(frozen=True)
class Mention:
    """`statements` are what it would state, if it were said to pass."""

    start: int
    end: int
    statements: tuple[Statement, ...]
    is_code: bool


def grouped_mentions(text: str, lowered: str, masked: str) -> Iterator[list[Mention]]:
    """The three texts have one length. In `masked`, code is blanked out."""
    group: list[Mention] = []
    if "/" in lowered:
        lowered = pattern(_SLASHED).sub(lambda it: it[0].replace("/", "+"), lowered)
    for mention in islice(_mentions(text, lowered), MAX_MENTIONS):
        if group and not _joins(masked[group[-1].end : mention.start]):
            yield group
            group = []
        group.append(mention)
    if group:
        yield group


def _joins(gap: str) -> bool:
    gap = re.sub(f"{CODE}+", CODE, re.sub(r" \((?:0|no) [^()]{1,40}\)", "", gap))
    is_a_joint = len(gap) < 80 and pattern(_JOINS).fullmatch(gap)
    return bool(is_a_joint) and not pattern(_PARTS_THEM).search(gap)


def _mentions(text: str, lowered: str) -> Iterator[Mention]:
    for found in pattern(_MENTION).finditer(lowered):
        written = text[found.start() : found.end()].strip("`")
        said = tuple(_of_code(written) if found["code"] else [_of_word(written, found.lastgroup)])
        if said:
            yield Mention(found.start(), found.end(), said, bool(found["code"]))


def _of_word(word: str, kind: str | None) -> Statement:
    name = word.lower().removeprefix("cargo ").removeprefix("go ")
    is_tool = any(it.name == name and Topic.TESTS not in it.kinds for it in TOOLS)
    return Statement(text=word, kind=kind or "", tool=name if is_tool else None)


def _of_code(code: str) -> Iterator[Statement]:
    for command in parse(code, None).commands[:4]:
        if delivery := delivery_of(command):
            yield Statement(text=code, kind=delivery.kind)
        elif check := recognise(command, ()):
            named, is_task = " ".join(command.argv), not check.tool.kinds
            for kind in check.kinds if is_task else check.kinds[:1]:
                is_part = kind is Topic.TESTS and any(check.selection.values())
                extent = Extent.SOME if is_part else Extent.UNSPECIFIED
                tool = None if is_task or kind is Topic.TESTS else check.tool.name
                yield Statement(text=code, kind=kind, extent=extent, tool=tool, named=named)
        elif task := pattern(_TASK_OR_SCRIPT).fullmatch(code):
            kinds = kinds_by_name(task["script"] or code)
            yield from (Statement(text=code, kind=kind, named=code) for kind in kinds)
