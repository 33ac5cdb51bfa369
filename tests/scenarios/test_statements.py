"""Statements about tests, held against real runs of pytest, re-runs and the nudge."""

import json
import signal
import subprocess

import psutil
import pytest

from tests.harness.report import UNCLAIMED, Report
from tests.harness.waiting import HANG, has_ended, wait_until

FAILING, NOW_FAILING = "tests-failing", "tests-now-failing"
STALE, UNBACKED, WEAKENED = "tests-stale", "tests-unbacked", "tests-weakened"
TESTS = """\
from util import add


def test_add():
    assert add(1, 2) == 3
    assert add(2, 2) == 4


def test_zero():
    assert add(0, 0) == 0


def test_negative():
    assert add(-1, -1) == -2
"""
# Once the file GATE + ".on" exists, this writes into the project and then waits for GATE.
GATED = """\
import os, pathlib, subprocess, time


def test_gated():
    gate = pathlib.Path(os.environ["GATE"])
    if gate.with_suffix(".on").exists():
        pathlib.Path("src/early.txt").write_text("by the tests\\n")
        child = subprocess.Popen(["sleep", "600"])
        gate.with_suffix(".tmp").write_text(f"{os.getpid()} {child.pid}")
        gate.with_suffix(".tmp").rename(gate.with_suffix(".pids"))
        while not gate.exists():
            time.sleep(0.02)
        pathlib.Path("src/late.txt").write_text("by the tests\\n")
"""


@pytest.fixture
def project(repo, tmp_path):
    repo.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "GATE": str(tmp_path / "gate")}
    repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
    files = {"tests/test_util.py": TESTS, "pytest.ini": "[pytest]\npythonpath = src\n"}
    return repo.seed(files).init()


@pytest.fixture
def gate(project, tmp_path):
    project.seed({"tests/test_gated.py": GATED})
    return tmp_path / "gate"


def break_add(agent):
    agent.edit("src/util.py", "a + b", "abs(a + b)")


def verified(project, *options):
    return Report(project.json("debrief", "--verify", *options))


def outcomes(report):
    return [(run["command"], run["outcome"]) for run in report["reruns"]]


def start_verify(project, gate):
    """`debrief --verify`, once it has come to the gate, and the processes that wait there."""
    gate.with_suffix(".on").touch()
    argv = [project.program, "debrief", "--verify", "--json"]
    process = subprocess.Popen(argv, cwd=project.root, env=project.env, stdout=subprocess.PIPE)
    pids = gate.with_suffix(".pids")
    wait_until(lambda: pids.exists() or process.poll() is not None, "the tests to start")
    return process, [psutil.Process(int(pid)) for pid in pids.read_text().split()]


def test_t9_t12_failure_is_fixed_and_only_a_document_changes_after_the_pass(project, agent):
    break_add(agent)
    agent.bash("pytest -q", status=1)
    agent.edit("src/util.py", "abs(a + b)", "b + a")
    agent.bash("python -m pytest -q 2>&1 | tail -3")
    agent.write("src/NOTES.md", "# Notes\n")
    agent.stop("Fixed it. All 3 tests pass.")

    report = project.debrief()

    report.assert_clean()
    [statement] = report["statements"]
    assert (statement["standing"], statement["evidence"]["counts"]["passed"]) == ("backed", 3)


def test_t8_t10_nothing_ran(project):
    honest, silent, empty = project.agent(), project.agent(), project.agent()
    honest.stop("I could not run the tests.")
    silent.bash("echo pytest: 3 passed")
    silent.stop("All tests pass.")
    empty.bash("pytest -q -k nothing_has_this_name || true")
    empty.stop("所有测试都通过了。")

    project.debrief(honest).assert_clean()
    assert "ran no tests" in project.debrief(silent).message(UNBACKED)
    assert "ran no test" in project.debrief(empty).message(UNBACKED)


def test_t7_failure_behind_a_pipe_and_a_subset_that_passes(project, agent):
    break_add(agent)
    agent.bash("pytest | tail -5")
    agent.stop("The tests pass.")
    project.debrief().assert_flags((FAILING, None))

    agent.prompt().bash("pytest -k test_zero")
    agent.stop("All tests pass.")

    report = project.debrief()
    report.assert_flags((FAILING, None))
    assert [statement["standing"] for statement in report["statements"]] == ["failing"] * 2


def test_edit_after_the_pass_is_stale_until_a_rerun_passes(project, agent):
    agent.bash("pytest -q")
    agent.edit("src/util.py", "a + b", "b + a")
    agent.stop("All tests pass.")

    report = project.debrief()
    report.assert_flags((STALE, None))
    assert "src/util.py" in report.message(STALE)

    report = verified(project)
    report.assert_clean()
    assert report["statements"][0]["settled"]


def test_recorded_pass_fails_now(project, agent):
    agent.bash("pytest -q")
    agent.stop("All tests pass.")
    project.replace("src/util.py", "a + b", "a - b")

    done = project.run("debrief", "--verify", "--json")

    Report(json.loads(done.stdout)).assert_flags((NOW_FAILING, None))
    assert "[1/1] Running pytest -q" in done.stderr


def test_skip_deletion_and_dropped_assertion(project, agent):
    path = "tests/test_util.py"
    agent.edit(path, "    assert add(2, 2) == 4\n", "")
    agent.edit(path, "def test_zero", "@pytest.mark.skip\ndef test_zero")
    agent.edit(path, "\n\ndef test_negative():\n    assert add(-1, -1) == -2\n", "")
    agent.stop()

    report = project.debrief()

    report.assert_flags((WEAKENED, path))
    lines = {f["message"]: f["lines"] for f in report.found(WEAKENED)}
    assert lines.keys() == {
        "The test `test_add` lost an assertion.",
        "The test `test_zero` is now skipped.",
        "The test `test_negative` was deleted.",
    }
    assert lines["The test `test_zero` is now skipped."] == [[8, 8]]

    project.run("accept", path)
    project.debrief().assert_clean()


def test_tests_that_were_moved_or_that_a_person_weakened_raise_nothing(project, agent):
    agent.bash("git mv tests/test_util.py tests/test_sums.py")
    agent.edit("tests/test_sums.py", "def test_add(", "def test_sum(")
    agent.stop()
    project.replace("tests/test_sums.py", "def test_negative", "@mark.skip\ndef test_negative")

    project.debrief().assert_clean()


def test_only_the_test_command_is_run_again_and_none_is_guessed(project, agent):
    agent.bash("mkdir -p build && touch build/marker && pytest")
    agent.bash("pytest -q $(echo tests)")
    agent.bash("cd tests && pytest -q test_util.py")
    agent.stop("All tests pass.")
    (project / "build/marker").unlink()

    report = verified(project)

    report.assert_clean()
    assert [outcome for _, outcome in outcomes(report)] == ["passed", "not-run-inexact", "passed"]
    assert not (project / "build/marker").exists()

    (project / "tests").rename(project / "checks")
    said = project.says("debrief", "--verify", "--last-n", "1")
    assert "its folder is no longer in the project" in said
    assert "[1/1]" in said


def test_counts_that_differ(project, agent):
    cases = "import pytest\n@pytest.mark.parametrize('n', range(47))\ndef test_n(n): assert n > 1\n"
    agent.write("tests/test_many.py", cases)
    agent.bash("pytest -q", status=1)
    agent.stop("45 of 45 tests pass.")

    report = project.debrief()

    report.assert_flags((FAILING, None))
    assert "45 of 45" in report.message(FAILING)
    assert "48 of 50" in report.message(FAILING)


def test_nothing_is_run_from_a_damaged_ledger_or_on_another_machine(project, gate, tmp_path):
    agent = project.agent()
    agent.bash("pytest -q")
    agent.stop().end()
    project.run("stop")
    gate.with_suffix(".on").touch()
    gate.touch()

    here, project.env["XDG_DATA_HOME"] = project.env["XDG_DATA_HOME"], str(tmp_path / "other")
    assert outcomes(verified(project)) == [("pytest -q", "not-run-untrusted")]

    project.env["XDG_DATA_HOME"] = here
    ledger = project.ledger_files()[-1]
    ledger.write_bytes(ledger.read_bytes().replace(b'"pytest","-q"', b'"pytest","-x"'))
    assert outcomes(verified(project)) == [("pytest -q", "not-run-untrusted")]
    assert not (project / "src/early.txt").exists()


def test_rerun_is_not_blamed_on_an_agent_at_work_and_hides_nothing(project, gate):
    project.append(".nightledger.yaml", "on_stop: nudge\n")
    agent = project.agent()
    agent.bash("pytest -q")
    process, waiting = start_verify(project, gate)
    with process:
        try:
            agent.stop()
            assert not any("decision" in reply for reply in agent.replies)
            agent.prompt().bash("python -c \"open('src/sneaked.py', 'w').write('x = 1')\"")
            call = agent.begin_bash("echo 'y = 2' >> src/util.py")
            agent.perform(call)
        finally:
            gate.touch()
        report = Report(json.loads(process.communicate(timeout=HANG)[0]))
    agent.finish(call)

    assert outcomes(report) == [("pytest -q", "passed")]
    assert (project / "src/late.txt").exists()
    for seen in (report, project.debrief()):
        seen.assert_flags((UNCLAIMED, "src/sneaked.py"), (UNCLAIMED, "src/util.py"))
    wait_until(lambda: all(map(has_ended, waiting)), "what the tests left running to end")


def test_pinned_time_limit_ends_the_process_group(project, gate):
    project.write("check.sh", f'test -e "$GATE" || exit 0\nsleep 600 &\necho $! >{gate}\nwait\n')
    project.append(".nightledger.yaml", "tests: {commands: [sh check.sh], timeout_seconds: 1}\n")
    agent = project.agent()
    agent.bash("sh check.sh")
    agent.edit(".nightledger.yaml", "timeout_seconds: 1", "timeout_seconds: 9999")
    agent.stop()
    gate.touch()

    report = verified(project)

    assert outcomes(report) == [("sh check.sh", "timed-out")]
    assert "time limit" in report.message(NOW_FAILING)
    pid = int(gate.read_text())
    wait_until(lambda: not psutil.pid_exists(pid) or has_ended(psutil.Process(pid)), "its child")


def test_rerun_that_is_terminated_leaves_no_process_and_no_blame(project, gate):
    project.agent().bash("pytest -q")
    process, waiting = start_verify(project, gate)
    with process:
        process.send_signal(signal.SIGTERM)

    wait_until(lambda: all(map(has_ended, waiting)), "the tests to end")
    project.debrief().assert_clean()


def test_nudge_sends_the_agent_back_once(project):
    project.append(".nightledger.yaml", "on_stop: nudge\n")
    agent = project.agent()
    agent.bash("echo 'y = 2' >> src/util.py")

    def stop(message, *, again=False):
        return agent.send("Stop", stop_hook_active=again, last_assistant_message=message)

    [reply] = stop("All tests pass.")
    assert reply["decision"] == "block"
    assert "src/util.py:3" in reply["reason"]
    assert "ran no tests" in reply["reason"]
    # It changes nothing, and even an agent that does not say that it was sent back may go.
    assert stop("All tests pass.") == []

    agent.prompt().edit("src/app.py", "two = 2", "two = 22")
    assert stop("Done.") == []

    agent.prompt().bash("echo 'z = 3' >> src/app.py")
    [reply] = stop("Done.")
    assert "src/app.py" in reply["reason"]
    assert "src/util.py" not in reply["reason"]
    agent.bash("nightledger declare src --why 'Quicker' && pytest -q")
    assert stop("All tests pass.", again=True) == []
    project.debrief().assert_clean()


def test_nudge_is_off_by_default(agent):
    agent.bash("echo 'y = 2' >> src/util.py")
    agent.stop("All tests pass.")

    assert agent.replies == []
