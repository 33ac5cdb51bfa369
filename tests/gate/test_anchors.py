"""Anchors catch a rewrite by someone who holds the disk and the key."""

import shutil

import pytest

from nightledger.errors import NightledgerError
from nightledger.gate.anchors import check_against
from nightledger.gate.verifying import verify_project
from nightledger.worktree.project import Project


@pytest.fixture
def anchored(project):
    project.git("init", "-q", "--bare", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    project.run("checkpoint", "-m", "First")
    with pytest.raises(NightledgerError, match="has no anchor"):
        checked(project)
    project.run("anchor")
    return project


def checked(project):
    """The chain passes on its own, so only the anchors can tell."""
    found = Project.at(project.root)
    chain = verify_project(found)
    assert chain.damage is None
    return check_against(found, "origin", chain)


def test_an_anchor_holds_as_the_ledger_grows_and_leaves_no_ref_here(anchored):
    refs = anchored.git("for-each-ref")
    anchored.run("checkpoint", "-m", "Second")
    assert checked(anchored).state == "intact"
    for _ in range(2):
        assert "Anchored" in anchored.says("anchor", "origin")
    assert checked(anchored).state == "intact"
    assert anchored.git("--git-dir=../remote.git", "rev-list", "--count", "--all") == "2"
    assert anchored.git("for-each-ref") == refs
    assert "git remote -v" in anchored.says("anchor", "nowhere", status=2)


def test_records_that_were_signed_anew_are_caught(anchored, home):
    [file] = anchored.ledger_files()
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-1]))
    shutil.rmtree(home.state / "nightledger/tips")
    assert checked(anchored).state == "truncated"
    anchored.run("checkpoint", "-m", "Forged")
    assert checked(anchored).damage.fault == "rewritten"
    assert "anchored before" in anchored.says("anchor", status=1)


def test_a_ledger_that_was_replaced_is_caught(anchored):
    anchored.run("uninstall", "--purge", "--yes")
    anchored.init(commit=False)
    assert checked(anchored).state == "broken"
