"""A plugin that ends each test by running the advice of every finding that it has left.

    pytest -p tests.harness.advice tests/scenarios

Each command starts from the same copy of the test's folders. It must work as printed, and leave the
findings of other causes alone.
"""

import contextlib
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.harness.project import Project

# These settle the finding that advises them. The others only look into it.
_SETTLING = ("accept", "rollback")
# These tell how the tests or the set-up are by their exit status.
_MAY_SAY_NO = ("debrief", "bisect", "doctor", "verify")
# These ask first, or only name a command that takes more arguments.
_NOT_TO_PASTE = ("init", "prune", "decisions")
_REFUSALS = "Nothing was written|ledger fails its check|middle of a turn"
# These are about the whole ledger, so their words change with each new record.
_OF_THE_CHAIN = ("chain-broken", "signature-invalid")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    # What a test has broken on purpose would break the advice too.
    if patches := item.funcargs.get("monkeypatch"):
        patches.undo()
    for project in {it for it in item.funcargs.values() if isinstance(it, Project)}:
        follow_all_advice(project, [item.funcargs["tmp_path"], project.home.path])
    return result


def commands(finding, verb=None):
    printed = map(shlex.split, re.findall(r"`nightledger ([^`]*)`", finding["advice"]))
    return [words for words in printed if verb in (None, words[0])]


def causes(findings):
    """Findings on no file may share their record and their code, but not their words."""
    return {
        "the ledger"
        if f["code"] in _OF_THE_CHAIN or "cannot be checked" in f["message"]
        else (f["code"], f["path"] or f["message"], f["seq"], f.get("worktree"), f.get("branch"))
        for f in findings
    }


def follow_all_advice(project, folders):
    project.close()
    if not project.root.is_dir() or project.run("debrief", "--json", status=None).returncode:
        return
    findings = project.debrief()["findings"]
    advised = {}
    for finding in findings:
        for command in commands(finding):
            # Of many files that one call changed, two stand for the rest.
            alike = advised.setdefault((finding["code"], finding["seq"], command[0]), {})
            if command[0] not in _NOT_TO_PASTE and len(alike) < 2:
                alike[tuple(command)] = finding
    with _copies(project, folders) as put_back:
        for command, finding in (pair for alike in advised.values() for pair in alike.items()):
            _follow(project, command, finding, findings)
            put_back()


def _follow(project, command, finding, before):
    done = project.run(*command, status=None)
    said = f"{finding['code']}: nightledger {shlex.join(command)}\n{done.stdout}{done.stderr}"
    gone = causes(before) - causes(project.debrief()["findings"])
    if command[0] == "rollback" and re.search(_REFUSALS, said):
        # It must not go over later work, a running agent or damage unasked, and says how to go on.
        assert "--force" in said and not gone, said
        return
    assert done.returncode <= (command[0] in _MAY_SAY_NO), said
    if command[0] in _SETTLING:
        assert causes([finding]) <= gone, f"It is still there after {said}"
    gone -= causes(it for it in before if _may_go(it, finding, command[0]))
    assert not gone, f"{gone} went with {said}"


def _may_go(other, finding, verb):
    """Several findings may be of one change. What it did to the tests or the scope goes with it."""
    if other["session"] != finding["session"]:
        return causes([other]) == causes([finding])
    if finding["path"] == ".nightledger.yaml" and other["code"] == "out-of-scope":
        return True
    if verb == "debrief":
        return other["code"].startswith("tests-")
    if verb == "rollback" and other["path"] is None:
        return True
    seqs = {finding["seq"], *map(int, re.findall(r"--seq (\d+)", finding["advice"]))}
    is_same_change = other["path"] == finding["path"] and other["seq"] in seqs
    return other is finding or (is_same_change and other["path"] is not None)


@contextlib.contextmanager
def _copies(project, folders):
    def put_back():
        project.close()
        for folder in folders:
            subprocess.run(["chmod", "-R", "u+rwX", folder], check=True)
            subprocess.run(["rm", "-rf", folder], check=True)
            subprocess.run(["cp", "-a", Path(kept, folder.name), folder], check=True)

    project.close()
    with tempfile.TemporaryDirectory() as kept:
        subprocess.run(["cp", "-a", *folders, kept], check=True)
        yield put_back
