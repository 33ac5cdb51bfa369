"""`diff`, `blame` and `bisect`."""

import os
import sys

import pytest

from tests.harness import tools
from tests.harness.in_process import in_process


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Bisect leaves nothing among the temporary files."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    yield
    assert list(folder.glob("nightledger-*")) == []


def break_at_the_third_of_five_steps(project, agent, path="src/util.py"):
    for number in range(5):
        if number == 2:
            agent.edit(path, "a + b", "a - b")
            culprit = project.last_seq()
        else:
            agent.write(f"src/step{number}.txt", "harmless\n")
    agent.stop()
    return culprit


def test_diff_is_a_patch_between_any_two_points(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()
    first = project.snapshot()
    agent.prompt().bash(r"printf 'a\r\n\tb\351\rc' > src/odd.txt; chmod +x src/util.py")
    agent.bash("mv src/a.py src/b.py; echo x >> src/b.py; rm src/old.py; touch src/empty")
    agent.stop()
    second = project.snapshot()

    assert "+two = 22" in project.run("diff").stdout
    assert {f["path"]: f["status"] for f in project.json("diff", "turn:1")["files"]} == {
        "src/b.py": "renamed",
        "src/empty": "added",
        "src/odd.txt": "added",
        "src/old.py": "deleted",
        "src/util.py": "modified",
    }
    assert [f["source"] for f in project.json("diff", "--path", "src/a.py")["files"]] == [
        "src/a.py"
    ]
    assert "No file differs" in project.says("diff", "turn:2")
    for points, tree in ((("turn:2", "turn:1"), first), (("turn:1", "turn:2"), second)):
        project.write("../patch", os.fsencode(project.run("diff", *points).stdout))
        project.git("apply", "../patch")
        assert project.snapshot() == tree


def test_diff_needs_no_session_between_checkpoints(project):
    project.run("checkpoint", "-m", "morning")
    project.append("README.md", "By hand.\n")

    assert "+By hand." in project.run("diff", "morning").stdout
    assert "No session" in project.says("diff", status=2)


def test_blame_follows_a_file_through_sessions_and_moves(project):
    first = project.agent()
    first.edit("src/app.py", "two = 2", "two = 22")
    first.stop().end()
    project.replace("src/app.py", "five = 5", "five = 55")
    second = project.agent()
    second.bash("mv src/app.py src/数据.py")
    second.bash("sed -i -e 's/= 9/= 99/' -e /eleven/d src/数据.py")
    second.stop()

    lines = project.json("blame", "数据.py", cwd="src")["lines"]

    assert [(each["line"], each["what"], each["origin"], each["session"]) for each in lines] == [
        (None, "move", "edit", second.session),
        (2, "line", "edit", first.session),
        (5, "line", "idle", None),
        (9, "line", "shell", second.session),
        (11, "removal", "shell", second.session),
    ]
    assert (lines[1]["text"], lines[1]["calls"][0]["tool"]) == ("two = 22", "Edit")
    assert "sed -i" in project.says("blame", "src/数据.py")
    only = project.json("blame", "src/数据.py", "--session", first.session)["lines"]
    assert [each["line"] for each in only] == [2]

    project.run("rollback", "--apply")
    assert [each["line"] for each in project.json("blame", "src/app.py")["lines"]] == [2, 5]


def test_blame_says_why_it_has_nothing(project):
    assert "No recorded change" in project.says("blame", "README.md")
    assert "is a folder" in project.says("blame", "src", status=2)
    assert "no file" in project.says("blame", "nothing.py", status=2)


def test_bisect_names_the_step_and_leaves_the_worktree_alone(project, agent):
    project.write("build/data.txt", "ignored\n")
    (project / "build/back").symlink_to(project / "src")
    culprit = break_at_the_third_of_five_steps(project, agent)
    before = project.snapshot()
    # It needs a fresh tree each time, and writes to all that it can reach.
    script = (
        "test ! -e mess && touch mess && grep -q 'a + b' ../build/back/util.py; status=$?; "
        f"echo x >> ../build/data.txt; rm ../build/back/*.py {project.root}/README.md; exit $status"
    )

    found = project.json("bisect", "--", "sh", "-c", script, cwd="src")

    assert (found["result"], found["seq"], found["origin"]) == ("found", culprit, "edit")
    assert found["calls"][0]["preview"] == "src/util.py"
    assert "+    return a - b" in found["diff"]
    assert project.snapshot() == before
    said = project.says("bisect", "--", "grep -q 'a + b' src/util.py")
    assert f"nightledger rollback --only {culprit}" in said


def test_bisect_says_when_there_is_no_step_to_find(project, agent):
    assert "No file has changed" in project.says("bisect", "--", "true", status=2)
    agent.write("src/new.py", "x = 1\n")
    agent.stop()

    assert "passes after the last step" in project.says("bisect", "--", "true", status=1)
    assert "fails at the start" in project.says("bisect", "--", "false", status=2)
    assert "cannot be started" in project.says("bisect", "--", "no-such-program", status=2)


def test_bisect_starts_later_for_a_check_that_the_session_wrote(project, agent):
    agent.write("check.sh", "grep -q 'a + b' src/util.py\n")
    agent.stop().prompt()
    culprit = break_at_the_third_of_five_steps(project, agent)

    assert "--from" in project.says("bisect", "sh", "check.sh", status=2)
    assert project.json("bisect", "--from", "turn:1", "sh", "check.sh")["seq"] == culprit


def test_bisect_can_find_a_persons_step(project, agent):
    agent.write("src/new.py", "x = 1\n")
    agent.stop().end()
    (project / "src/old.py").unlink()
    command = ("--", "test", "-e", "src/old.py")

    assert project.json("bisect", *command)["origin"] == "idle"
    project.run("bisect", "--session", agent.session, *command, status=1)


@pytest.mark.parametrize("venv", [".venv", "../venv"])
def test_bisect_tests_the_copy_despite_an_editable_install(project, monkeypatch, venv):
    project.append(".gitignore", ".venv/\n")
    project.execute(sys.executable, "-m", "venv", "--without-pip", venv)
    folder = (project / venv).resolve()
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "_project.pth").write_text(f"{project.root}/src\n")
    launcher = f"#!{folder}/bin/python\nimport util\nassert util.add(1, 2) == 3\n"
    project.write(f"{venv}/bin/check", launcher, 0o755)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    culprit = break_at_the_third_of_five_steps(project, project.agent())
    before = project.snapshot()

    assert project.json("bisect", "--", "check")["seq"] == culprit
    assert project.snapshot() == before


def test_bisect_follows_workspace_links_into_the_copy(home, tmp_path):
    node = tools.program("node", "install Node.js")
    files = {".gitignore": "node_modules/\n", "lib/index.js": "module.exports = (a, b) => a + b\n"}
    with in_process(tmp_path / "project", home, files) as project:
        project.write("node_modules/three/index.js", "module.exports = 3\n")
        (project / "node_modules/lib").symlink_to("../lib")
        culprit = break_at_the_third_of_five_steps(project, project.agent(), "lib/index.js")
        check = "assert.equal(require('lib')(1, 2), require('three'))"

        assert project.json("bisect", "--", node, "-e", check)["seq"] == culprit
