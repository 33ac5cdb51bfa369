"""A rollback spares content that may exist nowhere else, and nothing more."""

import os
import time
from pathlib import Path

import pytest

from nightledger.ledger.sources import Sources
from nightledger.recorder import bystanders
from tests.harness.project import APP, SEED

pytestmark = pytest.mark.slow

MINE = "only copy\n"
PYTHON = "python3 -I -S -c"


def own(project, path, text=MINE):
    """A file that the person has had for a while."""
    project.write(path, text)
    os.utime(project / path, (time.time() - 60,) * 2)


def worked(project, *commands):
    agent = project.agent()
    for command in commands:
        agent.bash(command)
    agent.edit("src/app.py", "two = 2", "two = 22")
    return agent.stop()


def kept(project, *options):
    done = project.json("rollback", "--apply", *options)
    assert project.read("src/app.py") == APP
    return {file["path"]: file["reason"] for file in done["kept"]}


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("build/a b.csv", "mv build/*.csv src/new"),
        ("build/deep/data", "mv build src/new && echo agent > src/other"),
        (".env", "mv .env src/new"),
        ("../data", "cd src && mv ../../data new"),
        ("build/data", f"{PYTHON} \"import os; os.rename('bui' 'ld/da' 'ta', 'src/app.txt')\""),
        ("../data", "mv ../data src/old.py"),
    ],
)
def test_file_that_was_moved_in_goes_back_and_comes_again_with_undo(project, source, command):
    own(project, source)
    before = project.snapshot()
    worked(project, command)
    after = project.snapshot()

    assert kept(project) == {}
    assert (project.snapshot(), project.read(source)) == (before, MINE)
    assert "nothing to roll back" in project.says("rollback", "--apply")

    project.run("rollback", "--undo", "--apply")
    assert project.snapshot() == after
    assert not (project / source).exists()


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ("build/data", ["gzip -c build/data > src/new && rm build/data"]),
        ("build/data", ["tr a-z A-Z < build/data > src/new", "rm -r build"]),
        ("build/data", ["cp build/data src/new", "echo something longer than it > build/data"]),
        ("build/data", ["d=bui; cat ${d}l?/da* $(true) > src/new", "git clean -qfdX build"]),
        ("build/data", ["cat $(find . -name data) | rev > src/new; find . -name data -delete"]),
        ("../data", ["mv ../data src/new && sed -i s/only/edited/ src/new"]),
        (
            "../data",
            ["gzip -c ../data > ../packed && rm ../data", "zcat ../packed > src/new; rm ../packed"],
        ),
        ("../data", ["echo 'rev ../data > src/new; rm ../data' > go.sh", "sh go.sh"]),
        ("../in/data", ["mv $(echo ../ni | rev | cut -c1-2 | sed s,^,../,)/data src/new"]),
        ("../data", ["mv ../data src/new && echo agent > ../data"]),
        ("../data", ["cat ../data", f"printf '{MINE}' > src/new", "rm ../data"]),
    ],
)
def test_content_whose_source_is_gone_stays_until_forced(project, source, commands):
    own(project, source)
    worked(project, *commands)
    content = (project / "src/new").read_bytes()

    assert [*kept(project)] == ["src/new"]
    assert (project / "src/new").read_bytes() == content

    project.run("rollback", "--apply", "--force")
    assert not (project / "src/new").exists()


@pytest.mark.parametrize(
    ("commands", "options"),
    [
        (["cat notes.txt >> src/new", "rm notes.txt"], ["--unclaimed"]),
        (["gzip -c notes.txt > src/new && rm notes.txt"], ["--path", "src"]),
    ],
)
def test_copy_stays_where_the_deletion_of_its_source_stays(project, commands, options):
    own(project, "notes.txt")
    worked(project, *commands)

    done = project.json("rollback", "--apply", *options)
    assert [file["path"] for file in done["kept"]] == ["src/new"]

    assert kept(project) == {}
    assert (project.read("notes.txt"), (project / "src/new").exists()) == (MINE, False)


def test_oversized_file_that_was_compressed_stays(project):
    project.sh("truncate -s 21M src/big")
    worked(project, "find . -size +20M | xargs gzip -1")

    assert kept(project) == {"src/big.gz": "source-gone"}


def test_the_agents_own_content_goes(project):
    for name in "abcdef":
        own(project, f"build/{name}/data", f"{name} {MINE}")
    own(project, "../build.log")
    project.seed(
        {"make.sh": "rm -r build/f; mkdir build/f; seq 9 > build/f/data; seq 5 > src/made"}
    )
    worked(
        project,
        "cp -p build/a/data src/1",
        "tar -cf ../all.tar -C build/a data",
        "tar -xf ../all.tar -C src",
        "cp build/a/data src/2; touch build/a/data",
        "rm -rf build/b && seq 3 | rev > src/3",
        "echo agent > src/4; rm build/c/data",
        "rm -r build/d",
        "echo 'see build/e/data' > src/5",
        "rm build/e/data",
        "sleep 0.03; seq 6 > ../scratch",
        "sleep 0.03",
        "mv ../scratch src/6",
        "sleep 0.03; seq 7 > build/out",
        "rev build/out > src/7; rm build/out",
        "sh make.sh > ../build.log",
        "sed -i.bak s/Hello/Hi/ src/a.py",
        "gzip src/old.py",
        "git stash -q",
        "git stash pop -q",
    )

    assert kept(project) == {}
    assert project.git("status", "--porcelain", "src") == ""


def test_source_that_a_program_finds_by_itself_counts(project):
    convert = "open('src/{}', 'w').write(open(f).read().upper()); os.remove(f)"
    project.seed(
        {
            ".gitignore": f"{SEED['.gitignore']}*.dat\n",
            "Makefile": "import:\n\tsh import.sh\n",
            "import.sh": "cat ../a/* > src/a; rm ../a/*\n",
            "job.json": '{"from": "../b/data"}',
            "job.py": "import json, os\nf = json.load(open('job.json'))['from']\n"
            + convert.format("b"),
            "find.py": "import os, pathlib\n[f] = (pathlib.Path.cwd().parent / 'inbox').iterdir()\n"
            + convert.format("c"),
        }
    )
    project.sh("mkdir -p build/{1..110}; touch src/{1..110}.dat; ln -s ../../d/data src/link")
    for path in ("../a/data", "../b/data", "../inbox/data", "../d/data"):
        own(project, path)
    own(project, "build/99/deep/data", "far\n")
    own(project, "src/z.dat", "loose\n")
    time.sleep(0.02)
    worked(
        project,
        "make import",
        "python3 -I -S job.py",
        "python3 -I -S find.py",
        "rev src/link > src/d; rm $(readlink -f src/link)",
        "f=$(git grep -l --no-index ^far); rev $f > src/e; rm $f",
        "f=$(git grep -l --no-index ^loose); rev $f > src/f; rm $f",
    )

    assert kept(project) == {f"src/{name}": "source-gone" for name in "abcdef"}


def test_what_the_agent_read_and_wrote_down_again_stays_once_the_original_is_gone(project):
    own(project, "../notes", "Call the printer about the brochure\n")
    own(project, "build/figures", "Lisbon sold 4711 tickets and Porto 8150\n")
    own(project, "build/log", "Traceback: nothing worked\n")
    agent = project.agent()
    agent.bash("base64 ../notes")
    agent.write("src/translated", "Druckerei anrufen\n")
    agent.bash("rm ../notes")
    agent.read("build/figures")
    agent.bash("cat build/log")
    agent.write("src/table", "| lisbon | 4711 |\n| porto | 8150 |\n")
    agent.write("src/fix", "x = 1\n")
    agent.bash("rm -r build")
    agent.stop()

    done = project.json("rollback", "--apply")

    assert [file["path"] for file in done["kept"]] == ["src/table", "src/translated"]
    assert [(it["path"], it["reason"]) for it in done["unsure"]] == [("src/fix", "source-changed")]
    assert not project.places_holding("brochure")


def test_lines_that_were_moved_stay_unless_they_go_back(project):
    project.append("src/a.py", MINE)
    before = project.snapshot()
    agent = project.agent()
    agent.edit("src/a.py", MINE, "")
    agent.stop().prompt().write("src/b.py", f"import a\n{MINE}")
    agent.stop()

    for choice in (["--path", "src/b.py"], ["turn:1"], ["--only", "turn:2"]):
        assert [it["path"] for it in project.json("rollback", *choice)["kept"]] == ["src/b.py"]
    project.run("rollback", "--apply")
    assert project.snapshot() == before

    project.run("rollback", "--undo", "--apply")
    (project / "src/a.py").unlink()
    assert kept(project) == {"src/b.py": "source-gone"}


def test_copy_stays_where_a_kept_file_has_taken_the_place_of_its_source(project):
    for name in "ab":
        own(project, f"src/{name}", f"{name} {MINE}")
    agent = project.agent()
    agent.bash("mv src/a src/moved")
    agent.write("src/typed", f"b {MINE}")
    agent.bash("rm src/b")
    for name in "ab":
        project.write(f"src/{name}", f"Another {name}.\n")
    agent.stop()

    assert [*kept(project)] == ["src/a", "src/b", "src/moved", "src/typed"]


@pytest.mark.parametrize(
    "then", ["true", "git reflog expire --expire=now --all; git gc --prune=now"]
)
def test_content_of_a_branch_that_was_deleted_stays(project, then):
    project.git("switch", "-qc", "draft")
    project.seed({f"src/{name}": f"{name} {MINE}" for name in "abc"})
    project.git("switch", "-q", "main")
    agent = project.agent()
    agent.bash("git checkout draft -- src/a && git reset -q")
    agent.bash("git show draft:src/b | gzip > src/b")
    agent.write("src/c", f"c {MINE}")
    agent.write("src/own", "agent\n")
    agent.stop()
    assert project.json("rollback")["kept"] == []
    agent.prompt().bash(f"git branch -D draft; {then}")
    agent.stop()

    found = kept(project)

    assert found.items() >= {"src/a": "branch", "src/b": "branch"}.items()
    assert ("src/c" in found, (project / "src/own").exists()) == (then == "true", False)


def test_what_a_person_saves_during_a_command_stays_or_is_named(project, monkeypatch):
    project.seed({"tests/conftest.py": "open('src/fixture.txt', 'w')\n"})
    agent = project.agent()

    def during(command, *paths):
        call = agent.begin_bash(command)
        time.sleep(0.02)
        for path in paths:
            project.write(path, f"{path} {MINE}")
        agent.finish(call)

    during("git status", "src/a.py")
    during("echo agent > src/target", "src/old.py", "src/target")
    during("pytest src/util.py", "src/util.py", "src/fixture.txt", "junit.xml")
    project.write("src/.open.py.swp", "")
    during("make", "src/open.py", "src/quick")
    monkeypatch.setattr(bystanders, "_EDGE_NS", 0)
    during("./convert src/named", "src/named", "src/slow")
    during("./generate", *(f"src/many/{n}" for n in range(6)))
    denied = agent.begin_bash("echo agent > src/denied")
    time.sleep(0.02)
    project.write("src/denied", MINE)
    agent.end_batch(denied)
    agent.stop()
    assert "src/quick: changed while `make` ran" in project.says("rollback")

    done = project.json("rollback", "--apply")

    assert {it["path"]: it["reason"] for it in done["kept"]} == {
        "src/a.py": "no-call",
        "src/old.py": "no-call",
        "src/util.py": "during-call",
        "src/open.py": "in-editor",
        "src/slow": "during-call",
        "src/denied": "unfinished-call",
    }
    unsure = {it["path"] for it in done["unsure"]}
    assert unsure == {it["path"] for it in done["files"]} - {"src/target"}
    assert len(unsure) == 10


@pytest.mark.parametrize("commands", [["git stash pop"], ["git stash apply", "git stash drop"]])
def test_persons_stash_stays_and_the_edits_on_top_go(project, commands):
    project.write("src/draft.py", MINE)
    project.append("src/util.py", MINE)
    project.git("stash", "-u", "--", "src")
    worked(project, *commands, "sed -i '1i agent' src/util.py src/draft.py")

    assert kept(project) == {"src/draft.py": "stash", "src/util.py": "stash"}
    assert project.read("src/draft.py") == MINE
    assert project.read("src/util.py") == SEED["src/util.py"] + MINE


def test_work_that_an_earlier_session_stashed_stays(project):
    project.append("src/util.py", MINE)
    earlier = project.agent()
    earlier.bash("git stash")
    earlier.stop().end()
    worked(project, "git stash pop")

    assert kept(project) == {"src/util.py": "stash"}


def test_reset_over_a_persons_work_is_undone_though_ignored_files_went_too(project):
    own(project, "build/data")
    project.append("src/util.py", MINE)
    worked(project, "git clean -qfdX build && git reset -q --hard")

    assert kept(project) == {}
    assert project.read("src/util.py").endswith(MINE)


@pytest.mark.parametrize("moment", ["between calls", "while it reads", "after a crash"])
def test_what_a_person_may_have_written_stays(project, moment):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.write("src/new.py", "agent = 1\n")
    call = {"while it reads": "sleep 0", "after a crash": "make"}.get(moment)
    call = call and agent.begin_bash(call)
    project.write("src/mine.py", MINE)
    project.append("src/new.py", MINE)
    if moment == "after a crash":
        agent.quit()
    else:
        agent.complete(call or agent.begin_bash("true"))
        agent.stop()

    assert [*kept(project)] == ["src/mine.py", "src/new.py"]
    assert (project.read("src/mine.py"), project.read("src/new.py")) == (MINE, f"agent = 1\n{MINE}")


def test_preview_leads_with_what_is_deleted_and_what_is_left(project):
    own(project, "build/data")
    worked(project, "rev build/data > src/new; rm build/data", "touch src/junk")

    lines = [line.strip() for line in project.says("rollback").splitlines() if line.strip()]

    assert lines[:3] == ["Would delete", "src/junk", "Kept, as it may be the only copy"]
    assert "src/new" in lines[3] and "build/data" in lines[3]
    assert "--force" in lines[-1]


def test_pull_between_the_agents_commit_stash_and_edits_stays(project, make_project):
    project.commit()
    theirs = APP.replace("nine = 9", "nine = 90")
    colleague = make_project("colleague")
    colleague.git("clone", "-q", str(project.root), ".")
    colleague.seed({"src/app.py": theirs, "image.bin": b"\0\1"})
    worked(
        project,
        "sed -i s/one/first/ src/app.py && git commit -qam Work",
        "sed -i s/four/fourth/ src/app.py",
        "git stash",
        "git pull -q --rebase ../colleague main",
        "git stash pop",
    )

    project.run("rollback", "--apply")

    assert (project.read("src/app.py"), project.read("image.bin")) == (theirs, "\0\1")


def test_commits_that_a_reset_threw_away_come_back_into_the_files(project):
    project.seed({"src/mine.py": MINE})
    worked(project, "git reset -q --hard HEAD~")

    kept(project)

    assert project.read("src/mine.py") == MINE


def test_merge_that_was_settled_by_hand_never_gets_its_markers_back(project):
    project.git("switch", "-qc", "theirs")
    project.seed({"src/old.py": "THEIRS = 1\n"})
    project.git("switch", "-q", "main")
    worked(
        project,
        "echo 'OURS = 1' > src/old.py && git commit -qam Ours",
        "git merge theirs || true",
        "printf 'OURS = 1\\nTHEIRS = 1\\n' > src/old.py && git commit -qam Merge",
    )

    assert kept(project) == {"src/old.py": "merged"}
    assert project.read("src/old.py") == "OURS = 1\nTHEIRS = 1\n"


def test_work_on_another_branch_is_named_and_rolled_back_once_checked_out(project):
    agent = project.agent()
    agent.bash("git switch -qc night/a && echo x >> src/a.py && seq 3 > src/new")
    agent.bash("git add src && git commit -qm Work")
    agent.bash("git switch -q main")
    agent.stop()
    refs = project.git("for-each-ref")

    assert "git switch night/a" in project.says("rollback", "--apply")
    project.git("switch", "-q", "night/a")
    project.run("rollback", "--apply")

    assert (project.git("diff", "main"), project.git("for-each-ref")) == ("", refs)


def test_note_of_the_first_format_opens():
    data = (Path(__file__).parents[1] / "data/sources-v1.json").read_bytes()

    note = Sources.decode(data)

    assert [(file.path, file.size) for file in note.named] == [("build/data.csv", 10)]
    assert note.unstashed == {"5" * 40: ("src/util.py",)}
