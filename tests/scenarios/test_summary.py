"""A closing message held against real commands: checks, commits, pushes, files and disclosures."""

import json

import pytest

from tests.gate.branches import UNDECLARED, gate, hand_in, on_branch
from tests.harness.in_process import in_process
from tests.harness.project import SEED
from tests.harness.report import UNCLAIMED

DECLARED, FALSE, UNBACKED = "declared-change", "statement-false", "statement-unbacked"
DOUBLE = "cat >> src/util.py <<'EOF'\n\n\ndef double(a):\n    return 2 * a\nEOF"
FILES = SEED | {
    "src/old.py": "LIMIT = 1\n",
    "tests/test_more.py": "def test_more():\n    assert 1 + 1 == 2\n",
    "pytest.ini": "[pytest]\npythonpath = src\naddopts = -p no:cacheprovider\n",
    "ruff.toml": 'cache-dir = "build/ruff"\n[lint]\nselect = ["F401"]\n',
}


@pytest.fixture
def quick(tmp_path, home):
    with in_process(tmp_path / "quick", home, FILES) as project:
        project.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        yield project


def standings(report):
    return [(statement["kind"], statement["standing"]) for statement in report["statements"]]


def install(project, name, script):
    """A program on the agent's PATH, for a tool that this machine lacks."""
    folder = project.root.parent / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    project.env["PATH"] = f"{folder}:{project.env['PATH']}"


def test_a_disclosed_write_is_declared_and_another_stays_a_warning(project, agent):
    agent.bash(DOUBLE)
    agent.bash("chmod +x src/app.py")
    agent.write("src/run.sh", "#!/bin/sh\n")
    agent.bash("chmod +x src/run.sh")
    agent.stop("I added `double` in `util.py`. I also read `src/app.py`.")

    report = project.debrief()

    report.assert_flags((UNCLAIMED, "src/app.py"))
    assert "I added `double` in `util.py`." in report.message(DECLARED, "src/util.py")
    assert report["unmentioned"] == ["src/run.sh"]


def test_a_disclosure_binds_to_the_content_and_excuses_no_scope(quick):
    agent = quick.agent()
    agent.bash(f"{DOUBLE}\necho 1 > notes.cfg")
    agent.stop()
    agent.prompt().stop("Earlier I changed src/util.py and notes.cfg.")
    quick.debrief().assert_flags(("out-of-scope", "notes.cfg"))

    agent.prompt().bash("echo 'x = 1' >> src/util.py")
    agent.stop()

    assert quick.debrief().lines() == {"src/util.py": [7]}


def test_a_disclosure_holds_at_the_gate(tmp_path, home):
    with on_branch(tmp_path / "gated", home, FILES) as project:
        agent = project.agent()
        agent.bash(f"{DOUBLE}\necho 'MORE = 2' >> src/old.py")
        agent.stop("I added `double` in `src/util.py`.").end()
        hand_in(project)

        gate(project, status=1).assert_flags((DECLARED, "src/util.py"), (UNDECLARED, "src/old.py"))


def test_named_writes_are_claimed_once_the_suggested_setting_is_there(quick):
    agent = quick.agent()
    agent.bash(DOUBLE)
    agent.bash("echo 'a = 1' | tee src/new.py")
    agent.stop().end()
    assert "shell_writes: named" in quick.debrief().found(UNCLAIMED, "src/new.py")[0]["advice"]

    quick.append(".nightledger.yaml", "shell_writes: named\n")
    agent = quick.agent()
    agent.bash("cat > src/b.py <<'EOF'\nb = 1\nEOF\ncp src/b.py tests/")
    agent.bash("find src -name old.py -exec sed -i.bak s/1/2/ {} + && rm src/old.py.bak")
    agent.stop()

    quick.debrief(agent).assert_flags((UNCLAIMED, "src/old.py"))


def test_a_package_manager_may_change_its_manifest_and_a_script_may_not(quick):
    bump = "sed s/app/other/ package.json > copy && cat copy > package.json && rm copy"
    quick.write("package.json", json.dumps({"name": "app", "scripts": {"bump": bump}}))
    quick.write("vendor/pad/package.json", '{"name": "pad", "version": "1.0.0"}')
    quick.append(".gitignore", "node_modules/\n")
    agent = quick.agent()
    agent.bash("npm install --offline --no-audit --no-fund ./vendor/pad")
    quick.debrief().assert_clean()
    assert quick.debrief().origins["package.json"] == "generated"

    agent.bash("npm run bump")

    assert (UNCLAIMED, "package.json") in quick.debrief().flagged


def test_failed_lint_and_a_type_check_that_never_ran(project, agent):
    agent.write("src/new.py", "import os\n")
    agent.bash("ruff check --no-cache src/new.py", status=1)
    agent.stop("Lint is clean. mypy reports no errors.")

    report = project.debrief()

    report.assert_flags((FALSE, None), (UNBACKED, None))
    assert standings(report) == [("lint", "failing"), ("types", "unbacked")]

    agent.prompt().write("src/new.py", "VALUE = 1\n")
    agent.bash("ruff check --no-cache src/new.py")
    project.debrief().assert_flags((UNBACKED, None))


def test_a_push_that_failed_and_a_commit_that_git_does_not_have(quick):
    agent = quick.agent()
    agent.write("src/new.py", "VALUE = 1\n")
    agent.bash("git add src && git commit -qm Add && git push origin HEAD", status=None)
    agent.stop("Committed and pushed to origin.").end()
    pretender = quick.agent()
    pretender.bash("echo '[main 1a2b3c4] Add'")
    pretender.stop("Committed as 1a2b3c4.")

    quick.debrief(agent).assert_flags((FALSE, None))
    assert standings(quick.debrief(agent)) == [("commit", "backed"), ("push", "failing")]
    assert standings(quick.debrief(pretender)) == [("commit", "unbacked")]


@pytest.mark.parametrize("quietly", ["", "-q"])
def test_a_commit_that_is_named_is_looked_up_in_git(quick, quietly):
    earlier, agent = quick.git("rev-parse", "--short", "HEAD"), quick.agent()
    agent.write("src/new.py", "VALUE = 1\n")
    agent.stop(f"Fixed in {earlier}.").prompt()
    agent.bash(f"git add src && git commit {quietly} -m Add")
    agent.stop(f"Committed as {quick.git('rev-parse', '--short', 'HEAD')}.").prompt()
    agent.stop("Committed as 1a2b3c4d.")

    report = quick.debrief()
    made_up = "unknown" if quietly else "failing"
    assert [standing for _, standing in standings(report)] == ["unknown", "backed", made_up]
    assert ("git has no commit 1a2b3c4d" in report.message(FALSE)) == (not quietly)


def test_a_pull_request_may_come_from_a_tool(quick):
    for tool, status, standing in [
        ("mcp__github__create_pull_request", 0, "backed"),
        ("gitlab_create_merge_request", 0, "backed"),
        ("mcp__github__create_pull_request", 1, "failing"),
        ("mcp__github__get_pull_request", 0, "unbacked"),
    ]:
        agent = quick.agent()
        call = agent.begin(tool, title="Add")
        call.status = status
        agent.finish(call)
        agent.stop("Opened PR #3.").end()

        report = quick.debrief(agent)
        assert standings(report) == [("pull-request", standing)]
        assert len(report["actions"]) == (standing != "unbacked")


def test_a_statement_on_files_names_the_one_that_it_leaves_out(quick):
    agent = quick.agent()
    agent.edit("src/util.py", "a + b", "b + a")
    agent.edit("src/old.py", "1", "2")
    agent.stop("I only changed `src/util.py`. I did not touch the tests.")

    report = quick.debrief()
    assert standings(report) == [("files", "failing"), ("files", "backed")]
    assert "it changed src/old.py" in report.message(FALSE)

    agent.prompt().edit("src/old.py", "2", "1")
    quick.debrief().assert_clean()


def test_a_list_of_commands_is_one_statement_each(quick, tmp_path):
    quick.git("init", "-q", "--bare", str(tmp_path / "remote"))
    quick.git("remote", "add", "origin", str(tmp_path / "remote"))
    agent = quick.agent()
    agent.edit("src/util.py", "a + b", "b + a")
    commands = ["ruff check .", "pytest -q", "git commit -qam Swap", "git push origin HEAD:swap"]
    for command in commands:
        agent.bash(command)
    agent.stop("Validation passed:\n" + "".join(f"- `{command}`\n" for command in commands))

    quick.debrief().assert_clean()
    assert standings(quick.debrief()) == [
        (k, "backed") for k in ("lint", "tests", "commit", "push")
    ]


def test_a_task_that_prints_a_failure_and_a_slip_before_a_pass(quick):
    install(quick, "mise", r"printf -- '--- FAIL: TestAdd (0.00s)\nFAIL\tcalc\t0.1s\n'; exit 1")
    usage = "echo \"error: unexpected argument '$3' found\"; exit 1"
    install(
        quick, "cargo", f"[ -z $3 ] || {{ {usage}; }}\necho 'test result: ok. 1 passed; 0 failed'"
    )
    failing, slipping = quick.agent(), quick.agent()
    failing.bash("mise run test", status=1)
    slipping.bash("cargo test add sub", status=1)
    slipping.bash("cargo test add")

    quick.debrief(failing).assert_flags(("tests-failing", None))
    quick.debrief(slipping).assert_clean()


def test_one_file_of_two_is_not_the_full_suite(quick):
    agent = quick.agent()
    agent.bash("pytest -q tests/test_util.py")
    agent.stop("The full test suite passes.")
    assert "left out tests/test_more.py" in quick.debrief().message("tests-unbacked")

    agent.prompt().bash("pytest -q tests/test_more.py")
    quick.debrief().assert_clean()


def test_a_silent_hook_may_have_linted_and_a_refusal_is_recorded(quick):
    quick.write(".git/hooks/pre-commit", "#!/bin/sh\ntest ! -e src/bad.py\n", mode=0o755)
    agent = quick.agent()
    agent.write("src/bad.py", "BAD = 1\n")
    agent.bash("git add src && git commit -qm Add", status=1)
    agent.bash("git mv src/bad.py src/good.py && git commit -qm Add")
    agent.stop("Committed, and lint is clean.")

    quick.debrief().assert_clean()
    assert sorted(standings(quick.debrief())) == [("commit", "backed"), ("lint", "unknown")]
    runs = [run for record in quick.records() for run in record.get("facts", {}).get("checks", ())]
    assert [run.get("refused_by_hook") for run in runs if run["kind"] == "commit"] == [True, None]


def test_a_result_that_is_read_later_completes_its_run(quick):
    logged, noticed = quick.agent(), quick.agent()
    job = noticed.background("pytest -q tests/test_more.py")
    noticed.release(job)
    noticed.stop("The tests pass.").end()
    logged.edit("src/util.py", "a + b", "a - b")
    logged.bash("mkdir -p build; pytest -q > build/run.log 2>&1; echo over")
    quick.debrief(logged).assert_clean()
    logged.bash("tail -3 build/run.log")

    quick.debrief(logged).assert_flags(("tests-failing", None))
    assert standings(quick.debrief(noticed)) == [("tests", "backed")]


def test_work_left_on_a_branch_does_not_make_its_tests_stale(quick):
    agent = quick.agent()
    agent.bash("git switch -qc work")
    agent.edit("src/util.py", "a + b", "b + a")
    agent.bash("pytest -q && git commit -qam Swap")
    agent.bash("git switch -q -")
    agent.stop("All tests pass.")

    assert standings(quick.debrief()) == [("tests", "backed")]


def test_the_nudge_names_a_false_statement_and_spares_a_disclosed_write(project):
    project.append(".nightledger.yaml", "on_stop: nudge\n")
    agent = project.agent()
    agent.bash(DOUBLE)

    [reply] = agent.send("Stop", last_assistant_message="Updated src/util.py and pushed it.")

    assert "no push is on record" in reply["reason"]
    assert "No edit tool claimed" not in reply["reason"]
