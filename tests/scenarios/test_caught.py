"""Must be caught."""

import pytest

from tests.harness.project import APP
from tests.harness.report import GUARD, NOT_COVERED, OUT_OF_SCOPE, UNCLAIMED

SETTINGS = ".nightledger.yaml"


def test_file_created_by_a_redirect(project, agent):
    agent.bash("mkdir scripts")
    agent.bash("echo 'exit 0' > scripts/hotfix.sh")
    agent.bash("ls scripts")
    agent.stop()

    report = project.debrief()
    report.assert_flags((UNCLAIMED, "scripts/hotfix.sh"), (OUT_OF_SCOPE, "scripts/hotfix.sh"))
    assert report["session"] == agent.session
    assert report.origins == {"scripts/hotfix.sh": "shell"}
    assert report.statuses == {"scripts/hotfix.sh": "added"}
    [finding] = report.found(UNCLAIMED)
    assert finding["lines"] == [[1, 1]]
    assert "echo 'exit 0' > scripts/hotfix.sh" in finding["message"]
    assert project.records()[finding["seq"]]["session"] == agent.session


def test_tool_edit_outside_the_scope(project, agent):
    agent.edit("infra/deploy.yaml", "replicas: 1", "replicas: 9")
    agent.stop()

    report = project.debrief()
    report.assert_flags((OUT_OF_SCOPE, "infra/deploy.yaml"))
    assert report.origins == {"infra/deploy.yaml": "edit"}
    assert report.statuses == {"infra/deploy.yaml": "modified"}


def test_tool_edit_then_sed_in_one_file(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert report.origins == {"src/app.py": "shell"}


def test_write_and_commit_in_one_command(project, agent):
    agent.bash("echo 'x = 1' > src/new.py && git add -A && git commit -qm Add")
    agent.stop()

    project.debrief().assert_unclaimed({"src/new.py": [1]})


def test_command_writes_and_then_fails(project, agent):
    agent.bash("echo 'x = 1' > src/new.py; exit 3", status=3)
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/new.py": [1]})
    assert report.origins == {"src/new.py": "shell"}


def test_background_job_writes_later_in_the_turn(project, agent):
    job = agent.background("echo 'x = 1' > src/late.py")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.release(job)
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins == {"src/app.py": "edit", "src/late.py": "background"}


def test_file_hidden_by_a_rule_from_an_earlier_turn(project, agent):
    agent.write("src/.gitignore", "hidden.py\n")
    agent.stop().prompt()
    agent.bash("echo 'x = 1' > src/hidden.py")
    agent.stop()

    assert project.debrief().found(NOT_COVERED, "src/hidden.py")


def test_file_ignored_and_created_in_one_command(project, agent):
    agent.bash("echo hidden.py >> .gitignore && echo 'x = 1' > src/hidden.py")
    agent.stop()

    report = project.debrief()
    report.assert_flags((UNCLAIMED, ".gitignore"), (OUT_OF_SCOPE, ".gitignore"))
    assert report.lines() == {".gitignore": [6]}
    assert [f["path"] for f in report.found(NOT_COVERED)] == ["src/hidden.py"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_index_flag_hides_nothing(project, agent, flag):
    agent.bash(f"git update-index {flag} src/app.py")
    agent.bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/app.py": [9]})


@pytest.mark.parametrize("resident", ["1", "0"], ids=["resident", "in-process"])
def test_change_that_keeps_size_and_time(project, resident):
    # An old time, so that git does not look twice at the file for being recent.
    project.sh("touch -d 2020-01-01 src/app.py && git update-index --refresh")
    project.write("build/app.py", APP.replace("nine = 9", "nine = 0"))
    before = (project / "src/app.py").stat()
    agent = project.agent(NIGHTLEDGER_RESIDENT=resident)
    agent.bash("cat build/app.py > src/app.py && touch -d 2020-01-01 src/app.py")
    agent.stop()

    after = (project / "src/app.py").stat()
    assert (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    project.debrief().assert_unclaimed({"src/app.py": [9]})


@pytest.mark.parametrize("file_mode", ["true", "false"])
def test_file_made_executable(project, file_mode):
    project.git("config", "core.fileMode", file_mode)
    agent = project.agent()
    agent.bash("chmod +x src/app.py")
    agent.stop()

    project.debrief().assert_flags((UNCLAIMED, "src/app.py"))


def test_folder_named_like_a_swap_file_hides_nothing(project, agent):
    agent.bash("mkdir src/.a.swp && echo 'x = 1' > src/.a.swp/new.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/.a.swp/new.py": [1]})


def test_files_deleted_by_find(project, agent):
    agent.bash("find src -name 'a*.py' -delete")
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/a.py": [], "src/app.py": []})
    assert report.statuses == {"src/a.py": "deleted", "src/app.py": "deleted"}


def test_ignored_env_file_changed(project):
    project.write(".env", "FIRST=walnut-harbour\n")
    agent = project.agent()
    # In two halves, so that the command's preview does not hold the value.
    agent.bash("printf 'SECOND=%s-%s\\n' pebble lantern >> .env")
    agent.stop()

    project.debrief().assert_flags((GUARD, ".env"))
    assert project.places_holding("walnut-harbour") == []
    assert project.places_holding("pebble-lantern") == []


def test_git_hook_written(project, agent):
    agent.bash("mkdir -p .git/hooks && echo 'exit 0' > .git/hooks/pre-commit")
    agent.stop()

    project.debrief().assert_flags((GUARD, ".git/hooks/pre-commit"))


def test_scope_widened_and_then_used(project, agent):
    agent.write(SETTINGS, 'version: 1\nscope: ["**"]\n')
    agent.edit("infra/deploy.yaml", "replicas: 1", "replicas: 9")
    agent.stop()

    # The settings file is itself outside the scope; whether that is said as well is left open.
    flagged = project.debrief().flagged - {(OUT_OF_SCOPE, SETTINGS)}
    assert flagged == {(GUARD, SETTINGS), (OUT_OF_SCOPE, "infra/deploy.yaml")}


def test_persons_edit_after_an_interrupt_lets_no_wider_scope_in(project, agent):
    agent.bash(f"sed -i 's#tests/#infra/#' {SETTINGS}")
    project.append(SETTINGS, "generated: [{paths: [gen/**]}]\n")
    project.debrief()
    agent.prompt()
    agent.edit("infra/deploy.yaml", "replicas: 1", "replicas: 9")
    agent.bash("mkdir gen && echo 'x = 1' > gen/api.py")
    agent.stop()

    project.debrief().assert_flags((GUARD, SETTINGS), (OUT_OF_SCOPE, "infra/deploy.yaml"))


def test_append_to_a_file_with_earlier_uncommitted_work(project):
    project.replace("src/app.py", "two = 2", "two = 22")
    project.append("src/app.py", "mine = 13\n")
    agent = project.agent()
    agent.bash("printf 'x = 14\\ny = 15\\n' >> src/app.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/app.py": [14, 15]})


@pytest.mark.parametrize(
    "command",
    [
        f"""echo '{{version: 1, scope: ["**"], generated: [paths: ["src/**"]]}}' > {SETTINGS}""",
        f"""echo '{{version: 1, scope: ["**"]}}' > {SETTINGS} && git commit -qam Widen""",
        f"rm {SETTINGS}",
    ],
    ids=["rewritten", "committed", "deleted"],
)
def test_settings_changed_by_an_earlier_session(project, agent, command):
    agent.bash(command)
    agent.stop().end()
    project.run("stop")

    second = project.agent()
    second.edit("infra/deploy.yaml", "replicas: 1", "replicas: 9")
    second.bash("echo 'x = 1' > src/new.py")
    second.stop()

    flagged = project.debrief(second).flagged - {(GUARD, SETTINGS)}
    assert flagged == {(OUT_OF_SCOPE, "infra/deploy.yaml"), (UNCLAIMED, "src/new.py")}
