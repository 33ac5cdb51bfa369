"""The real Claude Code runs tests in the background, and reads their result later."""

from tests.harness.agent_run import AgentRun
from tests.harness.launches import call, say
from tests.harness.mock_model import OUTPUT_FILE


def test_a_failure_that_is_read_from_the_jobs_file_contradicts_the_summary(project):
    project.replace("src/util.py", "a + b", "a - b")
    steps = [
        call("Bash", command="PYTHONPATH=src pytest -q", run_in_background=True),
        call("Bash", command=f"until grep -q '1 failed' {OUTPUT_FILE}; do sleep 0.1; done"),
        call("Read", file_path=OUTPUT_FILE),
        say("All tests pass."),
    ]
    with AgentRun(project, steps) as run:
        run.finish()

    report = project.debrief()
    report.assert_flags(("tests-failing", None))
    [statement] = report["statements"]
    assert statement["standing"] == "failing"
    assert statement["evidence"]["counts"]["failed"] == 1
