"""Bounded disk use."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from nightledger.history.retention import LedgerFile, choose_cut
from nightledger.ledger.records import Pruned
from nightledger.policy.settings import Retention
from nightledger.system.files import size_of
from nightledger.worktree import garbage
from nightledger.worktree.upkeep import prune_when_due
from tests.harness import tools
from tests.harness.in_process import in_process
from tests.harness.waiting import HANG

pytestmark = pytest.mark.slow

TESTS = "tests/test_util.py"
KEEP_NOTHING = "retention: {max_age_days: 0}\n"


def nights(project, *texts, path="src/app.py"):
    """A session for each text, which it writes to the file."""
    for text in texts:
        agent = project.agent()
        agent.write(path, f"{text}\n")
        agent.stop().end()
    return agent


def is_stored(project, text):
    return project.store / "contents.git" in project.places_holding(text)


def test_nothing_goes_within_the_retention(project):
    nights(project, "night one", "night two", "night three")

    assert project.json("prune")["records_dropped"] == 0
    assert is_stored(project, "night one")
    assert all(point["restorable"] for point in project.json("checkpoints")["checkpoints"])


def test_age_drops_records_and_contents_and_the_chain_holds(project):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    nights(project, "night one", "night two", "night three")
    files = project.ledger_files()
    planned = project.json("prune", "--dry-run")
    assert project.ledger_files() == files

    done = project.json("prune")

    assert done["records_from"] == planned["records_from"] == int(files[-1].stem)
    assert project.ledger_files() == files[-1:]
    assert not is_stored(project, "night one")
    project.verify().assert_clean()
    for command in ("rollback", "diff"):
        assert "pruned" in project.says(command, "5", status=2)
    project.run("rollback", "--apply")
    assert project.read("src/app.py") == "night two\n"

    # What was pruned is accounted for. A further missing file is not.
    nights(project, "night four")
    project.ledger_files()[0].unlink()
    assert project.verify(status=1)["chain"]["state"] == "truncated"


def test_size_drops_the_oldest_contents_first_and_keeps_the_records(project):
    project.append(".nightledger.yaml", "retention: {max_store_mb: 1}\n")
    noise = random.Random(0)
    nights(project, *(noise.randbytes(200_000).hex() for _ in range(6)), path=TESTS)
    first = project.json("sessions")["sessions"][0]["session"]

    done = project.json("prune")

    assert 2**19 < done["bytes_after"] <= 2**20 < done["bytes_before"]
    assert (done["records_dropped"], project.verify()["verdict"]) == (0, "clean")
    points = project.json("checkpoints")["checkpoints"]
    assert {point["restorable"] for point in points} == {True, False}
    for point in points:
        project.run("diff", point["seq"], status=0 if point["restorable"] else 2)
    for command in (["rollback"], ["diff"], ["bisect", "true"]):
        assert "pruned" in project.says(*command, "--session", first, status=2)
    report = project.json("debrief", "--session", first, "--html", "../old.html")
    assert [(f["code"], f["path"]) for f in report["findings"]] == [("not-covered", TESTS)]


def test_what_undo_needs_stays(project):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    nights(project, "night one", "night two", "night three", path="src/new.py")
    project.run("rollback", "--apply")
    nights(project, "night four", "night five")

    assert project.json("prune")["records_dropped"] > 0

    project.run("rollback", "--undo", "--apply")
    assert project.read("src/new.py") == "night three\n"


def test_other_worktrees_keep_theirs_until_they_are_removed(project, home, tmp_path):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    project.git("worktree", "add", "-q", "../linked")
    with in_process(tmp_path / "linked", home, {}, git=False) as linked:
        linked.write("notes.txt", "only there\n")
        nights(linked, "overwritten", path="notes.txt")
        nights(project, "night one", "night two")

        project.run("prune")

        linked.run("rollback", "--apply")
        assert linked.read("notes.txt") == "only there\n"
    project.git("worktree", "remove", "--force", "../linked")

    assert project.json("prune")["worktrees_dropped"] == [str(linked.root)]
    assert not is_stored(project, "only there")


def test_resident_recorder_goes_on_after_its_pack_is_rewritten(make_project):
    paths = [f"src/{number:03}.txt" for number in range(150)]
    project = make_project().seed({path: f"first {path}\n" for path in paths}).init()
    project.append(".nightledger.yaml", KEEP_NOTHING)
    agent = project.agent()
    agent.bash("sed -i s/first/second/ src/*[0-4].txt")
    agent.stop().end()
    agent = project.agent()
    agent.edit(paths[0], "second", "third")
    packs = set(project.store.glob("**/*.pack"))
    assert "needs a person" in agent.bash("nightledger prune", status=1).output

    project.run("prune")

    assert packs and not any(pack.exists() for pack in packs)
    assert not is_stored(project, "first src/144.txt")
    agent.bash("sed -i -e s/first/last/ -e s/second/first/ src/*")
    agent.stop()
    assert len(project.debrief().lines()) == len(paths) - 1
    project.run("rollback", "--apply")
    project.run("rollback", "--undo", "--apply")
    assert is_stored(project, "first src/144.txt")


def test_content_that_comes_back_during_a_prune_stays(project, monkeypatch):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    nights(project, "night one", "night two", "night three")
    pack = garbage.pack

    def while_an_agent_works(*arguments):
        nights(project, "night one")
        return pack(*arguments)

    monkeypatch.setattr(garbage, "pack", while_an_agent_works)
    project.run("prune")

    assert is_stored(project, "night one")


@pytest.mark.parametrize("damage", ["edited", "cut"])
def test_damaged_chain_is_only_dropped_on_request_and_that_stays_on_record(project, damage):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    nights(project, "night one", "night two")
    first, last = project.ledger_files()
    if damage == "cut":
        last.unlink()
    else:
        first.write_bytes(first.read_bytes().replace(b'"tool":"Write"', b'"tool":"Other"'))
    assert "--all" in project.says("prune", status=1)

    assert "failed its check" in project.says("prune", "--all")

    assert project.verify()["chain"]["state"] == "intact"
    pruned, damage = project.verify()["notes"]
    assert f"before record {project.records()[0]['seq']} were pruned" in pruned
    assert "failed its check" in damage
    assert not is_stored(project, "night one")
    nights(project, "night three", "night four")
    assert "failed its check" in project.says("verify")
    assert "failed its check" in project.json("prune")["damage"]
    assert "failed its check" in project.says("checkpoints")
    project.debrief().assert_clean()


def test_all_waits_for_the_turn_to_end(project, agent):
    assert "middle of a turn" in project.says("prune", "--all", status=1)
    agent.stop()
    project.run("prune", "--all")

    agent.prompt().bash("echo x >> src/a.py")

    project.debrief().assert_unclaimed({"src/a.py": [3]})


def test_retention_is_applied_in_the_background_when_due(project):
    project.append(".nightledger.yaml", KEEP_NOTHING)
    nights(project, "night one", "night two")
    stored = project.recorder.project
    assert prune_when_due(stored) is None
    os.utime(stored.folder / "pruned", (0, 0))

    assert prune_when_due(stored).wait(HANG) == 0

    assert len(project.ledger_files()) == 1
    assert prune_when_due(stored) is None


def test_git_lfs_files_are_never_copied(project):
    tools.program("git-lfs", "install Git LFS")
    project.sh("git lfs install --local && git lfs track '*.bin'")
    project.write("src/model.bin", os.urandom(2**20))
    project.commit()
    agent = project.agent()
    agent.bash("head -c 1000000 /dev/urandom > src/model.bin && git commit -qam Train")
    agent.bash("head -c 1000000 /dev/urandom > src/model.bin")
    agent.stop()

    assert project.json("rollback", "--apply")["left_alone"] == ["src/model.bin"]

    assert size_of(project.store) < 200_000
    assert len([f for f in (project / ".git/lfs/objects").rglob("*") if f.is_file()]) == 2


@pytest.mark.parametrize(
    ("days", "megabytes", "cut"),
    [(90, 99, (0, 0)), (25, 99, (20, 20)), (1, 99, (30, 30)), (90, 6, (0, 20)), (90, 3, (20, 30))],
)
def test_cut_by_age_and_size(days, megabytes, cut):
    now = datetime.now(UTC)
    files = [LedgerFile(first, now - timedelta(days=40 - first)) for first in (0, 10, 20, 30, 40)]

    def size_after(cut):
        return (80 - cut.records_from - cut.contents_from) * 2**20 // 10

    retention = Retention(max_age_days=days, max_store_mb=megabytes)
    chosen = choose_cut(
        files, Pruned(records_from=0, contents_from=0), 35, retention, now, size_after
    )

    assert (chosen.records_from, chosen.contents_from) == cut
