"""What version 1 stored must open whole in every later version."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[1] / "data/store-v1"
DEBRIEFS = json.loads((SAMPLE / "debriefs.json").read_text())
FIRST, SECOND = DEBRIEFS
NIGHT = SAMPLE.with_name("store-v1-night")
NIGHTS_DEBRIEFS = json.loads((NIGHT / "debriefs.json").read_text())


def moved_here(sample, project):
    project.git("init", "-q")
    project.git("config", "core.hooksPath", ".git/hooks")
    project.execute("tar", "-xpzf", sample / "project.tar.gz", "--no-same-owner")
    shutil.copytree(sample / "ledger", project.store / "main/ledger")
    shutil.copytree(sample / "keys", project.home.data / "nightledger/keys")
    (project.home.state / "nightledger/tips").mkdir(parents=True)
    shutil.copy(sample / "tip.json", project.home.state / "nightledger/tips")
    return project


@pytest.fixture
def old(make_project):
    return moved_here(SAMPLE, make_project())


@pytest.mark.parametrize(
    ("sample", "debriefs", "lists"),
    [
        (SAMPLE, DEBRIEFS, ("changes", "findings")),
        (NIGHT, NIGHTS_DEBRIEFS, ("changes", "findings", "statements", "actions")),
    ],
    ids=["plain", "optional facts"],
)
def test_it_verifies_and_tells_the_same_story(make_project, sample, debriefs, lists):
    old = moved_here(sample, make_project())
    assert old.verify()["chain"]["state"] == "intact"
    for session, expected in debriefs.items():
        report = old.json("debrief", "--session", session)

        assert report["verdict"] == expected["verdict"]
        for name in lists:
            for item, then in zip(report[name], expected[name], strict=True):
                assert item.items() >= then.items()


def test_its_tip_still_shows_a_cut(old):
    old.sh(f"sed -i '$d' {old.ledger_files()[-1]}")

    assert old.verify(status=1)["chain"]["state"] == "truncated"


def test_it_rolls_back_and_records_on(old):
    for session in (SECOND, FIRST):
        old.run("rollback", "--session", session, "--apply")

    assert old.read("src/prices.py").startswith("MAX_DISCOUNT = 0.5\n")
    assert sorted(path.name for path in (old / "src").iterdir()) == [
        "__init__.py",
        "legacy.py",
        "prices.py",
    ]
    assert old.verify()["chain"]["state"] == "intact"


def test_its_spool_is_folded_in(old):
    (old.store / "main/spool").mkdir()
    shutil.copy(SAMPLE / "spilled.json", old.store / "main/spool")

    assert [f["code"] for f in old.debrief()["sessions"][-1]["findings"]] == ["events-spilled"]
    assert "Bash: make" in old.says("log")


def test_its_note_of_an_only_copy_still_holds(make_project):
    night = moved_here(NIGHT, make_project())
    _, mover, _ = NIGHTS_DEBRIEFS
    night.run("rollback", "--session", mover, "--path", "src/notes.txt", "--apply")

    assert night.read("build/notes.txt") == "The only copy of my notes.\n"
