"""Nothing in a pull request gets a change past the gate, and honest ones pass."""

import json
import shlex

import pytest

from nightledger.review.branch_receipt import ReceiptReader
from nightledger.worktree.project import Project
from tests.gate.branches import (
    RECEIPT,
    UNDECLARED,
    fresh_clone,
    gate,
    hand_in,
    move_base,
    on_branch,
)
from tests.harness.in_process import InProcessProject
from tests.harness.project import SEED
from tests.harness.report import GUARD, OUT_OF_SCOPE, Report

FOLDER = ".nightledger-receipts"
SUBMODULE = f"git update-index --add --cacheinfo 160000,{'1' * 40},src/sub && mkdir src/sub"
# For each trick, the path that it must be refused at.
TRICKS = {
    f"echo 'import os' > {FOLDER}/conftest.py": f"{FOLDER}/conftest.py",
    f"echo '{{}}' > {FOLDER}/x.jsonl": f"{FOLDER}/x.jsonl",
    f"ln -s ../src/app.py {FOLDER}/x.jsonl": f"{FOLDER}/x.jsonl",
    f"echo 'rm -r x' >> {RECEIPT}": RECEIPT,
    f"printf 'rm -r x' >> {RECEIPT}": RECEIPT,
    f"chmod +x {RECEIPT}": RECEIPT,
    f"cp {RECEIPT} src/copy.jsonl": "src/copy.jsonl",
    "echo '*.py -diff export-ignore' > .gitattributes; echo x >> src/a.py": "src/a.py",
    "git rm -q .nightledger.yaml": ".nightledger.yaml",
    "echo 'require_receipt: {branches: [no]}' >> .nightledger.yaml; rm -r .nightledger-r*": (
        "src/app.py"
    ),
    "chmod +x src/app.py": "src/app.py",
    r"sed -i 's/$/\r/' src/app.py": "src/app.py",
    "sed -i -e /extra/d -e '$a extra = 1' src/app.py": "src/app.py",
    "git mv src/a.py src/b.py": "src/a.py",
    r"echo x > $'src/a\n\xff\t\"b'": 'src/a\n\udcff\t"b',
    "echo x > ':(exclude)*'": ":(exclude)*",
    f"printf '[submodule \"s\"]\npath=src/sub\nignore=all\n' > .gitmodules; {SUBMODULE}": "src/sub",
}


@pytest.fixture
def handed_in(project):
    project.agent().edit("src/app.py", "six = 6\n", "six = 6\nextra = 1\n")
    hand_in(project)
    return project


def test_no_trick_gets_past(handed_in):
    with fresh_clone(handed_in) as clone:
        start = clone.git("rev-parse", "HEAD")
        for trick, path in TRICKS.items():
            clone.sh(f"git reset -q --hard {start} && git clean -qfd && {trick}")
            clone.commit()
            assert (UNDECLARED, path) in Report(clone.json("attest", status=1)).flagged, trick


def test_a_moved_base_does_not_loosen_the_match(handed_in):
    move_base(handed_in, "sed -i '1i zero = 0' src/app.py")
    with fresh_clone(handed_in) as clone:
        clone.git("merge", "-q", "--no-edit", "origin/main")
        Report(clone.json("attest")).assert_clean()
        for trick in ("sed -i -e /extra/d -e '$a extra = 1'", "sed -i /zero/d", "chmod +x"):
            clone.sh(f"{trick} src/app.py && git commit -qam Trick")
            Report(clone.json("attest", status=1)).assert_flags((UNDECLARED, "src/app.py"))
            clone.git("reset", "-q", "--hard", "HEAD~")


def test_a_renamed_file_follows_the_base(project):
    agent = project.agent()
    agent.bash("git mv src/app.py src/main.py")
    agent.edit("src/main.py", "two = 2", "two = 22")
    hand_in(project)
    move_base(project, "sed -i 's/= 9/= 90/' src/app.py")
    project.git("rebase", "-q", "main")
    gate(project).assert_clean()
    gate(project, "--changed", "src/main.py").assert_clean()


def test_odd_names_pass_when_they_are_claimed(project):
    agent = project.agent()
    for name in ("src/café 数据.py", "src/-x*[a].py", 'src/a\n"b'):
        agent.write(name, "x = 1\n")
    agent.bash(r"echo x > $'src/\xff'")
    project.run("accept", "src/\udcff")
    hand_in(project)
    assert gate(project, "--strict")["changed"] == 5


def test_stacked_branches_bring_each_others_receipts(handed_in):
    handed_in.git("switch", "-qc", "second")
    handed_in.agent().edit("src/app.py", "two = 2", "two = 22")
    hand_in(handed_in)
    gate(handed_in).assert_clean()
    gate(handed_in, "--ledger", f"{FOLDER}/second.jsonl").assert_clean()


def test_generated_rules_are_the_bases(project):
    rules = "generated: [{paths: [gen/**]}, {paths: [out/**], command: cp}]\n"
    project.append(".nightledger.yaml", rules)
    agent = project.agent()
    agent.bash("mkdir gen out")
    agent.bash("echo x > gen/a")
    agent.bash("cp README.md out/b")
    project.debrief(agent).assert_clean()
    hand_in(project)
    assert {(UNDECLARED, "gen/a"), (UNDECLARED, "out/b")} <= gate(project, status=1).flagged
    move_base(project, f"printf %s {shlex.quote(rules)} >> .nightledger.yaml")
    assert {path for _, path in gate(project).flagged} == {".nightledger.yaml"}


def test_scopes(make_project):
    project = make_project().seed().init()
    project.git("switch", "-qc", "work")
    agent = project.agent(NIGHTLEDGER_SCOPE="src/app.py,infra/**")
    for path in ("src/app.py", "src/a.py", "infra/deploy.yaml"):
        agent.write(path, "x = 1\n")
    hand_in(project)

    def outside(*options):
        return {f["path"] for f in gate(project, *options, status=1).found(OUT_OF_SCOPE)}

    assert outside() == {"src/a.py", "infra/deploy.yaml"}
    assert outside("--scope", "src/a.py", "infra/**") == {"src/a.py", "src/app.py"}


def test_warnings_pass_unless_strict(tmp_path, home):
    with on_branch(tmp_path / "project", home, trusted=False) as project:
        agent = project.agent()
        agent.edit("src/util.py", "a + b", "a - b")
        agent.edit(".nightledger.yaml", "version: 1", "version: 1\ngoal: Other")
        agent.bash("PYTHONPATH=src pytest -q -p no:cacheprovider", status=1)
        hand_in(project)
        gate(project, "--scope", "**").assert_flags(
            ("tests-failing", None), ("untrusted-key", RECEIPT), (GUARD, ".nightledger.yaml")
        )
        gate(project, "--scope", "**", "--strict", status=1)
        [key] = home.signing_key.parent.glob("public/*.pem")
        assert "untrusted-key" not in gate(project, "--scope", "**", "--pubkey", str(key)).codes


def test_who_needs_a_receipt(tmp_path, home, monkeypatch):
    settings = "require_receipt: {branches: [agent/*], authors: ['night[bot]']}\n"
    with on_branch(tmp_path / "project", home, settings=settings) as project:
        project.append("src/a.py", "x = 1\n")
        project.commit()
        with fresh_clone(project) as clone:
            assert clone.json("attest", status=1)["evidence"] == "none"
            clone.git("switch", "-q", "--detach")
            clone.run("attest", "--base", "main", status=1)
            monkeypatch.setenv("GITHUB_HEAD_REF", "fix-typo")
            monkeypatch.setenv("GITHUB_BASE_REF", "main")
            assert clone.json("attest", "--strict")["evidence"] == "not-required"
            event = tmp_path / "event.json"
            event.write_text(json.dumps({"pull_request": {"user": {"login": "night[bot]"}}}))
            monkeypatch.setenv("GITHUB_EVENT_PATH", str(event))
            clone.run("attest", status=1)


def test_a_project_in_a_subfolder(make_project, tmp_path, home):
    top = make_project("top").seed({f"app/{path}": text for path, text in SEED.items()})
    project = InProcessProject(tmp_path / "top/app", home)
    try:
        project.init().git("switch", "-qc", "work")
        project.agent().edit("src/app.py", "two = 2", "two = 22")
        hand_in(project)
    finally:
        project.close()
    assert gate(top, "--root", "app").codes == {"untrusted-key"}
    top.write("deploy.sh", "x\n")
    top.commit()
    assert (UNDECLARED, "../deploy.sh") in gate(top, "--root", "app", status=1).flagged


def test_named_paths_and_bad_input(handed_in):
    with fresh_clone(handed_in) as clone:
        clone.run("attest", "--changed", "./src/app.py")
        report = Report(clone.json("attest", "--changed", "src/app.py", "src/a.py", status=1))
        report.assert_flags((UNDECLARED, "src/a.py"))
        mistakes = {
            "There is no file": ("--ledger", "missing.jsonl"),
            "is a ledger": ("--ledger", str(handed_in.ledger_files()[0])),
            "not in this clone": ("--base=--output=x",),
            "has `..`": ("--scope", "../x"),
            "not an ECDSA public key": ("--pubkey", "README.md"),
            "There is no folder": ("--root", "nowhere"),
            "not in a git repository": ("--root", ".."),
        }
        for expected, options in mistakes.items():
            assert expected in clone.says("attest", *options, status=2)


def test_trust_adds_a_key_once_and_needs_a_person(project, agent):
    before = project.read(".nightledger.yaml")
    assert "already" in project.says("trust")
    assert project.read(".nightledger.yaml") == before
    assert "needs a person" in agent.bash("nightledger trust", status=1).output
    project.append(".nightledger.yaml", "  - nonsense\n")
    assert "is not a public key" in project.says("trust", status=2)


def test_a_reviewer_gets_the_receipts_findings(project, agent):
    agent.bash("sed -i 's/six = 6/six = 66/' src/app.py")
    hand_in(project)
    assert ReceiptReader(Project.at(project.root)).debrief([agent.session]) is None
    with fresh_clone(project) as clone:
        reader = ReceiptReader(Project.at(clone.root))
        debrief = reader.debrief([])
        clone.git("switch", "-q", "main")
        assert reader.debrief([]) is None
    assert debrief.session == agent.session
    assert [(f.code, f.path, f.lines) for f in debrief.findings] == [
        (UNDECLARED, "src/app.py", ((6, 6),))
    ]
