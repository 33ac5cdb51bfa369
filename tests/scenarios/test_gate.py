"""The gate, in a fresh clone with no store and no key."""

import re

import pytest

from tests.gate.branches import BRANCH, RECEIPT, UNDECLARED, hand_in, move_base, start_branch
from tests.harness.home import Home
from tests.harness.project import Project
from tests.harness.report import OUT_OF_SCOPE, Report


@pytest.fixture
def branch(project):
    start_branch(project)
    return project


@pytest.fixture
def clone_of(tmp_path):
    def clone_of(project, *options):
        clone = Project(tmp_path / "clone", Home(tmp_path / "ci-home"))
        clone.git("clone", "-q", *options, f"file://{project.root}", ".")
        return clone

    return clone_of


def attest(clone, status=0):
    return Report(clone.json("attest", "--base", "origin/main", status=status))


def edited(project):
    project.agent().edit("src/app.py", "two = 2", "two = 22")
    hand_in(project)
    return project


def test_claimed_work_of_two_sessions_passes(node_project, clone_of):
    start_branch(node_project)
    first = node_project.agent()
    first.edit("src/app.py", "two = 2", "two = 22")
    first.bash("npm install --offline")
    first.bash("git commit -qam First")
    first.stop().end()
    second = node_project.agent()
    second.edit("src/app.py", "nine = 9", "nine = 99")
    second.bash("rm src/old.py")
    second.bash("git commit -qam Second && nightledger receipt --commit")
    second.stop()
    node_project.debrief(second).assert_clean()

    clone = clone_of(node_project, "-c", "core.autocrlf=true")
    assert "\r\n" in clone.read(RECEIPT)
    assert "package-lock.json" in clone.git("diff", "--name-only", "origin/main")
    attest(clone).assert_clean()
    clone.run("attest", "--strict", "--ledger", RECEIPT, "--sarif", "out.sarif")
    assert not clone.store.exists() and not clone.home.signing_key.exists()


def test_a_file_that_is_not_covered_or_came_from_the_shell(branch, clone_of):
    branch.agent().bash("echo 'x = 1' > src/shell.py")
    hand_in(branch)
    branch.write("src/later.py", "y = 2\n")
    branch.commit()
    report = attest(clone_of(branch), status=1)
    report.assert_flags((UNDECLARED, "src/shell.py"), (UNDECLARED, "src/later.py"))


def test_a_claimed_file_is_changed_again(branch, clone_of):
    edited(branch).replace("src/app.py", "nine = 9", "nine = 0")
    branch.commit()
    attest(clone_of(branch), status=1).assert_flags((UNDECLARED, "src/app.py"))


def test_a_receipt_is_cut_off_or_unsigned(branch, clone_of):
    clone = clone_of(edited(branch))
    whole = clone.read(RECEIPT)
    damaged = {
        "chain-truncated": "".join(whole.splitlines(keepends=True)[:-1]),
        "signature-invalid": re.sub(r',"sig":"[^"]*"', "", whole),
    }
    for code, text in damaged.items():
        clone.write(RECEIPT, text)
        clone.commit()
        report = attest(clone, status=1)
        assert (code, RECEIPT) in report.flagged
        assert report["verdict"] == "untrusted"


def test_a_branch_adds_its_own_key(branch, clone_of):
    branch.run("keygen", "--force")
    branch.run("trust")
    report = attest(clone_of(edited(branch)), status=1)
    assert [f["severity"] for f in report.found("untrusted-key")] == ["error"]
    assert report["verdict"] == "untrusted"


def test_a_branch_widens_its_own_scope(branch, clone_of):
    branch.replace(".nightledger.yaml", "- src/**", "- '**'")
    agent = branch.agent()
    agent.edit("infra/deploy.yaml", "replicas: 1", "replicas: 9")
    branch.debrief(agent).assert_clean()
    hand_in(branch)
    assert (OUT_OF_SCOPE, "infra/deploy.yaml") in attest(clone_of(branch), status=1).flagged


def test_a_rebase_onto_a_base_that_moved(branch, clone_of):
    edited(branch)
    move_base(branch, "sed -i -e '1i zero = 0' -e 's/= 9/= 90/' src/app.py && echo x >> README.md")
    clone = clone_of(branch)
    attest(clone).assert_clean()
    clone.git("rebase", "-q", "origin/main")
    assert "zero = 0\none = 1\ntwo = 22\n" in clone.read("src/app.py")
    attest(clone).assert_clean()


def test_the_base_is_missing(branch, clone_of):
    clone = clone_of(edited(branch), "--depth=1", "--branch", BRANCH)
    said = clone.says("attest", "--base", "origin/main", status=2)
    assert "fetch-depth: 0" in said
    clone.sh(re.search("`(git fetch.*?)`", said)[1])
    attest(clone).assert_clean()
