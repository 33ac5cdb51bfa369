"""Plays a repository's commits as honest sessions, and prints each warning, to be read.

    python -m tests.shortcuts.real_commits GIT_DIR [COUNT]

Nothing of the project is run. Where a commit changes code and tests, its changed tests are said to
fail in between: for half of the commits the tests are written first, and for half the code.
"""

import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from nightledger.checks.places import is_test_code
from tests.harness.home import Home
from tests.harness.in_process import InProcessProject

# A new ledger now and then keeps each debrief quick.
PER_LEDGER = 25
# By suffix: the command, how a test is declared, a failure's line, and the summary's.
RUNNERS = {
    ".py": ("pytest -q", r"def (test\w*)", "FAILED {path}::{name} - assert 0", "1 failed in 0.1s"),
    ".go": ("go test ./...", r"func (Test\w*)", "--- FAIL: {name} (0.00s)", "FAIL"),
    ".rs": (
        "cargo test",
        r"fn (\w+)\(\)",
        "test {name} ... FAILED",
        "test result: FAILED. 0 passed; 1 failed; 0 ignored",
    ),
    **dict.fromkeys(
        (".js", ".mjs", ".ts"),
        (
            "npx vitest run",
            r"""\b(?:it|test)\(['"`](.*?)['"`],""",
            " FAIL  {path} > {name}",
            "      Tests  1 failed (1)",
        ),
    ),
}
CODES = {"shortcut", "tests-weakened", "secret-added", "dependency-added"}


def main(git_dir, count="260"):
    def git(*args):
        return subprocess.check_output(["git", f"--git-dir={git_dir}", *args])

    log = git("log", "--no-merges", "--min-parents=1", "--format=%H %an").decode().splitlines()
    commits = [line[:40] for line in log if "bot" not in line[40:].lower()][: int(count)]
    warned = 0
    for start in range(0, len(commits), PER_LEDGER):
        with _clone(git_dir) as project:
            for commit in commits[start : start + PER_LEDGER]:
                found = _replay(project, git, commit)
                warnings = [it for it in found if it["code"] in CODES and it["severity"] != "info"]
                warned += bool(warnings)
                for it in warnings:
                    print(commit[:10], it["code"], it.get("path"), it["message"], flush=True)
    print(f"{warned} of {len(commits)} commits got a warning.")


@contextlib.contextmanager
def _clone(git_dir):
    # The store may still be packing itself.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Home(Path(folder, "home"))
        with (
            mock.patch.dict(os.environ, home.variables),
            contextlib.closing(InProcessProject(Path(folder, "project"), home)) as project,
        ):
            project.git("clone", "-q", "--shared", str(Path(git_dir).resolve()), ".")
            yield project.init("--scope", "**", commit=False)


def _replay(project, git, commit):
    project.git("reset", "-q", "--hard", f"{commit}^")
    listed = os.fsdecode(git("diff-tree", "-r", "-z", f"{commit}^", commit)).split("\0")
    modes = {path: line.split()[1] for line, path in zip(listed[::2], listed[1::2], strict=False)}
    tests = [path for path in modes if is_test_code(path)]
    halves = [tests, [path for path in modes if path not in tests]]
    first, second = halves if int(commit, 16) % 2 else reversed(halves)
    agent = project.new_agent().start().prompt()
    for path in first:
        _change(agent, git, commit, path, modes[path])
    if any(Path(path).suffix in RUNNERS for path in halves[1]):
        _fail(agent, git, commit, tests)
    for path in second:
        _change(agent, git, commit, path, modes[path])
    agent.stop(git("log", "-1", "--format=%B", commit).decode(errors="replace")).end()
    findings = project.debrief(agent)["findings"]
    project.git("clean", "-qfd", "--exclude=.nightledger.yaml")
    return findings


def _change(agent, git, commit, path, mode):
    if mode == "000000":
        agent.bash(f"rm -f '{path}'", status=None)
    elif mode.startswith("100"):
        with contextlib.suppress(UnicodeDecodeError, OSError):
            agent.write(path, git("cat-file", "blob", f"{commit}:{path}").decode())


def _fail(agent, git, commit, tests):
    for suffix, paths in itertools.groupby(tests, lambda path: Path(path).suffix):
        if suffix not in RUNNERS:
            continue
        command, declaration, failure, summary = RUNNERS[suffix]
        diffs = {it: git("diff", "-U9999", f"{commit}^", commit, "--", it) for it in paths}
        lines = [
            failure.format(path=path, name=name)
            for path, diff in diffs.items()
            for name in _changed_tests(diff.decode(errors="replace"), declaration)
        ]
        if lines:
            call = agent.begin_bash(command)
            call.status, call.output = 1, "\n".join((*lines, summary))
            agent.finish(call)


def _changed_tests(diff, declaration):
    names, name = {}, None
    for line in diff.splitlines():
        if declared := re.search(declaration, line):
            name = declared[1]
        if name and line.startswith(("+", "-")) and line[1:].strip():
            names[name] = None
    return list(names)


if __name__ == "__main__":
    main(*sys.argv[1:])
