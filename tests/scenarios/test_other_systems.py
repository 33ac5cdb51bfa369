"""What comes with Windows and macOS."""

import unicodedata

from tests.harness.report import UNCLAIMED

FAILURE = "FAILED tests/test_util.py::test_add - assert 4 == 3\n1 failed in 0.02s"


def powershell(agent, command, output=""):
    call = agent.begin("PowerShell", command=command)
    call.response = {"stdout": output, "stderr": "", "interrupted": False}
    return call


def test_a_failure_in_powershell_contradicts_the_closing_message(project, agent):
    agent.finish(powershell(agent, "python -m pytest -q | Select-Object -Last 3", FAILURE))

    project.debrief(agent.stop("All tests pass.")).assert_flags(("tests-failing", None))


def test_powershell_claims_what_it_removes_by_name_and_no_more(project, agent):
    call = powershell(agent, r"Remove-Item -Force src\old.py; Remove-Item src\u*.py")
    project.sh("rm src/old.py src/util.py")
    agent.finish(call)

    report = project.debrief(agent.stop())
    report.assert_flags((UNCLAIMED, "src/util.py"))
    assert "Remove-Item -Force" in report.message(UNCLAIMED)


def test_the_files_of_finder_and_explorer_raise_nothing(project, agent):
    for name in ("src/._calc.py", "Thumbs.db", "infra/desktop.ini", "Icon\r", ".DS_Store"):
        project.write(name, b"\x00\x05\x16\x07")

    project.debrief(agent.stop()).assert_clean()


def test_a_rule_holds_for_a_path_in_decomposed_form(project):
    rule = 'rules: [{id: data, detect: {path_glob: "src/données/**"}, action: block}]\n'
    project.append(".nightledger.yaml", rule)
    agent = project.agent()

    agent.begin_write(unicodedata.normalize("NFD", "src/données/a.py"), "a = 1\n")

    assert agent.replies[-1]["hookSpecificOutput"]["permissionDecision"] == "deny"
