"""The packaged extension in a real VS Code: a project's first run, and then a whole night.

It is one test, as starting the editor costs more than any ten steps in it.
"""

import pytest

from tests.e2e.vscode_night import a_night_is_reviewed_to_its_end
from tests.harness.agent import Agent
from tests.harness.project import APP, Project
from tests.harness.vscode import ANSWER, CHOICE, PROBLEM, ROW, STATUS, TOAST, VSCode
from tests.harness.waiting import wait_until
from tests.vault.chats import AWS_KEY

LINK = "[click](command:workbench.action.closeWindow)"


# The browser may move the focus between two steps, so the night gets a second try.
@pytest.mark.flaky(reruns=1)
@pytest.mark.timeout(900)
def test_a_night_in_the_editor(repo, tmp_path_factory):
    with VSCode(repo, tmp_path_factory.mktemp("vscode")) as editor:
        nothing_runs_until_the_folder_is_trusted(editor)
        recording_is_set_up_from_the_offer(editor, repo)
        agent = repo.agent()
        a_warning_appears_and_a_quick_fix_clears_it(editor, agent)
        a_persons_save_raises_nothing(editor, repo, agent)
        agent.stop()
        the_side_view_opens_the_diff(editor)
        the_debrief_opens_from_the_palette(editor)
        a_rollback_is_previewed_and_applied(editor, repo)
        agent_text_is_no_link_in_a_notification(editor)
        verify_and_doctor_report(editor)
        a_pack_is_added_and_its_hit_shows(editor, repo, agent)
        a_dead_recorder_is_reported_and_replaced(editor, repo)
        a_dead_server_is_reported_and_replaced(editor, repo)
        uninstalling_shows_and_the_side_view_repairs_it(editor, repo)
        a_passphrase_is_chosen_and_opens_a_conversation(editor, repo)
        the_participant_debriefs_and_applies_the_rules(editor, repo)
        tampering_turns_the_status_red_until_a_new_ledger_begins(editor, repo)
        a_night_is_reviewed_to_its_end(editor, repo)


def nothing_runs_until_the_folder_is_trusted(editor: VSCode):
    editor.press_button("No, I don't trust the authors")
    editor.sees(".statusbar-item", "Restricted Mode")
    editor.open("src/app.py")
    assert not editor.servers()
    assert not editor.do("texts", STATUS)
    editor.command("Workspaces: Manage Workspace Trust")
    editor.press_button("Trust")
    editor.click('[aria-label^="Close Modal"]')
    editor.sees(STATUS, "not set up")


def recording_is_set_up_from_the_offer(editor: VSCode, project: Project):
    editor.press_button("Set Up Recording")
    editor.answer("What is the agent to do?", "Tidy the numbers")
    editor.answer("Which paths", "src/**, tests/**")
    editor.sees(STATUS, "recording, clean")
    assert "tests/**" in project.read(".nightledger.yaml")


def a_warning_appears_and_a_quick_fix_clears_it(editor: VSCode, agent: Agent):
    editor.command("Problems: Focus on Problems View")
    agent.edit("src/a.py", "Hello", "Hi")
    agent.bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    assert "Ln 9" in editor.sees(PROBLEM, "unclaimed-change")
    editor.sees(STATUS, "1 finding")
    editor.open("src/app.py", 9)
    editor.sees(".squiggly-warning")
    editor.sees(".codelens-decoration a", "unclaimed")
    editor.quick_fix("Accept this change")
    editor.do("vanish", PROBLEM, "unclaimed-change")
    editor.sees(STATUS, "recording, clean")


def a_persons_save_raises_nothing(editor: VSCode, project: Project, agent: Agent):
    call = agent.begin_bash("echo 'LATE = 1' >> src/util.py")
    editor.open("src/old.py")
    editor.do("type", "# ")
    editor.do("press", "Control+s")
    wait_until(lambda: project.read("src/old.py").startswith("# "), "the save")
    editor.do("vanish", ".tab.dirty")
    agent.complete(call)
    editor.sees(PROBLEM, "util.py")
    report = project.debrief()
    assert [finding["path"] for finding in report["findings"]] == ["src/util.py"]
    assert {"path": "src/old.py", "status": "modified", "origin": "human"} in report["changes"]


def the_side_view_opens_the_diff(editor: VSCode):
    editor.click('.activitybar [aria-label^="Nightledger"]')
    assert "recording" in editor.sees(ROW, "Claude Code")
    editor.sees(ROW, "Tidy the numbers")
    editor.click(ROW, "a.py")
    editor.sees(".monaco-diff-editor .view-line", "Hello")
    editor.sees(".monaco-diff-editor .view-line", "Hi,")


def the_debrief_opens_from_the_palette(editor: VSCode):
    editor.command("Nightledger: Debrief")
    editor.sees("page:h1", "1 finding to review")
    editor.sees("page:.flagged", "LATE = 1")
    # The page's own policy must let its style sheet through.
    assert editor.do("style", "page:.facts", "display") == "flex"


def a_rollback_is_previewed_and_applied(editor: VSCode, project: Project):
    editor.command("Nightledger: Roll Back")
    editor.click(CHOICE, "session start")
    editor.sees(".view-line", "Hello")
    assert "Hi," in project.read("src/a.py")
    # The notification asks too, but hides after a few seconds.
    editor.click('.editor-actions [aria-label^="Apply"]')
    editor.sees(TOAST, "Rolled back 3 files")
    assert project.read("src/app.py") == APP
    assert project.read("src/old.py").startswith("# ")
    # The open page follows.
    editor.sees("page:h1", "Clean")


def agent_text_is_no_link_in_a_notification(editor: VSCode):
    editor.command("Nightledger: Checkpoint")
    editor.answer("A label", LINK)
    assert LINK in editor.sees(TOAST, "Made checkpoint").replace("\u200b", "")


def verify_and_doctor_report(editor: VSCode):
    editor.command("Nightledger: Verify")
    editor.sees(TOAST, "The chain is intact")
    editor.command("Nightledger: Doctor")
    editor.sees(".quick-input-title", "all is well")
    editor.do("press", "Escape")


def a_pack_is_added_and_its_hit_shows(editor: VSCode, project: Project, agent: Agent):
    editor.toggle("Rules")
    editor.press_button("Add a Rule Pack")
    editor.click(CHOICE, "destructive-commands")
    editor.sees(ROW, "pack:destructive-commands")
    agent.prompt().begin_bash("git push --force")
    agent.stop()
    editor.sees(TOAST, "`force-push` refused")
    editor.click(ROW, "rules · 1 hit")
    assert "force-push" in editor.sees(ROW, "1 hit · block")
    editor.toggle("Rules")
    project.run("accept", "--all", "--session", agent.session)


def a_dead_recorder_is_reported_and_replaced(editor: VSCode, project: Project):
    wait_until(project.recorders, "a recorder")
    editor.do("watch", STATUS)
    project.kill_recorders()
    wait_until(lambda: "recorder died" in editor.do("watched"), "the status to tell")
    editor.sees(STATUS, "recording, ")
    wait_until(project.recorders, "a new recorder")


def a_dead_server_is_reported_and_replaced(editor: VSCode, project: Project):
    [server] = editor.servers()
    editor.do("watch", STATUS)
    server.kill()
    agent = project.agent()
    agent.bash("echo 'x = 1' > src/meanwhile.py")
    agent.stop().end()
    wait_until(lambda: "server stopped" in editor.do("watched"), "the status to tell")
    editor.sees(PROBLEM, "meanwhile.py")
    assert len(editor.servers()) == 1


def uninstalling_shows_and_the_side_view_repairs_it(editor: VSCode, project: Project):
    editor.command("Nightledger: Uninstall")
    editor.press_button("Remove Hooks")
    editor.sees(STATUS, "not recording")
    editor.click(ROW, "click to set up")
    editor.sees(STATUS, "recording, 1 finding")
    assert project.json("status")["recording"]


def a_passphrase_is_chosen_and_opens_a_conversation(editor: VSCode, project: Project):
    editor.command("Nightledger: Choose Where the Vault's Key Is Kept")
    editor.click(CHOICE, "If it is lost")
    editor.answer("A new passphrase", "open sesame")
    editor.answer("The same again", "open sesame")
    wait_until(lambda: project.json("chats", "key")["keeps_text"], "the key")
    project.new_agent().prompt("Feed the walrus").prompt().prompt().prompt().stop()
    editor.command("View: Close All Editors")
    editor.toggle("Conversations")
    editor.click(ROW, "4 prompts")
    editor.answer("The vault's passphrase", "open sesame")
    editor.sees("page:pre", "walrus")
    assert project.places_holding("walrus") == []


def the_participant_debriefs_and_applies_the_rules(editor: VSCode, project: Project):
    project.run("policy", "add", "secrets")
    editor.chat("@nightledger /debrief")
    editor.sees(ANSWER, "meanwhile.py")
    editor.chat(f"@nightledger Use {AWS_KEY}")
    editor.sees(ANSWER, "refused a prompt")
    editor.chat("@nightledger Hello")
    # The refused prompt is no part of the history either.
    editor.sees(ANSWER, "The model got: Hello")
    editor.sees(ROW, "3 prompts · 1 rule hit")
    editor.toggle("Conversations")
    editor.command("View: Toggle Secondary Side Bar Visibility")


def tampering_turns_the_status_red_until_a_new_ledger_begins(editor: VSCode, project: Project):
    ledger = project.ledger_files()[0]
    ledger.write_bytes(ledger.read_bytes().replace(b"nine = 99", b"nine = 98"))
    editor.sees(f"{STATUS}.error-kind", "ledger broken")
    editor.command("View: Close All Editors")
    editor.click(STATUS)
    editor.sees("page:h1", "Untrusted")
    editor.click("page:.button", "new ledger")
    editor.press_button("Start Anew")
    editor.sees(STATUS, "recording, clean")
    editor.command("View: Close All Editors")
    editor.command("View: Toggle Panel Visibility")
