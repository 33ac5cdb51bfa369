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


def test_a_project_behind_a_link_as_tmp_and_var_are_on_macos(project, tmp_path):
    rule = "rules: [{id: kept, detect: {path_glob: [src/billing/**, /etc/hosts]}, action: block}]\n"
    project.append(".nightledger.yaml", rule)
    (tmp_path / "tmp").symlink_to(project.root.parent)
    linked = tmp_path / "tmp" / project.root.name
    agent = project.new_agent()
    agent.root = agent.cwd = linked
    agent.start().prompt()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash(f"rm {linked}/src/old.py && cd {linked}/src && mv a.py b.py")
    for refused in (f"cat {linked}/src/billing/a.py", "cd /private/etc && cat hosts"):
        agent.begin_bash(refused)
        assert agent.replies[-1]["hookSpecificOutput"]["permissionDecision"] == "deny"
    agent.stop()

    report = project.debrief()
    report.assert_flags(("policy-hit", None))
    assert report.origins == dict.fromkeys(["src/app.py", "src/old.py", "src/b.py"], "edit")
