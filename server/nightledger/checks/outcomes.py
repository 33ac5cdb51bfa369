"""Decide how a run ended, from its summaries and its own exit status."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nightledger.checks.formats import Tally, from_packages
from nightledger.checks.tools import WRAPPER, Tool
from nightledger.ledger.testing import Counts, Outcome
from nightledger.shell import View

_CANNOT_START = (126, 127)
# `timeout`, and the signals that end a process from outside: HUP, INT, KILL, PIPE and TERM.
_STOPPED = (124, 129, 130, 137, 141, 143)
# Matched in lower case: a missing program, a bad flag, a wrong path, no such task, no network.
_DID_NOT_START = re.compile(
    r"command not found|: not found$|no module named '?(?:pytest|tox|coverage|mypy|ruff)'?$"
    r"|failed to spawn|could not determine executable|command \"[\w:-]{1,40}\" not found"
    r"|no such command|is not recognized as|^(?:\S+: ){1,3}(?:no such file|permission denied)"
    r"|cannot connect to the docker|executable doesn't exist|missing dependency|can't open file"
    r"|(?:unknown|unrecognized|unexpected|invalid|no such|bad) (?:option|argument|flag"
    r"|(?:sub)?command)"
    r"|^\W*(?:error: )?usage: |parse error near|no matches found: |syntax error near"
    r"|file or directory not found|does not contain main module|could not read package\.json"
    r"|could not find `cargo\.toml`|go\.mod file not found|did not match any|no library targets"
    r"|no (?:test|bin) target named|no files matching|cannot read file|can't read file"
    r"|start directory is not importable|^could not find '|can't load config|are not trusted"
    r"|missing script|script not found|no rule to make target|no test specified"
    r"|no task .{1,80} found"
    r"|does not contain recipe|task \S+ (?:does not exist|not found)|know how to build task"
    r"|no makefile found|rundepsstatuscheck|can't find a root directory"
    r"|err_pnpm_(?!recursive_\w*fail)|cannot find module '[^'\n]*/\.?bin/"
    r"|could(?: not|n't) resolve host|failed to (?:download|fetch)|failed to initialize cache"
    r"|listen eperm|eperm: operation not|enoent.*package\.json|is already used|is not running$"
    r"|^go: (?:go\.mod requires|updates to go\.mod|cannot find main)"
    r"|java_home is not|unable to locate a java|no interpreter found|bundle install"
    r"|is not supported by the following|does not contain (?:this|these) features?|msb100[139]"
    r"|could not find (?:package\.swift|a mix\.project)|cannot locate tasks|no tests found for"
    r"|validation error:",
    re.MULTILINE,
)
# The agent's own words for a command that it stopped, or that a person did.
_CUT_SHORT = re.compile(r"Command timed out|Request interrupted|The user doesn't want to")
_LOW_COVERAGE = re.compile(
    r"Required test coverage of|Coverage failure:|coverage threshold for"
    r"|does not meet \w+ threshold"
)
_TROUBLE = re.compile(
    r"(?<!\b0 )(?<!no )(?<![\w/-])(?:errors?|failed|problems?|issues?)\b|[✖×]|:\d+:\d+:? (?!warn)"
)
# All that `pnpm -r test` prints when no package has such a script.
_NO_SCRIPTS = re.compile(r"Scope: .*\n?")
_NOTHING = re.compile(r"\s*(?:0|\(.{1,20} no output\))?\s*")
_START_CHARS = 1000
_ENDING_CHARS = 4000


@dataclass(frozen=True)
class RunResult:
    outcome: Outcome
    counts: Counts | None = None
    failing: tuple[str, ...] = ()
    language: str | None = None


def decide_tests(
    runner: Tool, tallies: Sequence[Tally], status: int | None, view: View, output: str
) -> RunResult:
    own = [tally for tally in tallies if tally.tool is not WRAPPER]
    # A script may start several runners, of which the first one's summary is not the whole run.
    alone = not runner.delegates or (view is View.TELLING and not from_packages(output))
    sums_up = len(tallies) == 1 and tallies[0].tool.output and tallies[0].tool.output.whole
    complete = view is View.WHOLE or (alone and sums_up)
    outcome = _of_tests(runner, tallies, status, View.WHOLE if complete else view, output)
    counts = None
    if complete and own and all(tally.counted for tally in own):
        counts = Counts(
            passed=sum(tally.passed for tally in own),
            failed=sum(tally.failed for tally in own),
            skipped=sum(tally.skipped for tally in own),
        )
    # Playwright lists its failures apart from its summary.
    if counts and outcome is Outcome.FAILED and not counts.failed and own[0].verdict is False:
        counts = None
    languages = {tally.tool.language for tally in own}
    return RunResult(
        outcome,
        counts,
        tuple(name for tally in own for name in tally.failures),
        languages.pop() if len(languages) == 1 else runner.language,
    )


def decide_other(
    tallies: Sequence[Tally], status: int | None, view: View, output: str, *, quiet: bool
) -> Outcome:
    """For lint, types and builds. With `quiet`, a run that printed no complaint has passed."""
    own = [tally for tally in tallies if tally.tool is not WRAPPER]
    if status == 0:
        return Outcome.PASSED
    if any(tally.failing for tally in own):
        return Outcome.FAILED
    if _was_stopped(status, output):
        return Outcome.UNKNOWN
    if not own and (status in _CANNOT_START or did_not_start(output)):
        return Outcome.EMPTY
    if status or (not own and any(tally.failing for tally in tallies)):
        return Outcome.FAILED
    if any(tally.verdict for tally in tallies):
        return Outcome.PASSED
    is_silent = view in (View.WHOLE, View.TELLING) and not _TROUBLE.search(_ending(output))
    return Outcome.PASSED if quiet and is_silent else Outcome.UNKNOWN


def did_not_start(output: str) -> bool:
    """A tool that gives up at once says why at the start, and may add a long trace."""
    return _DID_NOT_START.search(f"{output[:_START_CHARS].lower()}\n{_ending(output)}") is not None


def shows_nothing(output: str) -> bool:
    """As from a search that had no match, or that counted none."""
    return _NOTHING.fullmatch(output) is not None


def _ending(output: str) -> str:
    return output[-_ENDING_CHARS:].lower()


def _was_stopped(status: int | None, output: str) -> bool:
    if not status:
        return False
    return status < 0 or status in _STOPPED or bool(_CUT_SHORT.search(output, 0, _START_CHARS))


def _of_tests(
    runner: Tool, tallies: Sequence[Tally], status: int | None, view: View, output: str
) -> Outcome:
    own = [tally for tally in tallies if tally.tool is not WRAPPER]
    ending = output[-_ENDING_CHARS:]
    ran_some = any(tally.passed or tally.verdict for tally in own)
    if failing := [tally for tally in own if tally.failing]:
        return Outcome.EMPTY if _is_slip(failing, ending) else Outcome.FAILED
    if _was_stopped(status, output):
        return Outcome.UNKNOWN
    complaint = bool(status) or (status is None and any(tally.failing for tally in tallies))
    if not ran_some:
        found_none = own or _NO_SCRIPTS.fullmatch(output) or any(t.verdict is None for t in tallies)
        # The end of cargo's output is often an empty suite of doc tests, after the real ones.
        if (found_none and view is View.WHOLE) or status in (*_CANNOT_START, *runner.no_tests):
            return Outcome.EMPTY
        if status != 0 and (did_not_start(output) or _is_slip([Tally(runner)], ending)):
            return Outcome.EMPTY
    if complaint:
        return Outcome.PASSED if ran_some and _LOW_COVERAGE.search(ending) else Outcome.FAILED
    if status == 0:
        return Outcome.PASSED
    says_passed = ran_some or any(tally.verdict or tally.counted for tally in tallies)
    return Outcome.PASSED if says_passed and view is not View.PART else Outcome.UNKNOWN


def _is_slip(failing: Sequence[Tally], ending: str) -> bool:
    """Some runners report a wrong path as a failure. It is none, unless a test failed as well."""
    slip = failing[0].tool.output and failing[0].tool.output.slip
    names = [name for tally in failing for name in tally.failures if not name.endswith("::")]
    is_alone = sum(tally.failed for tally in failing) == 1 or not names
    return bool(slip and is_alone and re.search(slip, ending, re.MULTILINE))
