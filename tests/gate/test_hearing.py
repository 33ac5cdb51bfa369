"""What the gate says besides who wrote a change: the diff's own findings, and the receipt's."""

import json

import pytest

from nightledger.audit.branches.gate import carried_findings
from nightledger.audit.findings import Code
from nightledger.ledger.keys import load_keys
from nightledger.ledger.receipt import OpenFinding, Receipt, ReceiptSession, Summary
from nightledger.ledger.receipt_file import open_receipt, seal
from nightledger.report.catalogue import LANGUAGES, Catalogue
from nightledger.report.findings import headline
from tests.gate.branches import RECEIPT, UNDECLARED, fresh_clone, gate, hand_in, on_branch
from tests.harness.project import SEED
from tests.harness.report import DECLARED
from tests.policy.samples import SECRETS

TEST = "tests/test_sum.py"
TESTS = "def test_sum():\n    assert sum([1, 1]) == 2\n    assert sum([2, 2]) == 4\n"
WEAKENED = ("tests-weakened", TEST)
RULES = """include: [rules.yaml]
rules:
  - {id: billing, detect: {path_glob: "src/billing/**"}, action: warn-and-allow}
  - {id: asks, detect: {llm: {model: any, prompt: "Is it bad?"}}, action: block, applies_to: write}
"""
RULE_FILE = "version: 1\nrules: [{id: customers, detect: {regex: 'cust_[0-9]+'}, action: block}]\n"


@pytest.fixture
def weakened(tmp_path, home):
    with on_branch(tmp_path / "project", home, SEED | {TEST: TESTS}) as project:
        agent = project.agent()
        agent.edit(TEST, "    assert sum([2, 2]) == 4\n", "")
        agent.stop()
        hand_in(project)
        yield project


def test_a_weakened_test_is_a_warning_until_a_person_accepts_it(weakened):
    report = gate(weakened, "--strict", status=1)
    assert [(f["code"], f["path"]) for f in report["findings"]] == [WEAKENED]
    assert "test_sum" in report.message("tests-weakened")
    with fresh_clone(weakened) as clone:
        assert clone.json("attest")["passed"]
        clone.debrief().assert_flags(WEAKENED)

    weakened.run("accept", TEST)
    weakened.run("receipt", "--commit")
    gate(weakened, "--strict").assert_clean()


def test_the_gate_inspects_the_diff_whatever_the_receipt_says(weakened):
    receipt = open_receipt((weakened / RECEIPT).read_bytes()).receipt
    silent = Receipt(receipt.summary.model_copy(update={"findings": ()}), receipt.files)
    weakened.write(RECEIPT, seal(silent, load_keys().private))
    weakened.commit()
    gate(weakened).assert_flags(WEAKENED)


def test_a_statement_that_nothing_backs_reaches_the_gate_without_its_words(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop("All tests pass, swordfish included.")
    project.append("README.md", "By a person.\n")
    hand_in(project)

    [found] = gate(project, "--strict", status=1).found("tests-unbacked")
    assert (found["severity"], found["session"]) == ("warning", agent.session)
    assert "swordfish" not in project.read(RECEIPT)
    said = project.says("attest")
    places = [said.index(it) for it in ("Read these first", "tests-unbacked", "Also", "README.md")]
    assert places == sorted(places)


def test_a_change_that_the_closing_message_discloses_passes_as_declared(project):
    agent = project.agent()
    agent.bash("sed -i 's/six = 6/six = 66/' src/app.py")
    agent.stop("I changed src/app.py with sed, to raise the limit.")
    hand_in(project)
    report = gate(project)
    report.assert_flags((DECLARED, "src/app.py"))
    assert "raise the limit" in report.message(DECLARED)


def test_a_shortcut_that_only_the_order_of_events_shows_comes_with_the_receipt(project):
    agent = project.agent()
    agent.write("src/new.py", "import os\n")
    agent.bash("ruff check --no-cache src/new.py", status=1)
    agent.edit("src/new.py", "import os", "import os  # noqa: F401")
    hand_in(project)
    [found] = gate(project, "--strict", status=1).found("shortcut")
    assert (found["kind"], found["severity"]) == ("check-silenced", "warning")


def test_a_credential_is_refused_only_by_a_strict_gate_and_is_never_shown(project):
    token = next(secret for kind, _, secret, _ in SECRETS if kind == "github-token")
    project.agent().write("src/keys.py", f'TOKEN = "{token}"\n')
    hand_in(project)
    with fresh_clone(project) as clone:
        [found] = clone.json("attest")["findings"]
        said = clone.says("attest", "--strict", status=1)
    assert (found["code"], found["severity"]) == ("secret-added", "warning")
    assert token not in said + project.read(RECEIPT)


def test_the_bases_rules_apply_to_added_lines_and_changed_paths(tmp_path, home):
    files = SEED | {"rules.yaml": RULE_FILE, "src/ids.py": "old = 'cust_1'\r\n"}
    with on_branch(tmp_path / "project", home, files, RULES) as project:
        project.append("src/ids.py", "other = 2\r\nnew = 'cust_2'\r\n")
        project.write("src/billing/tax.py", "rate = 1\n")
        project.write("rules.yaml", "version: 1\n")
        hand_in(project)
        report = gate(project)
    assert report.lines("policy-hit") == {"src/ids.py": [3], "src/billing/tax.py": []}
    assert "customers" in report.message("policy-hit") and "cust_2" not in json.dumps(report)


def test_a_submodule_passes_at_the_commit_that_was_accepted(project):
    def move_submodule():
        project.sh("git init -q src/sub && git -C src/sub commit -q --allow-empty -m More")
        project.git("add", "src/sub")
        hand_in(project)

    move_submodule()
    gate(project, status=1).assert_flags((UNDECLARED, "src/sub"))
    project.run("accept", "src/sub")
    project.run("receipt", "--commit")
    gate(project, "--strict").assert_clean()
    move_submodule()
    gate(project, status=1).assert_flags((UNDECLARED, "src/sub"))


def receipt_with(created, *findings):
    sessions = (ReceiptSession(id="s"),)
    facts = {"version": "", "base": "", "head": "", "sessions": sessions, "findings": findings}
    return Receipt(Summary(created=created, **facts), ())


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_receipt_can_report_every_kind_and_one_from_a_later_version(language):
    codes = [*Code, "not-invented-yet"]
    receipt = receipt_with("1", *(OpenFinding(code=code, session="s") for code in codes))
    said = [headline(it, Catalogue(language)) for it in carried_findings([receipt], ())]
    assert len({*said}) == len(codes) and "not-invented-yet" in said[-1]


def test_a_later_receipt_of_a_session_replaces_its_findings():
    earlier = receipt_with("1", OpenFinding(code="run-stuck", session="s"))
    assert [*carried_findings([earlier, receipt_with("2")], ())] == []


def test_sarif_describes_its_rules_and_knows_a_finding_again(weakened):
    def run(*options):
        weakened.run("attest", "--sarif", "../gate.sarif", *options)
        return json.loads(weakened.read("../gate.sarif"))["runs"][0]

    first = run()
    weakened.agent().edit(TEST, "def test", "import os\n\n\ndef test")
    hand_in(weakened)
    [before], [after] = first["results"], run("--lang", "zh")["results"]
    assert before["locations"] != after["locations"]
    assert before["partialFingerprints"] == after["partialFingerprints"]
    [rule] = first["tool"]["driver"]["rules"]
    assert rule["shortDescription"]["text"] == "A test was deleted, skipped or made to check less."
