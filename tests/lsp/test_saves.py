"""The `human` origin."""

import asyncio

import pytest
from lsprotocol import types

from tests.harness.project import APP
from tests.harness.report import GUARD, UNCLAIMED
from tests.lsp.editor import editing

FILE, SETTINGS = "src/app.py", ".nightledger.yaml"
TYPED = APP.replace("two = 2", "two = 'mine'")


@pytest.mark.parametrize("announce", [True, False], ids=["announced", "as-in-helix"])
async def test_saves_during_a_long_command_raise_nothing(project, agent, announce):
    async with editing(project) as editor:
        call = agent.begin_bash("echo x >> src/a.py")
        for path, text in {FILE: TYPED, "infra/new.txt": "new\n", ".env": "KEY=1\n"}.items():
            editor.open(path)
            await editor.save(path, text, announce=announce)

        # The command ends between the bytes and the editor's word of them.
        editor.open("README.md")
        editor.type("README.md", "# Mine\n")
        await editor.settle()
        await editor.save(
            "README.md", "# Mine\n", announce=announce, meanwhile=lambda: agent.complete(call)
        )
        await editor.shows((UNCLAIMED, "src/a.py"))
    mine = dict.fromkeys((FILE, "infra/new.txt", "README.md"), "human")
    assert project.debrief().origins == mine | {"src/a.py": "shell"}


async def test_a_guard_file_that_was_seen_half_saved_is_the_persons(project, agent):
    project.write(".env", "KEY=0\n")
    project.run("accept", ".env")

    def write_slowly():
        project.write(".env", "")
        agent.complete(call)
        project.write(".env", "KEY=1\n")

    async with editing(project) as editor:
        call = agent.begin_bash("true")
        editor.open(".env")
        await editor.save(".env", "KEY=1\n", meanwhile=write_slowly)
        await editor.shows()


async def test_saving_does_not_make_an_agents_text_the_persons(project, agent):
    async with editing(project) as editor:
        for path in (FILE, "src/a.py", "src/util.py"):
            editor.open(path)
        agent.bash("echo 'x=1' >> src/util.py")
        await editor.save("src/util.py", project.read("src/util.py"))
        await editor.save("src/util.py", project.read("src/util.py").replace("x=1", "x = 1"))

        # These are on disk, but not recorded yet.
        call = agent.begin_bash(f"sed -i s/9/99/ {FILE}; echo x >> src/a.py")
        agent.perform(call)
        await editor.save("src/a.py", project.read("src/a.py"))
        await editor.save(FILE, project.read(FILE).replace("two = 2", "two = 'mine'"))
        agent.finish(call)

        # Some agents write through the editor.
        call = agent.begin_edit("src/old.py", "True", "False")
        editor.open("src/old.py")
        await editor.save("src/old.py", "OBSOLETE = False\n")
        agent.finish(call)
    report = project.debrief()
    report.assert_unclaimed({FILE: [9], "src/a.py": [3], "src/util.py": [3]})
    assert report.origins["src/old.py"] == "edit"


async def test_saved_settings_take_effect_though_a_hook_saw_them_first(project, agent):
    agent.write("infra/new.txt", "new\n")
    async with editing(project) as editor:
        call = agent.begin_bash("echo KEY=1 > .env")
        editor.open(SETTINGS)
        wider = project.read(SETTINGS).replace("tests/**", "infra/**")
        await editor.save(SETTINGS, wider, meanwhile=lambda: agent.complete(call))
        await editor.shows((GUARD, ".env"))
        editor.open(".env")
        await editor.save(".env", "KEY=1\n")
    project.debrief().assert_flags((GUARD, ".env"))


async def test_saves_count_although_the_editor_quits_at_once(project, agent):
    call, paths = agent.begin_bash("true"), (FILE, "src/a.py", "src/util.py")
    [recorder] = project.recorders()
    async with editing(project) as editor:
        for path in paths:
            editor.open(path)
        await editor.settle()
        recorder.suspend()
        for path in paths:
            project.write(path, "mine = 1\n")
            saved = types.DidSaveTextDocumentParams(editor.document(path), "mine = 1\n")
            editor.client.text_document_did_save(saved)
        # Only lets the server quit first. The outcome must be the same at any time.
        asyncio.get_running_loop().call_later(1, recorder.resume)
    agent.complete(call)

    assert project.debrief().origins == dict.fromkeys(paths, "human")


async def test_typing_on_through_automatic_saves_is_the_persons(project, agent):
    call = agent.begin_bash("true")
    async with editing(project) as editor:
        editor.open(FILE)
        will = types.WillSaveTextDocumentParams(
            editor.document(FILE), types.TextDocumentSaveReason.AfterDelay
        )
        text = APP
        for number in range(4):
            editor.type(FILE, text := f"{text}line")
            await editor.client.text_document_will_save_wait_until_async(will)
            # The editor never sends the text that it saves, as more is typed by then.
            project.write(FILE, f"{text}_{number} =")
            editor.type(FILE, text := f"{text}_{number} = 1\n")
            if number % 2:
                agent.complete(call)
                call = agent.begin_bash("true")
            editor.client.text_document_did_save(
                types.DidSaveTextDocumentParams(editor.document(FILE), text)
            )
            await editor.settle()
        agent.complete(call)
        assert project.debrief().origins == {FILE: "human"}

        # What an agent writes just after the bytes have landed was never in the buffer.
        await editor.save(FILE, text, meanwhile=lambda: agent.bash(f"sed -i s/9/99/ {FILE}"))
        assert (9, 9) in editor.lines(FILE)


@pytest.mark.parametrize("announce", [True, False], ids=["announced", "told-afterwards"])
async def test_files_created_renamed_and_deleted_are_the_persons(project, agent, announce):
    async with editing(project) as editor:
        call = agent.begin_bash(f"sed -i s/9/99/ {FILE}")
        agent.perform(call)
        for action, paths, command in (
            ("Rename", (FILE, "src/main.py"), f"mv {FILE} src/main.py"),
            ("Rename", ("tests", "checks"), "mv tests checks"),
            ("Create", ("notes.txt",), "touch notes.txt"),
            ("Create", ("copy.py",), "cp src/a.py copy.py"),
            ("Delete", ("src/old.py",), "rm src/old.py"),
        ):
            await editor.files(action, *paths, do=command, announce=announce)
        agent.finish(call)
    report = project.debrief()
    report.assert_unclaimed({"src/main.py": [9]})
    mine = {path for path, origin in report.origins.items() if origin == "human"}
    assert mine == {"checks/test_util.py", "notes.txt", "copy.py", "src/old.py"}


async def test_a_late_word_clears_a_rename_but_nothing_that_an_agent_wrote(project, agent):
    async with editing(project) as editor:
        project.sh("mv src/a.py src/b.py")
        agent.bash("echo x > src/made.py; find src -name old.py -delete")
        await editor.files("Rename", "src/a.py", "src/b.py", announce=False)
        await editor.files("Create", "src/made.py", announce=False)
        await editor.files("Delete", "src/old.py", announce=False)
        call = agent.begin_bash("echo x >> src/new.py")
        agent.perform(call)
        await editor.files("Create", "src/new.py", announce=False)
        agent.finish(call)
        await editor.shows(*((UNCLAIMED, f"src/{name}.py") for name in ("made", "old", "new")))


async def test_discarding_in_the_git_view_is_the_persons(project):
    for path in (FILE, "src/a.py"):
        project.append(path, "draft = 1\n")
    agent = project.agent()
    async with editing(project) as editor:
        call = agent.begin_bash("echo x >> src/a.py")
        await editor.files("Discard", FILE, do=f"git checkout -q -- {FILE}", announce=False)
        project.git("checkout", "-q", "--", "src/a.py")
        agent.perform(call)
        await editor.files("Discard", "src/a.py", announce=False)
        agent.finish(call)
    assert project.debrief().origins == {FILE: "human", "src/a.py": "shell"}


async def test_a_comment_on_an_agents_line_leaves_it_flagged(project, agent):
    agent.bash(f"sed -i -e 2s/2/22/ -e s/9/99/ {FILE}")
    async with editing(project) as editor:
        editor.open(FILE)
        text = project.read(FILE).replace("= 99", "= 99  # why?").replace("= 22", "= 'mine'")
        await editor.save(FILE, text)
        assert editor.lines(FILE) == [(9, 9)]
        agent.stop()
        project.replace(FILE, "why?", "ask about this")
    project.debrief().assert_unclaimed({FILE: [9]})
