"""A night of three sessions, reviewed to its end by keyboard and by mouse. See test_vscode.py."""

import base64

from tests.harness.project import APP, Project
from tests.harness.vscode import AUTO_SAVE_MS, LENS, ROW, STATUS, TAB, VSCode
from tests.harness.waiting import wait_until

FILE = "src/app.py"
FILE_ROW = f"{ROW}:has([role=checkbox])"
NEXT, PREVIOUS, ACCEPT, REVERT, UNDO = (f"Shift+Alt+{key}" for key in "NPYXZ")
GIF = base64.b64decode("R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=")
GENERATED = 13


def a_night_is_reviewed_to_its_end(editor: VSCode, project: Project):
    play_the_night(project)
    the_view_lists_causes_and_opens_all_changes(editor)
    hunks_are_settled_by_key_and_by_lens(editor, project)
    each_kind_of_change_is_shown_and_settled(editor, project)
    the_page_acts_and_the_view_comes_to_its_end(editor, project)
    what_the_person_does_in_mid_turn_is_theirs(editor, project)


def play_the_night(project: Project):
    project.write(".nightledger.yaml", "version: 1\n")
    project.write("src/logo.gif", GIF)
    project.commit()
    first = project.agent()
    first.bash(f"sed -i -e 2s/2/22/ -e 5s/5/55/ -e s/9/99/ {FILE}")
    first.edit("src/util.py", "a + b", "b + a")
    first.stop().end()
    second = project.new_agent().start().prompt()
    second.bash("find src -name old.py -delete")
    second.bash("printf x >> src/logo.gif")
    second.bash("chmod +x src/a.py")
    second.bash(f'for n in $(seq {GENERATED}); do echo "n = $n" > src/table$n.py; done')
    second.stop().end()
    third = project.new_agent().start().prompt()
    third.bash("git switch -qc later; echo 'x = 1' > src/later.py")
    third.bash("git add src/later.py; git commit -qm Later; git switch -q -")
    third.stop().end()


def the_view_lists_causes_and_opens_all_changes(editor: VSCode):
    editor.sees(STATUS, f"{GENERATED + 5} findings")
    editor.toggle("Sessions")
    assert f"{GENERATED} files" in editor.sees(ROW, "for n in")
    assert "+3 −3" in editor.sees(FILE_ROW, "app.py")
    editor.command("Nightledger: Open All the Night's Changes")
    editor.sees(".multiDiffEntry", "app.py")
    editor.sees(TAB, f"{GENERATED + 6} files")
    editor.command("View: Close All Editors")


def hunks_are_settled_by_key_and_by_lens(editor: VSCode, project: Project):
    editor.click(FILE_ROW, "app.py")
    editor.sees(LENS, "Changed by `sed")
    editor.sees(f'{ROW}:has-text("app.py") [role=checkbox][aria-checked=true]')
    editor.open(FILE, 2)
    editor.do("hover", ".monaco-editor.focused .view-line span span", "two")
    editor.sees(".monaco-hover", "-two = 2")
    editor.do("hover", ".activitybar")
    for key, line in ((NEXT, 5), (PREVIOUS, 2), (ACCEPT, 5), (UNDO, 2), (ACCEPT, 5)):
        editor.do("press", key)
        editor.sees(".statusbar-item", f"Ln {line},")
    editor.do("press", REVERT)
    editor.sees(".statusbar-item", "Ln 9,")
    editor.sees(LENS, "1 line unclaimed")
    editor.do("press", "Control+Home")
    editor.do("type", "# ")
    editor.click(LENS, "Revert")
    editor.press_button("Save")
    expected = "# " + APP.replace("two = 2", "two = 22")
    wait_until(lambda: project.read(FILE) == expected, "the revert")
    is_settled(editor, "sed -i", left=GENERATED + 4, after="on later")


def is_settled(editor: VSCode, cause: str, left: int, after: str):
    """Waits until the view's rows have moved, and the tab `after` shows the next finding."""
    editor.sees(STATUS, f"{left} finding")
    editor.do("vanish", ROW, cause)
    editor.sees(TAB, after)


def each_kind_of_change_is_shown_and_settled(editor: VSCode, project: Project):
    editor.click(FILE_ROW, "old.py")
    editor.sees(".view-line", "OBSOLETE")
    editor.click(LENS, "Restore")
    wait_until((project / "src/old.py").exists, "the file")
    is_settled(editor, "find src", left=GENERATED + 3, after="table1.py")
    editor.click(FILE_ROW, "logo.gif")
    editor.sees(TAB, "logo.gif (before")
    editor.click('.editor-actions [aria-label^="Revert This Change"]')
    wait_until(lambda: (project / "src/logo.gif").read_bytes() == GIF, "the image")
    is_settled(editor, "printf x", left=GENERATED + 2, after="table1.py")
    editor.click(FILE_ROW, "mode")
    editor.sees(".view-line", "yes")
    editor.click('.editor-actions [aria-label^="Accept This Change"]')
    is_settled(editor, "chmod +x", left=GENERATED + 1, after="on later")
    editor.do("clickInRow", ROW, "for n in", "Accept")
    is_settled(editor, "for n in", left=1, after="on later")


def the_page_acts_and_the_view_comes_to_its_end(editor: VSCode, project: Project):
    editor.click(STATUS)
    editor.sees("page:.hunk .added", "x = 1")
    editor.click("page:.button", "Accept")
    editor.sees("page:h1", "Clean")
    editor.sees(ROW, "All reviewed")
    assert project.debrief()["verdict"] == "clean"
    editor.command("View: Close All Editors")
    ticks, [server] = editor.sees(ROW, "All reviewed"), editor.servers()
    editor.command("Developer: Reload Window")
    wait_until(lambda: set(editor.servers()) - {server}, "the extension to start again")
    editor.sees(STATUS, "recording, clean")
    assert editor.sees(ROW, "All reviewed") == ticks and "files: 0 of" not in ticks


def what_the_person_does_in_mid_turn_is_theirs(editor: VSCode, project: Project):
    project.commit()
    project.append("README.md", "A draft.\n")
    agent = project.new_agent().start().prompt()
    call = agent.begin_bash("python -c \"open('src/util.py', 'a').write('x = 1')\"")

    editor.command("Source Control: Focus on Changes View")
    editor.do("clickInRow", ROW, "README.md", "Discard Changes")
    editor.press_button("Discard File")
    editor.do("vanish", ROW, "README.md")

    editor.command("File: Toggle Auto Save")
    editor.open("src/old.py")
    for number in range(5):
        editor.do("type", f"line{number} = {number}\n")
        editor.do("pause", str(AUTO_SAVE_MS))
    wait_until(lambda: "line4 = 4\n" in project.read("src/old.py"), "the last save")
    editor.command("File: Reveal Active File in Explorer View")
    editor.click(".explorer-item", "old.py")
    editor.do("press", "F2")
    editor.do("fill", ".explorer-item input", "older.py")
    editor.do("press", "Enter")
    editor.sees(TAB, "older.py")

    agent.complete(call)
    editor.sees(STATUS, "1 finding")
    origins = project.debrief(agent).origins
    assert origins == {"README.md": "human", "src/older.py": "human", "src/util.py": "shell"}
