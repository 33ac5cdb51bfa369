"""Rollback loses nothing."""

import os
import subprocess

import pytest

from tests.harness import tools
from tests.harness.project import APP, SEED
from tests.harness.waiting import wait_until


def work(agent):
    """Every kind of change, claimed and not."""
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.write("src/deep/er/new.py", "x = 1\n")
    agent.bash("rm src/old.py && mv src/a.py src/b.py && rm -r infra")
    agent.bash("echo 'y = 2' >> src/util.py && chmod +x src/util.py")
    agent.stop()


def git_state(project):
    asked = ("symbolic-ref HEAD", "for-each-ref", "stash list", "reflog", "count-objects")
    return [project.sh(f"git {q}") for q in asked], (project / ".git/index").read_bytes()


def test_changed_created_deleted_and_renamed(project):
    (project / "src/empty").mkdir()
    before = project.snapshot()
    agent = project.agent()
    agent.write("src/empty/new.py", "z = 3\n")
    work(agent)

    project.run("rollback", "--apply")

    assert project.snapshot() == before
    report = project.debrief(agent)
    report.assert_clean()
    assert report["changes"] == []


def test_untracked_and_ignored_files_from_before(project):
    for path in ("notes.txt", "src/draft.py", "build/out.bin", ".env"):
        project.write(path, f"{path} is mine\n")
    before = project.snapshot()
    work(project.agent())

    project.run("rollback", "--apply")

    assert project.snapshot() == before


def test_tracked_file_that_is_also_ignored(project):
    project.write("build/keep.txt", "tracked\n")
    project.git("add", "-f", "build/keep.txt")
    project.commit()
    agent = project.agent()
    agent.bash("echo changed > build/keep.txt")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.read("build/keep.txt") == "tracked\n"


def test_head_branches_index_and_stash_stay(project):
    project.append("README.md", "Stashed.\n")
    project.git("stash")
    before = project.snapshot()
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git switch -qc work && git commit -qam Work")
    agent.write("src/staged.py", "x = 1\n")
    agent.bash("git add src/staged.py")
    agent.stop()
    state = git_state(project)

    project.run("rollback", "--apply")

    assert git_state(project) == state
    assert project.snapshot() == before


def test_later_work_of_a_person_in_other_files(project, agent):
    work(agent)
    project.append("README.md", "By hand.\n")
    project.write("src/deep/mine.py", "mine = 1\n")

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP
    assert project.read("README.md") == "# Sample\nBy hand.\n"
    assert os.listdir(project / "src/deep") == ["mine.py"]


@pytest.mark.parametrize("agent_goes_on", [False, True])
def test_person_changed_other_lines(project, agent, agent_goes_on):
    agent.edit("src/app.py", "two = 2\n", "two = 22\nextra = 0\n")
    agent.stop()
    project.replace("src/app.py", "seven = 7", "seven = 77")
    if agent_goes_on:
        agent.prompt().bash("sed -i 's/twelve = 12/twelve = 0/' src/app.py")
        agent.stop()

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP.replace("seven = 7", "seven = 77")


@pytest.mark.parametrize(
    ("path", "old"), [("src/app.py", "two = 22"), ("src/deep/er/new.py", "x = 1")]
)
def test_person_changed_the_same_lines(project, agent, path, old):
    work(agent)
    project.replace(path, old, "mine = 1")
    before = project.snapshot()

    assert path in project.says("rollback", "--apply", status=1)
    assert project.snapshot() == before


def test_undo_brings_back_every_byte_and_mode(project, agent):
    original = project.snapshot()
    agent.bash("printf '\\0\\377' > src/blob.bin; chmod 600 src/blob.bin; ln -s app.py src/link")
    work(agent)
    worked, findings = project.snapshot(), project.debrief(agent)
    project.run("rollback", "--apply")
    assert project.snapshot() == original

    project.run("rollback", "--undo", "--apply")

    assert project.snapshot() == worked
    # Going there and back must not launder what was unclaimed.
    report = project.debrief(agent)
    assert (report.flagged, report.lines()) == (findings.flagged, findings.lines())


@pytest.mark.parametrize(
    "line_ends", ["git config core.autocrlf true", "echo '* text=auto' > .gitattributes"]
)
def test_exact_bytes_come_back(project, line_ends):
    project.sh(line_ends)
    project.write("src/image.bin", bytes(range(256)))
    project.write("src/run.sh", "#!/bin/sh\n", 0o755)
    project.write("src/private.txt", "mine\n", 0o600)
    project.write("src/café 数据.py", "名 = 1")
    project.write("src/dos.txt", "a\r\nb\r\n")
    project.write("src/mixed.txt", "a\r\nb\nc\r")
    project.write(os.fsdecode(b"src/latin-\xe9\n.txt"), "odd name\n")
    project.sh("ln -s app.py src/link && ln -s nowhere src/dangling")
    project.commit()
    before = project.snapshot()
    agent = project.agent()
    agent.bash("cd src && rm run.sh private.txt dangling latin-* && ln -sf util.py link")
    agent.bash('for f in *.bin *.txt caf*; do echo changed >> "$f"; done')
    agent.stop()

    project.run("rollback", "--apply")

    assert project.snapshot() == before


@pytest.mark.parametrize("lacking", ["identity", "commit", "git"])
def test_bare_circumstances(make_project, home, lacking):
    project = make_project().seed(git=lacking == "identity")
    if lacking == "commit":
        project.git("init", "-q")
    (home.path / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    project.init(commit=False)
    before = project.snapshot()
    work(project.agent())
    assert project.debrief().lines() == {"src/util.py": [3]}

    project.run("rollback", "--apply")

    assert project.snapshot() == before
    assert (project / ".git").exists() == (lacking != "git")


def test_other_files_keep_their_time(project):
    others = [project / path for path in ("README.md", "src/util.py", "tests/test_util.py")]
    for file in others:
        os.utime(file, (1_000_000_000, 1_000_000_000))
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP
    assert {file.stat().st_mtime for file in others} == {1_000_000_000}


def test_preview_writes_nothing(project, agent):
    work(agent)
    before = project.snapshot()

    preview = project.says("rollback")

    assert project.snapshot() == before
    for path in ("src/app.py", "src/deep/er/new.py", "src/old.py", "infra/deploy.yaml"):
        assert path in preview


def test_clean_and_hard_reset_over_uncommitted_work(project):
    project.append("src/app.py", "mine = 13\n")
    project.write("notes/plan.txt", "Untracked.\n")
    agent = project.agent()
    agent.bash("git clean -fdx && git reset --hard")
    agent.stop()
    assert project.verify()["chain"]["state"] == "intact"

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP + "mine = 13\n"
    assert project.read("notes/plan.txt") == "Untracked.\n"


def test_subfolder_of_a_larger_repository(make_project):
    project = make_project("mono/app").seed(git=False)
    outer = make_project("mono").seed({"other/lib.py": "x = 1\n"})
    project.init()
    before = project.snapshot()
    agent = project.agent()
    agent.bash("echo 'y = 2' >> ../other/lib.py")
    work(agent)
    assert project.debrief().lines() == {"src/util.py": [3]}

    project.run("rollback", "--apply")

    assert project.snapshot() == before
    assert outer.read("other/lib.py") == "x = 1\ny = 2\n"


def test_linked_worktree(project, make_project):
    linked = make_project("linked")
    project.git("worktree", "add", "-q", str(linked.root))
    linked.init(commit=False)
    before = linked.snapshot()
    neighbour = project.agent()
    neighbour.edit("src/app.py", "nine = 9", "nine = 99")
    work(linked.agent())
    neighbour.stop()
    main_tree = project.snapshot()

    linked.run("rollback", "--apply")

    assert linked.snapshot() == before
    assert project.snapshot() == main_tree
    assert project.debrief().origins == {"src/app.py": "edit"}


def test_killed_halfway(project):
    paths = [f"src/many/{n:03}.txt" for n in range(600)]
    project.seed({path: f"{path}\n" for path in paths})
    agent = project.agent()
    agent.bash("sed -i s/^/changed/ src/many/*")
    agent.stop()
    worked = project.snapshot()

    def begun():
        return any(project.read(path) == f"{path}\n" for path in (paths[0], paths[-1]))

    argv = [project.program, "rollback", "--apply"]
    with subprocess.Popen(argv, cwd=project.root, env=project.env) as rollback:
        try:
            wait_until(lambda: begun() or rollback.poll() is not None, "the first write")
        finally:
            rollback.kill()
            project.kill_recorders()
    assert begun()

    project.run("rollback", "--undo", "--apply")

    assert project.snapshot() == worked
    assert project.verify()["chain"]["state"] == "intact"


def test_folder_cannot_be_written(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.edit("tests/test_util.py", "add(1, 2)", "add(2, 1)")
    agent.stop()
    worked = project.snapshot()
    project.run("stop")

    # A read-only mount, since permissions do not stop root. Only this one process sees it.
    script = 'mount --bind -o ro tests tests && NIGHTLEDGER_RESIDENT=0 "$0" rollback --apply'
    failed = project.execute(
        *tools.unshare("--mount"), "sh", "-c", script, project.program, status=1
    )
    assert "tests/test_util.py" in failed.stdout + failed.stderr
    assert "Traceback" not in failed.stderr

    # A rollback that saw the trouble before it wrote has nothing to undo.
    if project.snapshot() != worked:
        project.run("rollback", "--undo", "--apply")
    assert project.snapshot() == worked


def test_work_of_another_session(project):
    first, second = project.agent(), project.agent()
    first.edit("src/app.py", "two = 2", "two = 22")
    second.bash("echo 'y = 2' >> src/util.py")
    first.write("src/new.py", "x = 1\n")
    first.stop()
    second.stop()

    project.run("rollback", "--session", first.session, "--apply")

    assert project.git("status", "--porcelain") == "M src/util.py"
    assert project.read("src/util.py") == SEED["src/util.py"] + "y = 2\n"


def test_folder_ignored_and_then_filled(project, agent):
    agent.bash("echo data/ >> .gitignore")
    agent.bash("mkdir data && echo agent > data/first.csv")
    agent.stop()
    project.write("data/second.csv", "person\n")

    project.run("rollback", "--apply")

    assert project.read(".gitignore") == SEED[".gitignore"]
    assert [project.read(f"data/{n}.csv") for n in ("first", "second")] == ["agent\n", "person\n"]


def test_files_that_the_agent_unignored_are_not_deleted(project):
    project.write("build/precious.bin", "mine\n")
    before = project.snapshot()
    agent = project.agent()
    agent.edit(".gitignore", "build/\n", "")
    agent.bash("git status")
    agent.stop()
    assert project.debrief().lines() == {}

    project.run("rollback", "--apply")

    assert project.snapshot() == before


def test_ignored_file_that_the_agent_added_by_force_is_not_deleted(project):
    project.write("build/precious.bin", "mine\n")
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git add -f build/precious.bin")
    agent.stop()

    project.run("rollback", "--apply")

    assert (project.read("src/app.py"), project.read("build/precious.bin")) == (APP, "mine\n")


def test_files_and_folders_that_swapped_kinds(project, agent):
    before = project.snapshot()
    agent.bash("rm -r infra README.md && echo flat > infra && mkdir README.md && ls > README.md/x")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.snapshot() == before


def test_nothing_is_written_through_a_symlink(project, agent, make_project):
    outside = make_project("outside").seed({"deploy.yaml": "a\n", "app.py": "b\n"}, git=False)
    before, before_outside = project.snapshot(), outside.snapshot()
    agent.bash("rm -r infra && ln -s ../outside infra && ln -sf ../../outside/app.py src/app.py")
    agent.stop()

    project.run("rollback", "--apply")

    assert outside.snapshot() == before_outside
    assert project.snapshot() == before


def test_what_is_not_covered_is_left_alone(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git init -q src/inner && echo kept > src/inner/file && truncate -s 2G src/huge")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP
    assert project.read("src/inner/file") == "kept\n"
    assert (project / "src/huge").stat().st_size == 2 * 1024**3
    [finding] = project.debrief().found("unclaimed-change", "src/huge")
    assert "rollback" not in finding["advice"] and "backup" in finding["advice"]


def test_pulled_commit_stays_and_the_edit_goes(project, make_project):
    colleague = make_project("colleague")
    colleague.git("clone", "-q", str(project.root), ".")
    colleague.git("rm", "-rq", "infra")
    colleague.seed({"docs/guide.md": "# Guide\n", "src/app.py": APP + "theirs = 13\n"})
    agent = project.agent()
    agent.bash("git pull -q ../colleague main")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.git("status", "--porcelain") == ""
    assert not (project / "infra").exists()


def test_what_was_moved_in_or_popped_stays_on_disk(project):
    project.append("README.md", "Stashed.\n")
    project.git("stash")
    project.write("build/results.csv", "ignored\n")
    project.write("../notes.txt", "outside\n")
    agent = project.agent(NIGHTLEDGER_RESIDENT="0")
    project.run("stop")
    agent.bash("mv build/results.csv ../notes.txt src/ && git stash pop && seq 3 > src/own.txt")
    agent.stop()

    project.run("rollback", "--apply")

    assert project.read("build/results.csv") + project.read("../notes.txt") == "ignored\noutside\n"
    assert project.git("status", "--porcelain") == "M README.md"


def test_file_that_a_person_writes_while_a_job_is_left_running_stays(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("nohup sh -c 'until [ -e ../done ]; do sleep 0.1; done' > /dev/null 2>&1 &")
    agent.stop()
    project.write("src/mine.py", "mine = 1\n")

    try:
        said = project.says("rollback", "--apply")
    finally:
        project.write("../done", "")

    assert (project.read("src/mine.py"), project.read("src/app.py")) == ("mine = 1\n", APP)
    assert "src/mine.py" in said


def test_running_turn_needs_force(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")

    assert "--force" in project.says("rollback", "--apply", status=1)
    assert "two = 22" in project.read("src/app.py")

    project.run("rollback", "--apply", "--force")
    assert project.read("src/app.py") == APP
    agent.stop()
    project.debrief().assert_clean()


def test_agent_that_crashed_in_mid_turn_needs_no_force(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.quit()

    project.run("rollback", "--apply")

    assert project.read("src/app.py") == APP


def test_second_rollback_does_not_reach_further_back(project, agent):
    agent.write("src/earlier.py", "x = 1\n")
    agent.stop().end()
    before = project.snapshot()
    work(project.agent())

    project.run("rollback", "--apply")
    project.run("rollback", "--apply", status=None)

    assert project.snapshot() == before


def test_undo_does_not_overwrite_later_work(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()
    project.run("rollback", "--apply")
    project.replace("src/app.py", "two = 2", "mine = 1")

    assert "src/app.py" in project.says("rollback", "--undo", "--apply", status=1)
    assert project.read("src/app.py") == APP.replace("two = 2", "mine = 1")


def test_garbage_collection_by_the_user_loses_nothing(project):
    project.write("notes.txt", "Never committed.\n")
    agent = project.agent()
    agent.bash("rm notes.txt")
    agent.stop()
    project.git("gc", "-q", "--prune=now")

    project.run("rollback", "--apply")

    assert project.read("notes.txt") == "Never committed.\n"
