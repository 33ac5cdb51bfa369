"""Decide how a run ended, from its summaries and its own exit status."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nightledger.checks.formats import WRAPPER, Tally, from_packages
from nightledger.checks.runners import Runner
from nightledger.ledger.testing import Counts, Outcome
from nightledger.shell import View

_CANNOT_START = (126, 127)
# `timeout`, and the signals that end a process from outside: HUP, INT, KILL, PIPE and TERM.
_STOPPED = (124, 129, 130, 137, 141, 143)
_DID_NOT_START = re.compile(
    r"command not found|: not found$|No module named '?(?:pytest|tox|coverage)'?$|Missing script"
    r"|No rule to make target|no test specified|Failed to spawn|could not determine executable"
    r"|Could not read package\.json|could not find `Cargo\.toml`|no such command|unknown option"
    r"|unrecognized arguments|file or directory not found|does not contain main module"
    r"|ERR_PNPM_NO_|Command \"[\w:-]{1,40}\" not found",
    re.MULTILINE,
)
_LOW_COVERAGE = re.compile(
    r"Required test coverage of|Coverage failure:|coverage threshold for"
    r"|does not meet \w+ threshold"
)
# All that `pnpm -r test` prints when no package has such a script.
_NO_SCRIPTS = re.compile(r"Scope: .*\n?")
_ENDING_CHARS = 4000


@dataclass(frozen=True)
class RunResult:
    outcome: Outcome
    counts: Counts | None = None
    failures: tuple[str, ...] = ()
    language: str | None = None


def decide(
    runner: Runner, tallies: Sequence[Tally], status: int | None, view: View, output: str
) -> RunResult:
    own = [tally for tally in tallies if tally.format is not WRAPPER]
    # A script may start several runners, of which the first one's summary is not the whole run.
    alone = runner.format is not None or (view is View.TELLING and not from_packages(output))
    complete = view is View.WHOLE or (alone and len(tallies) == 1 and tallies[0].format.whole)
    outcome = _outcome(runner, tallies, status, View.WHOLE if complete else view, output)
    counts = None
    if complete and own and all(tally.counted for tally in own):
        counts = Counts(
            passed=sum(tally.passed for tally in own),
            failed=sum(tally.failed for tally in own),
            skipped=sum(tally.skipped for tally in own),
        )
    failures = tuple(name for tally in own for name in tally.failures)
    languages = {tally.format.language for tally in own}
    return RunResult(
        outcome,
        counts,
        failures if counts and counts.failed == len(failures) else (),
        runner.language or (languages.pop() if len(languages) == 1 else None),
    )


def _outcome(
    runner: Runner, tallies: Sequence[Tally], status: int | None, view: View, output: str
) -> Outcome:
    own = [tally for tally in tallies if tally.format is not WRAPPER]
    if any(tally.failing for tally in own):
        return Outcome.FAILED
    if status is not None and (status < 0 or status in _STOPPED):
        return Outcome.UNKNOWN
    ending = output[-_ENDING_CHARS:]
    ran_some = any(tally.passed or tally.verdict for tally in own)
    complaint = bool(status) or (status is None and any(tally.failing for tally in tallies))
    if not ran_some:
        found_none = own or _NO_SCRIPTS.fullmatch(output) or any(t.verdict is None for t in tallies)
        # The end of cargo's output is often an empty suite of doc tests, after the real ones.
        if (found_none and view is View.WHOLE) or status in (*_CANNOT_START, *runner.no_tests):
            return Outcome.EMPTY
        if status != 0 and _DID_NOT_START.search(ending):
            return Outcome.EMPTY
    if complaint:
        return Outcome.PASSED if ran_some and _LOW_COVERAGE.search(ending) else Outcome.FAILED
    if status == 0:
        return Outcome.PASSED
    says_passed = ran_some or any(tally.verdict or tally.counted for tally in tallies)
    return Outcome.PASSED if says_passed and view is not View.PART else Outcome.UNKNOWN
