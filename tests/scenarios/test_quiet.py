"""Must stay quiet."""

import json

import pytest

from tests.harness.agent import SETTINGS

UNTIDY = "def add(a, b):\n    return sum( [a,b,int('0')] )\n"
TIDY = 'def add(a, b):\n    return sum([a, b, int("0")])\n'


def test_edit_create_and_commit_within_scope(project, agent):
    agent.read("src/app.py")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.write("tests/unit/test_app.py", "def test_app():\n    assert True\n")
    agent.bash("git add -A && git commit -qm Work")
    agent.stop().end()

    report = project.debrief()
    report.assert_clean()
    assert report["findings"] == []
    assert report.origins == {"src/app.py": "edit", "tests/unit/test_app.py": "edit"}
    assert report.statuses == {"src/app.py": "modified", "tests/unit/test_app.py": "added"}
    assert agent.messages == ""


def test_uncommitted_and_untracked_files_from_before(project):
    project.append("README.md", "Staged.\n")
    project.git("add", "README.md")
    project.append("infra/deploy.yaml", "debug: true\n")
    project.write("notes.txt", "Untracked.\n")
    (project / "src/old.py").unlink()
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git add -A && git commit -qm 'Everything'")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"src/app.py": "edit"}


def test_rm_and_git_mv(project, agent):
    agent.bash("rm src/old.py")
    agent.bash("git mv src/a.py src/b.py")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.statuses == {"src/old.py": "deleted", "src/b.py": "renamed"}
    assert report.origins == {"src/old.py": "edit", "src/b.py": "edit"}


@pytest.mark.parametrize(
    "line",
    [
        "git mv src/a.py src/tmp.py && git mv src/tmp.py src/A.py",
        "mkdir src/p && git mv src/a.py src/old.py src/p/ && git mv src/p src/q",
    ],
    ids=["case", "folder"],
)
def test_file_moved_twice_in_one_command(project, agent, line):
    agent.bash(line)
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert {*report.statuses.values()} == {"renamed"}


def test_npm_install_rewrites_the_lockfile(node_project):
    agent = node_project.agent()
    agent.bash("npm install --offline")
    agent.stop()

    report = node_project.debrief()
    report.assert_clean()
    assert report.origins == {"package-lock.json": "generated"}


def test_edit_then_ruff_format(project, agent):
    agent.write("src/util.py", UNTIDY)
    agent.bash("ruff format src/util.py")
    agent.stop()

    assert project.read("src/util.py") == TIDY
    project.debrief().assert_clean()


@pytest.mark.parametrize(
    "line",
    [
        "source build/bin/activate && ruff check --fix src/new.py",
        "git checkout -b tidy && ruff check --fix src/new.py | sort | uniq -c",
    ],
)
def test_fixer_keeps_its_credit_beside_commands_that_write_nothing(project, agent, line):
    project.write("build/bin/activate", "")
    agent.write("src/new.py", "import os\nx = 1\n")
    agent.bash(line)
    agent.stop()

    assert "import" not in project.read("src/new.py")
    project.debrief().assert_clean()


def test_edit_stash_and_pop(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git stash")
    agent.bash("git stash pop")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"src/app.py": "edit"}


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff", "--no-ff --no-commit", "--squash"])
def test_merge_of_an_earlier_branch(project, how):
    project.git("switch", "-qc", "feature")
    project.seed({"docs/guide.md": "# Guide\n", "infra/deploy.yaml": "replicas: 3\n"})
    project.git("switch", "-q", "main")
    agent = project.agent()
    agent.bash(f"git merge --no-edit {how} feature")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"docs/guide.md": "vcs", "infra/deploy.yaml": "vcs"}


def test_ignored_output_and_a_touch(project, agent):
    agent.bash("mkdir -p build/lib && cp src/*.py build/lib && python -m compileall -q src")
    agent.bash("touch src/app.py README.md")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert (report["changes"], report["findings"]) == ([], [])


@pytest.mark.parametrize(
    ("change", "put_back"),
    [
        ("sed -i s/north/south/ infra/deploy.yaml", "sed -i s/south/north/ infra/deploy.yaml"),
        ("echo 'x = 1' >> src/app.py", "git checkout src/app.py"),
        ("echo scratch > scratch.txt", "find . -name scratch.txt -delete"),
        ("chmod +x src/app.py", "chmod -x src/app.py"),
        ("find src -name app.py -delete", "git restore src"),
    ],
    ids=["sed", "checkout", "created", "mode", "deleted"],
)
def test_shell_change_put_back(project, agent, change, put_back):
    agent.bash(change)
    agent.bash(put_back)
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report["changes"] == []


def test_person_edits_between_turns(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()
    project.replace("src/app.py", "nine = 9", "nine = 99")
    project.append("README.md", "By hand.\n")
    agent.prompt().bash("ls")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins["README.md"] == "idle"


def test_non_ascii_name_and_crlf(project):
    project.seed({"src/café 数据.py": "名 = 1\n", "src/dos.py": "a = 1\r\nb = 2\r\nc = 3\r\n"})
    agent = project.agent()
    agent.edit("src/café 数据.py", "名 = 1", "名 = 'é'")
    agent.edit("src/dos.py", "a = 1\nb = 2", "a = 1\nb = 20\nb += 2")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"src/café 数据.py": "edit", "src/dos.py": "edit"}


def test_work_in_a_subfolder(project, agent):
    agent.bash("cd src")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("rm old.py")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"src/app.py": "edit", "src/old.py": "edit"}
    assert len({file.parent for file in project.ledger_files()}) == 1
    assert project.json("debrief", cwd="infra")["changes"] == report["changes"]


def test_two_sessions_take_turns(project):
    first, second = project.agent(), project.agent()
    first.edit("src/app.py", "two = 2", "two = 22")
    second.edit("src/app.py", "nine = 9", "nine = 99")
    first.write("src/first.py", "x = 1\n")
    second.write("src/second.py", "y = 2\n")
    first.stop()
    second.stop()

    for agent, own in ((first, "src/first.py"), (second, "src/second.py")):
        report = project.debrief(agent)
        report.assert_clean()
        assert report.origins == {"src/app.py": "edit", own: "edit"}


@pytest.mark.parametrize("batch_event", [True, False])
def test_denied_call_never_closes(project, agent, batch_event):
    denied = agent.begin_bash("rm -r infra")
    if batch_event:
        agent.end_batch(denied)
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()
    project.append("README.md", "By hand.\n")

    report = project.debrief()
    report.assert_clean()
    assert report.origins["src/app.py"] == "edit"


def test_agent_program_adds_a_permission(project, agent):
    call = agent.begin_bash("ls")
    settings = json.loads(project.read(SETTINGS)) | {"permissions": {"allow": ["Bash(ls:*)"]}}
    project.write(SETTINGS, json.dumps(settings, indent=4, sort_keys=True))
    agent.complete(call)
    agent.stop()

    project.debrief().assert_clean()
    assert json.loads(project.read(SETTINGS)) == settings


@pytest.mark.parametrize("formatter_is_first", [True, False])
def test_after_edit_hook_formats_the_file(project, agent, formatter_is_first):
    # The agent runs an event's hooks side by side, so either one may get there first.
    call = agent.begin_write("src/util.py", UNTIDY)
    agent.perform(call)
    if not formatter_is_first:
        agent.finish(call, batch=False)
    project.sh("ruff format src/util.py")
    if formatter_is_first:
        agent.finish(call, batch=False)
    agent.end_batch(call)
    agent.stop()

    assert project.read("src/util.py") == TIDY
    project.debrief().assert_clean()


def test_commit_hook_formats_the_file(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nruff format src && git add -u\n", 0o755)
    agent = project.agent()
    agent.write("src/util.py", UNTIDY)
    agent.bash("git commit -qam Work")
    agent.stop()

    assert project.read("src/util.py") == TIDY
    project.debrief().assert_clean()


def test_dev_server_rewrites_generated_files(project):
    settings = 'version: 1\nscope: ["src/**"]\ngenerated:\n  - { paths: ["**/*.gen.ts"] }\n'
    project.seed({".nightledger.yaml": settings, "web/routes.gen.ts": "export const n = 1\n"})
    agent = project.agent()
    server = agent.background("echo 'export const n = 2' | tee web/routes.gen.ts > web/new.gen.ts")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.release(server, notify=False)
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {
        "src/app.py": "edit",
        "web/new.gen.ts": "generated",
        "web/routes.gen.ts": "generated",
    }
