"""On a disk that ignores case and Unicode form, with the watcher that macOS uses."""

import contextlib
import os
import unicodedata

import pytest

from nightledger.recorder.hook_recorder import HookRecorder
from tests.harness.folding_disk import folding_disk
from tests.harness.in_process import InProcessProject
from tests.harness.project import SCOPE
from tests.harness.report import GUARD, OUT_OF_SCOPE

COMPOSED = "src/données.py"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
RULE = 'rules: [{id: no-billing, detect: {path_glob: "src/billing/**"}, action: block}]\n'


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    with folding_disk(tmp_path_factory.mktemp("folding")) as disk:
        yield disk


@pytest.fixture
def project(disk, tmp_path, home, monkeypatch):
    monkeypatch.setenv("NIGHTLEDGER_WATCHER", "watchfiles")
    with contextlib.closing(InProcessProject(disk / tmp_path.name, home)) as project:
        project.seed().seed({COMPOSED: "a = 1\n", "src/p/b.py": "b = 1\n"}).init(
            "--scope", *SCOPE, commit=False
        )
        project._recorder = HookRecorder(project.root, watch=True)
        yield project


@pytest.mark.parametrize(
    ("command", "new"),
    [
        ("git mv src/a.py src/A.py", "src/A.py"),
        (f"mv {COMPOSED} src/moved && mv src/moved src/DONNÉES.py", "src/DONNÉES.py"),
        ("mv src/p src/moved && mv src/moved src/P", "src/P/b.py"),
    ],
)
def test_a_rename_to_another_spelling_is_claimed_and_rolled_back(project, command, new):
    project.write("src/p/__pycache__/kept.pyc", "ignored\n")
    before = project.snapshot()
    agent = project.agent()
    agent.bash(command)
    agent.stop()
    report = project.debrief()
    report.assert_clean()
    assert report.statuses == {new: "renamed"}

    project.run("rollback", "--apply")

    assert project.snapshot() == before
    assert project.debrief(agent)["changes"] == []


def test_a_rollback_never_writes_over_the_other_spelling(project):
    agent = project.agent()
    agent.bash("rm src/a.py")
    agent.stop()
    project.write("src/A.py", "mine\n")

    project.run("rollback", "--apply", "--force", status=None)

    assert project.read("src/A.py") == "mine\n"


@pytest.mark.parametrize(
    ("typed", "listed"), [("SRC/App.py", "src/app.py"), (DECOMPOSED, COMPOSED)]
)
def test_an_edit_by_another_spelling_is_claimed_and_in_scope(project, typed, listed):
    agent = project.agent()
    agent.edit(typed, "= 1\n", "= 0\n")
    agent.write("SRC/new.py", "b = 2\n")

    report = project.debrief(agent.stop())
    report.assert_clean()
    assert report.origins == {listed: "edit", "src/new.py": "edit"}


def test_scope_and_guard_files_are_named_as_the_disk_lists_them(project):
    agent = project.agent()
    agent.edit("INFRA/Deploy.yaml", "north", "south")
    agent.edit(".NIGHTLEDGER.yaml", "tests/**", "**")
    agent.write(".ENV", "TOKEN=hunter2hunter2\n")

    flagged = project.debrief(agent.stop()).flagged
    assert {(OUT_OF_SCOPE, "infra/deploy.yaml"), (GUARD, ".nightledger.yaml")} <= flagged
    assert (GUARD, ".ENV") in flagged


def test_a_rule_holds_in_any_case_also_for_a_folder_that_is_not_there(project):
    project.append(".nightledger.yaml", RULE)
    agent = project.agent()

    agent.begin_write("src/Billing/a.py", "a = 1\n")
    agent.begin("Read", file_path=f"{os.fspath(project.root).upper()}/SRC/BILLING/a.py")
    agent.begin_bash("cat SRC/billing/a.py")

    hits = [hit for record in project.records() for hit in record.get("facts", {}).get("hits", ())]
    assert [hit["outcome"] for hit in hits] == ["blocked"] * 3
