"""The table of the lines in which runners sum up, and the reading of an output by it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

MAX_OUTPUT_CHARS = 100_000
MAX_LINE_CHARS = 400


@dataclass
class Tally:
    """What one summary says. `verdict` is a pass or a failure that comes without numbers."""

    format: "Format"
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    counted: bool = False
    verdict: bool | None = None
    failures: list[str] = field(default_factory=list)

    @property
    def failing(self) -> bool:
        return self.failed > 0 or self.verdict is False


@dataclass(frozen=True)
class Format:
    """Each pattern must match at the start of a line, less its indentation.

    A `summary` line ends a suite. Its numbers are read from named groups, or else from the words
    beside them. A `sequel` line adds its numbers to the summary before it. `ok`, `bad` and `none`
    say without numbers that tests passed, failed or were not found. `failure` names one failing
    test. `whole` formats sum up a run in one line, which is then right whatever else was cut.
    `hint` lists strings of which a line must hold one to be worth matching.
    """

    name: str
    language: str | None
    hint: tuple[str, ...]
    summary: str = ""
    sequel: str = ""
    ok: str = ""
    bad: str = ""
    none: str = ""
    failure: str = ""
    whole: bool = False


_N = r"\d{1,9}"
_PYTEST_ITEM = rf"{_N} (?:subtests )?[a-z]+"
_PYTEST_FIRST = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)"

FORMATS = (
    Format(
        "pytest",
        "python",
        (" in ", "FAILED ", "ERROR ", "ImportError"),
        summary=rf"(?:=+ )?(?:no tests ran|{_N} {_PYTEST_FIRST}(?:, {_PYTEST_ITEM})*) in [\d.]+ ?s",
        bad=r"ImportError while loading conftest",
        failure=r"(?:FAILED|ERROR) (?P<path>[^\s:]+\.py)(?:::(?P<name>[\w:]+))?",
        whole=True,
    ),
    Format(
        "unittest",
        "python",
        ("Ran ", "OK", "FAILED"),
        summary=rf"Ran (?P<total>{_N}) tests? in [\d.]+s",
        sequel=r"(?:OK|FAILED) \([a-z ]+=\d",
    ),
    Format(
        "jest",
        "javascript",
        ("Test", "No tests", "FAIL"),
        summary=rf"Tests: +(?:{_N} [a-z]+, )*{_N} total",
        bad=rf"Test Suites: {_N} failed",
        none=r"No tests found, exiting",
        failure=r"FAIL +(?P<path>\S+\.[cm]?[jt]sx?)(?: \(|$)",
        whole=True,
    ),
    Format(
        "vitest",
        "javascript",
        ("Test", "No test", "FAIL", "Errors"),
        summary=rf"Tests  +(?:no tests|{_N} [a-z]+)",
        sequel=rf"Errors  +{_N} error",
        bad=rf"Test Files  +{_N} failed",
        none=r"No test files found, exiting",
        failure=r"FAIL +(?P<path>\S+\.[cm]?[jt]sx?) > ",
        whole=True,
    ),
    Format(
        "mocha",
        "javascript",
        (" passing", " failing", " pending", "No test files"),
        summary=rf"{_N} passing \(\d+m?s?\)",
        sequel=rf"{_N} (?:failing|pending)$",
        none=r"Error: No test files found",
    ),
    Format(
        "node",
        "javascript",
        ("# ", "ℹ "),
        summary=rf"[#ℹ] pass (?P<passed>{_N})$",
        sequel=rf"[#ℹ] (?:(?:fail|cancelled) (?P<failed>{_N})|skipped (?P<skipped>{_N}))$",
    ),
    Format(
        "bun",
        "javascript",
        (" pass", " fail", " skip", "No tests"),
        summary=rf"{_N} pass$",
        sequel=rf"{_N} (?:fail|skip)$",
        none=r"No tests found!",
    ),
    Format(
        "go",
        "go",
        ("ok ", "FAIL", "no test"),
        ok=r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)"
        r'|\{.*"Output":"ok  \\t(?!.*no t)',
        bad=r'FAIL$|FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])|--- FAIL: |\{.*"Output":"FAIL',
        none=r"(?:\?|ok)\s.*\[no test(?: files|s to run)\]",
    ),
    Format(
        "cargo",
        "rust",
        ("test ", "error: "),
        summary=r"test result: (?:ok|FAILED)\. ",
        bad=r"error: (?:could not compile|test failed|doctest failed|\d+ targets? failed)",
        failure=r"test (?P<name>[\w:]+) \.\.\. FAILED",
    ),
    Format(
        "nextest",
        "rust",
        ("Summary", "error: "),
        summary=r"Summary \[[ \d.]+s\] [\d/]+ tests? run: ",
        bad=r"error: (?:could not compile|test run failed)",
        whole=True,
    ),
    Format(
        "maven",
        "jvm",
        ("Tests ", "No tests", "COMPILATION", "test failures"),
        summary=rf"(?:\[\w+\] )?Tests run: (?P<total>{_N}), Failures: {_N}, Errors: {_N}, "
        rf"Skipped: {_N}(?:, Flakes: {_N})?$",
        bad=r"\[ERROR\] (?:COMPILATION ERROR|.*There are test failures)",
        none=r"\[INFO\] (?:No tests to run|Tests are skipped)",
    ),
    Format(
        "gradle",
        "jvm",
        (" completed, ", " FAILED", "NO-SOURCE"),
        summary=rf"(?P<total>{_N}) tests? completed, ",
        bad=r"(?:> Task )?[\w:-]*:(?:test|\w*Test\w*) FAILED",
        none=r"(?:> Task )?:test NO-SOURCE",
    ),
    Format(
        "rspec",
        "ruby",
        (" example",),
        summary=rf"(?P<total>{_N}) examples?, {_N} failures?",
        whole=True,
    ),
    Format(
        "dotnet",
        "dotnet",
        ("Failed", "Test ", "No test"),
        summary=r"(?:Passed|Failed|Skipped)! +- Failed: |Test summary: total: ",
        ok=r"Test Run Successful\.",
        bad=r"Test Run Failed\.",
        none=r"No test (?:is available|matches the given)",
    ),
    # A tool's word on the runners that it started counts only where they say too little.
    Format(
        "wrapper",
        None,
        (":)", ":(", "NX ", "ERROR", "ERR_PNPM", "No ", "Tasks:", "*** ", "BUILD "),
        ok=r"congratulations :\)|NX +Successfully ran target|Tasks: +([1-9]\d*) successful, \1 "
        r"|(?:\[INFO\] )?BUILD SUCCESS",
        bad=r"evaluation failed :\(|NX +Running targets? .*failed|ERROR +run failed"
        r"|ERR_PNPM_RECURSIVE_(?:RUN_FIRST_)?FAIL|g?make(?:\[\d+\])?: \*\*\* \[.*Error \d",
        none=r"NX +No tasks were run|WARNING +No tasks were executed|No projects matched",
    ),
)
WRAPPER = FORMATS[-1]

_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
# What turbo and pnpm put before each line of a package's output.
_PACKAGE_PREFIX = re.compile(r"[\w@/.-]{1,100}[: ]test[\w:-]{0,40}: ")
_NUMBER_THEN_WORD = re.compile(rf"\b({_N}) (timed out|[a-z]+)")
_WORD_THEN_NUMBER = re.compile(rf"\b((?:expected )?[A-Za-z]+)[:=] *({_N})")
_MEANINGS = {
    word: meaning
    for meaning, words in {
        "passed": "passed,passing,pass,succeeded,xpassed",
        "failed": "failed,failing,fail,failure,failures,error,errors,timed out",
        "skipped": "skipped,skip,pending,ignored,todo,xfailed,expected failures",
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


def read_tallies(
    text: str, formats: Iterable[Format], is_echo: Callable[[str], bool]
) -> list[Tally]:
    """The summaries in a plain output, in order. Lines that the agent echoed do not count."""
    found: list[tuple[int, Tally]] = []
    for format in formats:
        lines = ((at, line) for at, line in _hinted_lines(text, format) if not is_echo(line))
        found += _read(format, lines)
    return [tally for _, tally in sorted(found, key=lambda pair: pair[0])]


def _hinted_lines(text: str, format: Format) -> Iterator[tuple[int, str]]:
    spans: dict[int, int] = {}
    for hint in format.hint:
        at = text.find(hint)
        while at >= 0:
            end = text.find("\n", at)
            end = len(text) if end < 0 else end
            spans[text.rfind("\n", 0, at) + 1] = end
            at = text.find(hint, end)
    for start in sorted(spans):
        line = text[start : min(spans[start], start + MAX_LINE_CHARS)]
        prefix = _PACKAGE_PREFIX.match(line)
        yield start, line[prefix.end() if prefix else 0 :].strip()


@cache
def _patterns(format: Format) -> list[tuple[str, re.Pattern[str]]]:
    kinds = ("summary", "sequel", "bad", "ok", "none", "failure")
    return [(kind, re.compile(text)) for kind in kinds if (text := getattr(format, kind))]


def _read(format: Format, lines: Iterable[tuple[int, str]]) -> list[tuple[int, Tally]]:
    """Lines that speak of a failure come before their summary, or stand in for one that was cut."""
    patterns = _patterns(format)
    tallies: list[tuple[int, Tally]] = []
    pending = Tally(format)
    at = 0
    for at, line in lines:
        hit = next(((kind, m) for kind, pattern in patterns if (m := pattern.match(line))), None)
        if hit is None:
            continue
        kind, match = hit
        last = tallies[-1][1] if tallies else None
        if kind == "failure":
            named = match.groupdict()
            pending.failures.append(f"{named.get('path') or ''}::{named.get('name') or ''}")
            pending.verdict = False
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
            pending = Tally(format)
    if pending.failing and not (tallies and tallies[-1][1].failing):
        tallies.append((at, pending))
    return tallies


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
    if "?P<total>" in tally.format.summary:
        tally.passed = max(0, tally.passed - named.get("failed", 0) - named.get("skipped", 0))
