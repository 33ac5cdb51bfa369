"""Each way to choose what a rollback takes back, and what it does when things go wrong."""

import os

import pytest

from nightledger.facts.lines import split
from nightledger.facts.merge import merge
from nightledger.worktree import restore
from tests.harness.project import APP, SEED


def app_with(**values):
    lines = (line.split(" = ") for line in APP.splitlines())
    return "".join(f"{name} = {values.get(name, value)}\n" for name, value in lines)


def roll_back_lines(project, path, first, last):
    project.run("rollback", "--path", path, "--lines", f"{first}-{last}", "--apply")


def test_record_label_and_turn_are_points_in_either_direction(project, agent):
    trees = {"turn:0": project.snapshot()}
    agent.edit("src/app.py", "two = 2", "two = 22")
    trees[str(project.last_seq())] = project.snapshot()
    agent.write("src/new/one.py", "x = 1\n")
    agent.stop()
    trees["turn:1"] = project.snapshot()
    agent.prompt().bash("mv src/new src/newer && chmod +x src/a.py")
    project.run("checkpoint", "-m", "half way")
    trees["half way"] = project.snapshot()
    agent.bash("rm -r src/newer src/app.py")
    agent.stop()
    trees["turn:2"] = project.snapshot()

    for point in [*reversed(trees), *trees]:
        project.run("rollback", point, "--apply")
        assert project.snapshot() == trees[point], point


def test_path_takes_a_file_with_its_folder_and_its_earlier_name(project, agent):
    agent.edit("src/a.py", "Hello", "Hi")
    agent.bash("mv src/a.py src/b.py && rm -r infra")
    agent.write("src/deep/new.py", "x = 1\n")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    project.run("rollback", "--path", "b.py", "deep/new.py", "../infra", "--apply", cwd="src")

    assert project.git("status", "--porcelain", "-uno") == "M src/app.py"
    assert sorted(os.listdir(project / "src")) == ["a.py", "app.py", "old.py", "util.py"]


def test_only_takes_one_call_from_among_others(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/three = 3/three = 33/' src/app.py && touch src/junk")
    call = project.last_seq()
    agent.edit("src/app.py", "four = 4", "four = 44")
    agent.bash("mv src/app.py src/main.py")
    agent.stop()

    for _ in range(2):
        project.run("rollback", "--only", call, "--apply")

        assert project.read("src/main.py") == app_with(two=22, four=44)
        assert not (project / "src/junk").exists()


def test_only_can_be_repeated_and_takes_turns(project, agent):
    calls = []
    for old in ("two = 2", "four = 4", "six = 6"):
        agent.edit("src/app.py", old, f"{old}0")
        calls.append(project.last_seq())
    agent.stop().prompt().edit("src/app.py", "eight = 8", "eight = 80")
    project.write("src/by_a_job.txt", "outside any call\n")
    agent.stop().prompt().edit("src/app.py", "ten = 10", "ten = 100")
    agent.stop()

    project.run("rollback", "--only", calls[0], "--only", calls[2], "--apply")
    assert project.read("src/app.py") == app_with(four=40, eight=80, ten=100)

    project.run("rollback", "--only", "turn:2", "--apply", "--force")
    assert project.read("src/app.py") == app_with(four=40, ten=100)
    assert not (project / "src/by_a_job.txt").exists()


def test_all_sessions_go_back_to_a_checkpoint_and_a_persons_work_stays(project):
    project.run("checkpoint", "-m", "evening")
    sessions = []
    for old, new in (("two = 2", "two = 22"), ("two = 22", "two = 222")):
        sessions.append(agent := project.agent())
        agent.edit("src/app.py", old, new)
        agent.bash(f"echo '{new}' >> src/new.py")
        agent.stop().end()
        project.append("README.md", "By hand.\n")
    worked = project.snapshot()

    project.run("rollback", "evening", "--all-sessions", "--apply")

    assert project.git("status", "--porcelain", "src") == ""
    assert project.read("README.md").count("By hand.") == 2
    for agent in sessions:
        project.debrief(agent).assert_clean()
    project.run("rollback", "--undo", "--apply")
    assert project.snapshot() == worked


def test_path_is_relative_to_the_current_folder_even_where_the_file_is_gone(project):
    project.seed({"src/README.md": "inner\n", "src/infra/deploy.yaml": "inner\n"})
    agent = project.agent()
    agent.bash("echo x | tee -a README.md infra/deploy.yaml src/a.py notes.txt")
    agent.bash("rm -r src/README.md src/infra")
    agent.stop()

    project.run("rollback", "--path", "notes.txt", "--apply", cwd="src", status=2)
    for path in ("README.md", "infra/deploy.yaml", "src/a.py"):
        project.run("rollback", "--path", path, "--apply", cwd="src")

    assert project.git("diff", "--name-only").split() == ["README.md", "infra/deploy.yaml"]


def test_unclaimed_keeps_claimed_and_reviewed_work(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/nine = 9/nine = 99/' src/app.py && mkdir out && touch out/x src/kept")
    agent.bash("mv src/util.py src/sums.py && echo 'y = 2' >> src/sums.py")
    agent.edit("src/app.py", "eight = 8", "eight = 88")
    agent.stop()
    project.run("accept", "src/kept")

    project.run("rollback", "--unclaimed", "--apply")

    assert project.read("src/app.py") == app_with(two=22, eight=88)
    assert project.read("src/sums.py") == SEED["src/util.py"]
    assert ((project / "src/kept").exists(), (project / "out").exists()) == (True, False)
    project.debrief().assert_clean()


def test_unclaimed_keeps_the_accepted_lines_of_a_change(project, agent):
    agent.bash("sed -i -e 's/= 2$/= 22/' -e 's/= 11$/= 0/' src/app.py")
    agent.stop()
    project.run("accept", "src/app.py", "--lines", "2-2")

    project.run("rollback", "--unclaimed", "--apply")

    assert project.read("src/app.py") == app_with(two=22)
    project.debrief().assert_clean()


def test_lines_keep_to_those_lines_in_moved_and_new_files_too(project, agent):
    agent.bash("sed -i -e 's/= 2$/= 22/' -e 's/= 3$/= 33/' -e '/^nine/d' src/app.py")
    agent.bash("mv src/app.py src/main.py && seq 4 > src/new.txt")
    agent.stop()

    roll_back_lines(project, "src/main.py", 3, 9)
    assert project.read("src/main.py") == app_with(two=22)
    roll_back_lines(project, "src/new.txt", 2, 3)
    assert project.read("src/new.txt") == "1\n4\n"
    roll_back_lines(project, "src/new.txt", 1, 2)
    assert not (project / "src/new.txt").exists()


def test_force_overwrites_only_the_conflict_and_can_be_undone(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.write("src/new.py", "a = 1\nb = 2\n")
    agent.stop()
    project.write("src/app.py", "top = 0\n" + app_with(two="mine", nine="mine"))
    project.append("src/new.py", "mine = 3\n")
    worked = project.snapshot()

    conflicts = project.json("rollback", "--apply", status=1)["conflicts"]
    assert {c["path"]: c["lines"] for c in conflicts} == {
        "src/app.py": [[3, 3]],
        "src/new.py": [[3, 3]],
    }
    assert project.snapshot() == worked

    project.run("rollback", "--apply", "--force")
    assert project.read("src/app.py") == "top = 0\n" + app_with(nine="mine")
    assert "nothing to roll back" in project.says("rollback", "--apply")

    project.run("rollback", "--undo", "--apply")
    assert project.snapshot() == worked


def test_what_a_person_did_after_interrupting_the_turn_survives_force(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    project.replace("src/app.py", "nine = 9", "nine = mine")

    project.run("rollback", "--apply", "--force")

    assert project.read("src/app.py") == app_with(nine="mine")


def test_rollbacks_are_undone_one_after_another(project, agent):
    trees = []
    agent.bash("echo x >> src/a.py && echo x >> src/old.py && rm -r infra")
    agent.stop()
    for path in ("src/a.py", "infra", "src/old.py"):
        trees.append(project.snapshot())
        project.run("rollback", "--path", path, "--apply")

    for tree in reversed(trees):
        project.run("rollback", "--undo", "--apply")
        assert project.snapshot() == tree
    assert "no rollback to undo" in project.says("rollback", "--undo", "--apply", status=2)


def test_move_that_a_person_made_afterwards_stays(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("mv src/app.py src/main.py")
    agent.stop()
    (project / "src/main.py").rename(project / "src/mine.py")

    project.run("rollback", "--apply")

    assert project.read("src/mine.py") == APP
    assert not (project / "src/app.py").exists()


def test_file_that_was_out_of_sight_meanwhile_is_left_alone(project, agent):
    agent.bash("echo notes.txt >> .gitignore && echo agent > notes.txt")
    agent.stop()
    project.append("notes.txt", "person\n")
    project.run("checkpoint")
    agent.prompt().edit(".gitignore", "notes.txt\n", "")
    agent.stop()

    assert project.json("rollback", "--apply")["left_alone"] == ["notes.txt"]
    assert project.read("notes.txt") == "agent\nperson\n"


def test_ignored_file_in_the_way_survives_force(project, agent):
    agent.bash("rm src/old.py && mkdir src/old.py && echo x >> src/a.py")
    agent.stop()
    project.write("src/old.py/.env", "SECRET=1\n")

    assert "Move what is in the way" in project.says("rollback", "--apply", status=1)
    project.run("rollback", "--apply", "--force", status=1)

    assert project.read("src/old.py/.env") == "SECRET=1\n"
    assert project.read("src/a.py") == SEED["src/a.py"]


def test_change_that_may_be_another_sessions_is_a_conflict(project):
    first, second = project.agent(), project.agent()
    call = first.begin_bash("echo x >> src/a.py")
    first.perform(call)
    second.bash("echo y >> src/old.py")
    first.finish(call)
    call = first.begin_bash("make")
    second.bash("echo z >> src/util.py")
    first.finish(call)
    first.stop()
    second.stop()

    preview = project.json("rollback", "--session", first.session, status=1)

    assert [file["path"] for file in preview["files"]] == ["src/a.py", "src/util.py"]
    assert [conflict["path"] for conflict in preview["conflicts"]] == ["src/util.py"]
    assert preview["other_sessions"] == [second.session]


@pytest.mark.parametrize("then", ["undo", "again"])
def test_crash_before_any_write_loses_nothing(project, agent, monkeypatch, then):
    before = project.snapshot()
    agent.bash("rm -r infra README.md && echo flat > infra && mkdir README.md && ls > README.md/x")
    agent.stop()
    worked, write_entry = project.snapshot(), restore.write_entry

    for survived in range(3):
        budget = iter(range(survived))

        def crashing(location, *arguments, budget=budget, **options):
            if next(budget, None) is None:
                (location.parent / ".nightledger-tmp-half").touch()
                raise OSError(28, "No space left on device")
            write_entry(location, *arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(restore, "write_entry", crashing)
            assert "No space left" in project.says("rollback", "--apply", status=1)
        if then == "again":
            project.run("rollback", "--apply")
            assert project.snapshot() == before
            project.run("rollback", "--undo", "--apply")
        project.run("rollback", "--undo", "--apply")
        assert project.snapshot() == worked


def test_file_that_is_saved_during_the_rollback_stays(project, agent, monkeypatch):
    agent.bash("echo x >> src/a.py && echo x >> src/util.py")
    agent.stop()
    write_entry = restore.write_entry

    def with_a_save(*arguments, **options):
        write_entry(*arguments, **options)
        project.write("src/util.py", "just saved\n")

    monkeypatch.setattr(restore, "write_entry", with_a_save)

    assert "src/util.py" in project.says("rollback", "--apply", status=1)
    assert project.read("src/util.py") == "just saved\n"


def test_bad_choices_are_explained(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()
    for arguments, said in {
        "rollback 9999": "no record 9999",
        "rollback turn:7": "no finished turn 7",
        "rollback nowhere": "checkpoints",
        "rollback --only 0": "no call",
        "rollback --only turn:2": "no turn 2",
        "rollback --only last": "number or turn:N",
        "rollback --all-sessions": "needs a point",
        "rollback --lines 2": "needs one file",
        "rollback --path src --lines 2": "is a folder",
        "rollback --path src/app.py --lines 3-2": "as in 7 or 10-12",
        "rollback --path README.md": "Nothing has changed README.md",
        "rollback --path ../elsewhere": "outside the project",
        "rollback --undo --unclaimed": "as a whole",
        "rollback --session zz": "No session",
        "checkpoint -m 12": "read as a number",
    }.items():
        assert said in project.says(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("agents", "present", "original", "merged"),
    [
        (b"a\n", b"a\nmine\n", b"a", b"a\nmine\n"),
        (b"x\na\nb\n", b"mine\na\nb\n", b"x\na", b"mine\na"),
        (b"A\nb", b"A\nb\nmine", b"a\nb", b"a\nb\nmine"),
        (b"A\r\nb\r\n", b"A\r\nmine\r\n", b"a\r\nb\r\n", b"a\r\nmine\r\n"),
    ],
)
def test_merge_keeps_each_sides_line_ends(agents, present, original, merged):
    result = merge(split(agents), split(present), split(original))

    assert (b"".join(result.lines), result.conflicts) == (merged, [])
