"""Every difference from the merge base gets its true origin, however it travelled."""

import contextlib
import json

import pytest

from tests.gate.branches import BRANCH, RECEIPT, UNDECLARED, gate, hand_in, move_base, on_branch
from tests.harness.in_process import InProcessProject, in_process
from tests.harness.project import APP, SEED
from tests.harness.report import DECLARED, OUT_OF_SCOPE, UNCLAIMED, Report

pytestmark = pytest.mark.slow

UPSTREAM = "sed -i -e '1i zero = 0' -e 's/= 12/= 120/' src/app.py"


def origins(project):
    """For each path in a new receipt, its origins with the lines that each wrote."""
    project.run("receipt", "-o", "../receipt.jsonl")
    found = {}
    files = map(json.loads, project.read("../receipt.jsonl").splitlines()[1:])
    # A path has its entry for the worktree first, and may have another for the last commit.
    for file in {file["path"]: file for file in reversed(list(files))}.values():
        for part in file["parts"]:
            name = "accepted" if part.get("accepted") else part["origin"]
            lines = found.setdefault(file["path"], {}).setdefault(name, [])
            lines += [n for first, last in part.get("lines", ()) for n in range(first, last + 1)]
    return found


def mixed_work(project):
    agent = project.agent()
    agent.edit("src/app.py", "three = 3", "three = 33")
    agent.bash("sed -i 's/six = 6/six = 66/' src/app.py")
    agent.write("src/new.py", "new = 1\n")
    agent.bash("rm src/old.py")
    agent.bash("git add -A && git commit -qm Mixed")
    agent.stop().end()


def mixed(shift=0):
    return {
        "src/app.py": {"edit": [3 + shift], "shell": [6 + shift]},
        "src/new.py": {"edit": [1]},
        "src/old.py": {"edit": []},
    }


def test_a_later_session_and_a_person_add_to_a_file(project):
    mixed_work(project)
    project.replace("src/app.py", "ten = 10", "ten = 100")
    project.agent().edit("src/app.py", "one = 1", "one = 11")
    assert len(project.ledger_files()) == 2
    assert origins(project)["src/app.py"] == {"edit": [1, 3], "shell": [6], "idle": [10]}


@pytest.mark.parametrize("who", ["agent", "person"])
@pytest.mark.parametrize(
    "commands",
    [
        ["git switch -q main", f"git switch -q {BRANCH}", "git rebase -q main"],
        ["git merge -q --no-edit main"],
        ["git switch -qc again main", f"git cherry-pick {BRANCH}"],
        ["git reset -q HEAD~", "git stash -qu", "git merge -q main", "git stash pop -q"],
    ],
    ids=["rebase", "merge", "cherry-pick", "stash"],
)
def test_origins_survive_git(project, who, commands):
    mixed_work(project)
    move_base(project, UPSTREAM)
    agent = project.agent() if who == "agent" else None
    for command in commands:
        agent.bash(command) if agent else (project.sh(command), project.run("sessions"))
    assert origins(project) == mixed(shift=1)


def test_work_from_a_worktree_that_is_gone_keeps_its_origins(project, tmp_path, home):
    first = project.agent()
    first.edit("src/app.py", "one = 1", "one = 11")
    first.stop().end()
    project.commit()
    project.git("worktree", "add", "-qb", "side", "../side")
    with contextlib.closing(InProcessProject(tmp_path / "side", home)) as side:
        mixed_work(side.init("--goal", "", commit=False))
    project.git("worktree", "remove", "--force", "../side")
    project.git("merge", "-q", "side")
    assert origins(project)["src/app.py"] == {"edit": [1, 3], "shell": [6]}


def test_work_from_before_the_ledger_is_not_vouched_for(tmp_path, home):
    with contextlib.closing(InProcessProject(tmp_path / "project", home)) as project:
        project.seed().git("switch", "-qc", BRANCH)
        project.replace("src/app.py", "two = 2", "two = 0")
        project.write("notes.txt", "private\n")
        agent = project.init().agent()
        project.git("branch", "-f", "main")
        agent.edit("src/app.py", "nine = 9", "nine = 99")
        agent.bash("git stash -q")
        agent.bash("git stash pop -q")
        assert origins(project) == {"src/app.py": {"unseen": [2], "edit": [9]}}
        agent.stop()
        project.run("accept", "src/app.py")
        assert origins(project) == {"src/app.py": {"accepted": [2, 9]}}


@pytest.mark.parametrize("who", ["agent", "person"])
def test_commits_from_elsewhere_are_not_vouched_for(project, who):
    project.git("worktree", "add", "-qb", "other", "../other")
    project.sh("cd ../other && echo 'x = 1' >> src/a.py && git commit -qam Elsewhere")
    (project.agent().bash if who == "agent" else project.sh)("git merge -q other")
    assert origins(project) == {"src/a.py": {"vcs": [3]}}


def test_what_is_committed_without_ever_being_on_disk(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    blob = "$(sed 's/nine = 9/nine = 0/' src/app.py | git hash-object -w --stdin)"
    agent.bash(f"git update-index --cacheinfo 100644,{blob},src/app.py && git commit -qm Hidden")
    project.run("receipt", "--commit")
    assert gate(project, status=1).lines(UNDECLARED) == {"src/app.py": [9]}


def test_lines_that_the_shell_removes_or_moves(project):
    agent = project.agent()
    agent.bash("sed -i /four/d src/app.py")
    agent.edit("src/app.py", "ten = 10", "ten = 100")
    for name in ("cut", "moved"):
        agent.write(f"src/{name}.py", "check()\nact()\nlog()\n")
    agent.bash("sed -i /check/d src/cut.py")
    agent.bash("sed -i -e /check/d -e '$a check()' src/moved.py")
    hand_in(project)
    lines = gate(project, status=1).lines(UNDECLARED)
    assert lines == {"src/app.py": [4], "src/cut.py": [], "src/moved.py": [3]}


def test_unclaimed_work_that_is_gone_leaves_no_trace(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/six = 6/six = 0/' src/app.py && touch src/new.py")
    agent.edit("src/app.py", "six = 0", "six = 66")
    agent.write("src/new.py", "new = 1\n")
    agent.bash("sed -i 's/two = 22/two = 0/' src/app.py")
    agent.edit("src/app.py", "ten = 10", "ten = 100")
    agent.stop()
    project.run("rollback", "--unclaimed", "--path", "src/app.py", "--apply")
    assert origins(project) == {"src/app.py": {"edit": [2, 6, 10]}, "src/new.py": {"edit": [1]}}


def test_a_reformat_keeps_origins(project):
    agent = project.agent()
    agent.write("src/new.py", "a=1\nb=2\n")
    agent.bash("echo 'c=3' >> src/new.py")
    agent.bash("ruff format -q src/new.py")
    assert origins(project) == {"src/new.py": {"edit": [1, 2], "shell": [3]}}


def test_a_resumed_session_formats_what_it_had_edited(project):
    project.write("src/a.py", "a=1\n\nb = 2\n")
    project.commit()
    project.git("branch", "-f", "main")
    agent = project.agent()
    agent.edit("src/a.py", "b = 2", "b = 3")
    agent.stop().send("SessionEnd", reason="other")
    project.agent().stop().end()
    agent.start("resume").prompt().bash("ruff format -q src/a.py")
    assert origins(project) == {"src/a.py": {"generated": [1], "edit": [3]}}


def test_origins_follow_a_file_that_the_base_has_renamed(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("git commit -qam Work")
    move_base(project, "git mv src/app.py src/main.py")
    agent.bash("git rebase -q main")
    assert origins(project) == {"src/main.py": {"edit": [2]}}


def test_moves_modes_links_and_binary_files(project):
    agent = project.agent()
    agent.bash("git mv src/a.py src/b.py")
    agent.bash("sed -i /four/d src/app.py")
    agent.bash("git mv src/app.py src/main.py")
    agent.bash("git mv src/old.py src/older.py")
    agent.bash("find src -name older.py -delete")
    agent.bash(r"chmod +x src/util.py; printf 'a\0b' > src/x.bin; ln -s b.py src/link")
    agent.bash("git mv infra/deploy.yaml src/deploy.yaml")
    agent.write("src/empty.py", "")
    hand_in(project)
    refused = ("src/main.py", "src/old.py", "src/util.py", "src/x.bin", "src/link")
    gate(project, status=1).assert_flags(
        (OUT_OF_SCOPE, "infra/deploy.yaml"), *((UNDECLARED, path) for path in refused)
    )


def test_going_back_to_merged_work_is_a_change_of_its_own(project):
    for old, new in (("two = 2\n", "two = 2\nbug = 1\n"), ("bug = 1\n", "")):
        agent = project.agent()
        agent.edit("src/app.py", old, new)
        agent.write(f"src/{len(new)}.py", "x = 1\n")
        agent.stop().end()
        project.commit()
    project.git("branch", "-f", "main")
    (project / "src/0.py").unlink()
    project.agent().bash("git checkout -q HEAD~ -- src/app.py")
    assert origins(project) == {"src/app.py": {"shell": [3]}, "src/0.py": {"idle": []}}


def test_reviews_bind_to_content(project):
    agent = project.agent()
    agent.bash("echo 'a = 1' > src/declared.py; echo 'b = 1' > out.py; echo 'c = 1' > src/again.py")
    project.run("declare", "src/declared.py", "--why", f"Copied from {project.home.path}/notes")
    project.run("accept", "out.py", "src/again.py")
    agent.stop()
    project.append("README.md", "By a person.\n")
    hand_in(project)
    report = gate(project)
    report.assert_flags((DECLARED, "src/declared.py"), (UNCLAIMED, "README.md"))
    assert "Copied from ~/notes" in report.message(DECLARED)
    assert gate(project, "--strict", status=1)["passed"] is False

    agent.prompt().bash("echo 'c = 2' >> src/again.py")
    hand_in(project)
    assert gate(project, status=1).lines(UNDECLARED) == {"src/again.py": [2]}


def test_a_review_of_one_call_to_one_file_covers_no_more(project):
    agent = project.agent()
    agent.bash("echo 'a = 1' | tee src/x.py src/y.py")
    seq = project.last_seq()
    agent.bash("echo 'b = 1' >> src/x.py")
    project.run("accept", "src/x.py", "--seq", str(seq))
    assert origins(project) == {
        "src/x.py": {"accepted": [1], "shell": [2]},
        "src/y.py": {"shell": [1]},
    }


def test_a_version_that_the_agent_commits_in_a_side_worktree_is_not_claimed(project):
    agent = project.agent()
    agent.bash("git worktree add -qb side ../side")
    agent.bash("(cd ../side && echo 'x = 1' >> src/a.py && git commit -qam Side)")
    agent.bash("git merge -q side")
    assert UNDECLARED in Report(project.json("attest", status=1)).codes


@pytest.mark.parametrize("attributes", ["* text=auto", "*.py filter=upper"])
def test_the_clean_filter_applies(tmp_path, home, attributes):
    filters = '[filter "upper"]\nclean = tr a-z A-Z\nsmudge = tr A-Z a-z\n'
    with (home.path / ".gitconfig").open("a") as config:
        config.write(filters)
    files = {".gitattributes": attributes, "src/app.py": APP.replace("\n", "\r\n")}
    with on_branch(tmp_path / "project", home, files) as project:
        project.agent().edit("src/app.py", "two = 2", "two = 22")
        project.run("receipt")
        project.commit()
        gate(project).assert_clean()


def test_line_ends_that_git_has_already_are_no_change(tmp_path, home):
    with on_branch(tmp_path / "project", home, {"old.txt": "a\r\n"}) as project:
        project.write(".git/info/attributes", "* text=auto\n")
        project.sh("touch -d 2020-01-01 old.txt")
        assert project.json("attest")["changed"] == 0


def test_files_that_are_not_stored(tmp_path, home):
    files = SEED | {"src/.env.test": "A=1\n", "src/big.txt": "x\n" * 2000}
    settings = "retention: {max_file_mb: 0.002}\n"
    with on_branch(tmp_path / "project", home, files, settings) as project:
        agent = project.agent()
        agent.edit("src/.env.test", "A=1", "A=2")
        agent.bash("echo y >> src/big.txt")
        agent.edit("src/big.txt", "y", "z")
        assert origins(project) == {
            "src/.env.test": {"edit": []},
            "src/big.txt": {"shell": [], "edit": []},
        }


def test_the_store_attests_uncommitted_work(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    Report(project.json("attest", "--strict")).assert_clean()
    project.run("receipt")
    project.run("attest", "--ledger", RECEIPT)
    agent.bash("echo 'x = 1' >> src/app.py")
    project.run("attest", "--ledger", RECEIPT, status=1)
    report = Report(project.json("attest", status=1))
    assert (report["evidence"], report.lines(UNDECLARED)) == ("store", {"src/app.py": [13]})


def test_a_receipt_is_safe_to_publish(project):
    agent = project.new_agent().start().prompt("Tell nobody about the merger")
    agent.write("src/new.py", "password_hint = 'swordfish'\n")
    agent.bash(f"echo swordfish > src/b.txt; ls {project.home.path}")
    hand_in(project)
    text = project.read(RECEIPT)
    assert agent.session in text
    assert not [word for word in ("merger", "swordfish", str(project.root.parent)) if word in text]


def test_a_receipt_needs_a_sound_ledger_a_branch_and_a_change(tmp_path, home):
    with in_process(tmp_path / "project", home) as project:
        project.commit()
        assert "Nothing here differs from main" in project.says("receipt", status=2)
        project.git("switch", "-q", "--detach")
        assert "No branch" in project.says("receipt", status=2)
        ledger = project.ledger_files()[0]
        ledger.write_bytes(ledger.read_bytes().replace(b'"setup"', b'"other"'))
        assert "damaged" in project.says("receipt", status=1)
