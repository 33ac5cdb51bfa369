"""Read an output by the lines in which the tools sum up."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from nightledger.checks.tools import Format, Tool
from nightledger.checks.tools.entry import NUMBER

# The agent waits while its command's output is read, and is itself shown about this much.
MAX_OUTPUT_CHARS = 32_000
MAX_LINE_CHARS = 400


@dataclass
class Tally:
    """What one summary says. `verdict` is a pass or a failure that comes without numbers."""

    tool: Tool
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    counted: bool = False
    verdict: bool | None = None
    failures: list[str] = field(default_factory=list)

    @property
    def failing(self) -> bool:
        return self.failed > 0 or self.verdict is False


_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
# What turbo and pnpm put before each line of a package's output.
_PACKAGE = r"[\w@/.-]{1,100}[: ](?:test|lint|build|type|check)[\w:-]{0,40}: "
_PACKAGE_PREFIX = re.compile(_PACKAGE)
# Also mise's `[task] ` and Compose's `service | `.
_PREFIX = re.compile(rf"{_PACKAGE}|\[[a-z][\w:/.-]{{0,60}}\] |[\w-]{{1,60}}-\d +\| ")
_NUMBER_THEN_WORD = re.compile(rf"\b({NUMBER}) (timed out|[a-z]+)")
_WORD_THEN_NUMBER = re.compile(rf"\b((?:expected )?[A-Za-z]+)[:=] *({NUMBER})")
_MEANINGS = {
    word: meaning
    for meaning, words in {
        "passed": "passed,passing,pass,succeeded,xpassed",
        "failed": "failed,failing,fail,failure,failures,error,errors,timed out",
        "skipped": "skipped,skip,skips,excluded,pending,ignored,todo,xfailed,expected failures",
    }.items()
    for word in words.split(",")
}


def plain(output: str) -> str:
    """The output without colour, and without its middle where it is very long."""
    if len(output) > MAX_OUTPUT_CHARS:
        head = MAX_OUTPUT_CHARS // 5
        output = f"{output[:head]}\n{output[head - MAX_OUTPUT_CHARS :]}"
    return _ESCAPE.sub("", output).replace("\r\n", "\n").replace("\r", "\n")


def from_packages(text: str) -> bool:
    """Whether a workspace tool was relaying its packages' output when the text ended."""
    return any(_PACKAGE_PREFIX.match(line) for line in text.rsplit("\n", 10)[-10:])


def read_tallies(text: str, tools: Iterable[Tool], is_echo: Callable[[str], bool]) -> list[Tally]:
    """The summaries in a plain output, in order. Lines that the agent echoed do not count."""
    found: list[tuple[int, Tally]] = []
    for tool in tools:
        if tool.output and (lines := list(hinted_lines(text, tool.output.hint))):
            found += _read(tool, tool.output, (it for it in lines if not is_echo(it[1])))
    return [tally for _, tally in sorted(found, key=lambda pair: pair[0])]


def hinted_lines(text: str, hints: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that hold one of the hints, each with its offset and without its prefix."""
    spans: dict[int, int] = {}
    for hint in hints:
        at = text.find(hint)
        while at >= 0:
            end = text.find("\n", at)
            end = len(text) if end < 0 else end
            spans[text.rfind("\n", 0, at) + 1] = end
            at = text.find(hint, end)
    for start in sorted(spans):
        line = text[start : min(spans[start], start + MAX_LINE_CHARS)]
        prefix = _PREFIX.match(line)
        yield start, line[prefix.end() if prefix else 0 :].strip()


@cache
def _patterns(format: Format) -> list[tuple[str, re.Pattern[str]]]:
    kinds = ("summary", "sequel", "bad", "ok", "none", "failure", "progress")
    return [(kind, re.compile(text)) for kind in kinds if (text := getattr(format, kind))]


def _read(tool: Tool, format: Format, lines: Iterable[tuple[int, str]]) -> list[tuple[int, Tally]]:
    """Lines that speak of a failure come before their summary, or stand in for one that was cut."""
    patterns = _patterns(format)
    tallies: list[tuple[int, Tally]] = []
    pending, marks = Tally(tool), Tally(tool)
    at = 0
    for at, line in lines:
        hit = next(((kind, m) for kind, pattern in patterns if (m := pattern.match(line))), None)
        if hit is None:
            continue
        kind, match = hit
        last = tallies[-1][1] if tallies else None
        if kind == "progress":
            marks.verdict = not (match["bad"] or marks.failing)
        elif kind == "failure":
            _add_failure(pending, match)
        elif kind == "sequel":
            _add_numbers(last or pending, match)
        elif kind == "bad":
            if format.whole or not (last and last.failing):
                pending.verdict = False
        else:
            if kind == "summary":
                pending.counted = True
                _add_numbers(pending, match)
            elif kind == "ok" and pending.verdict is None:
                pending.verdict = True
            tallies.append((at, pending))
            pending = Tally(tool)
    if tallies and tallies[-1][1].failing:
        tallies[-1][1].failures += pending.failures
    elif pending.failing:
        tallies.append((at, pending))
    return tallies or ([] if marks.verdict is None else [(at, marks)])


def _add_failure(tally: Tally, match: re.Match[str]) -> None:
    named, tally.verdict = match.groupdict(), False
    if unit := named.get("unit"):
        names = []
        while tally.failures and tally.failures[-1].startswith("::"):
            names.append(tally.failures.pop())
        tally.failures += (unit + name for name in reversed(names or ["::"]))
    else:
        tally.failures.append(f"{named.get('path') or ''}::{named.get('name') or ''}")


def _add_numbers(tally: Tally, match: re.Match[str]) -> None:
    named = {key: int(value) for key, value in match.groupdict().items() if value}
    total = named.pop("total", None)
    if not named:
        pairs = _WORD_THEN_NUMBER.findall(match.string)
        if not any(word.lower() in _MEANINGS for word, _ in pairs):
            pairs = [(word, number) for number, word in _NUMBER_THEN_WORD.findall(match.string)]
        for word, number in pairs:
            if meaning := _MEANINGS.get(word.lower()):
                named[meaning] = named.get(meaning, 0) + int(number)
    tally.failed += named.get("failed", 0)
    tally.skipped += named.get("skipped", 0)
    tally.passed += named.get("passed", 0) + (total or 0)
    if tally.tool.output and "?P<total>" in tally.tool.output.summary:
        tally.passed = max(0, tally.passed - named.get("failed", 0) - named.get("skipped", 0))
