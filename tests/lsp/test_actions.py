import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.harness.project import APP
from tests.harness.report import GUARD, OUT_OF_SCOPE, UNCLAIMED
from tests.lsp.editor import editing

FILE, SETTINGS = "src/app.py", ".nightledger.yaml"


async def test_hover_lens_and_diff_tell_who_changed_a_line(project, agent):
    agent.edit(FILE, "two = 2", "two = 22")
    agent.bash(f"sed -i s/9/99/ {FILE} # `true` ![x](file:///y) <b>")
    async with editing(project) as editor:
        editor.open(FILE)
        editor.type(FILE, "# new\n" + project.read(FILE))
        shell = await editor.hover(FILE, 10)
        assert f"`` sed -i s/9/99/ {FILE} # `true` ![x](file:///y) <b> ``" in shell
        assert f"Claude Code, session {agent.session[:8]}" in shell and "unclaimed" in shell
        assert "claimed by a tool" in await editor.hover(FILE, 3)
        assert [await editor.hover(FILE, line) for line in (1, 2, 9)] == [None] * 3

        params = types.CodeLensParams(editor.document(FILE))
        *_, lens = await editor.client.text_document_code_lens_async(params)
        assert lens.command.title.endswith("1 line unclaimed, 1 line claimed")
        await editor.execute(lens.command.command, lens.command.arguments)
        assert "+nine = 99\n" in await editor.opened("changes.diff")
        assert await editor.actions(FILE, 9) == {}
        assert await editor.run("original", path=editor.uri(FILE)) == {"text": APP}
        assert await editor.run("original", path="README.md") == {"text": "# Sample\n"}
        assert await editor.run("original", path="nothing.txt") == {"text": None}


async def test_each_quick_fix_settles_only_what_it_names(project, agent):
    agent.edit(FILE, "two = 2", "two = 22")
    agent.bash(f"sed -i s/four/FOUR/ {FILE}")
    agent.bash(f"sed -i -e s/six/SIX/ -e s/nine/NINE/ {FILE}")
    agent.bash("echo x | tee -a src/a.py src/util.py")
    agent.bash("echo y >> src/old.py")
    async with editing(project) as editor:
        await editor.fix(FILE, 4, "Accept this change")
        assert editor.lines(FILE) == [(6, 6), (9, 9)]
        await editor.fix("src/a.py", 3, "Accept all that `echo x")
        await editor.fix("src/old.py", 2, "Accept all changes in this file")
        assert editor.shown() == {(UNCLAIMED, FILE)}

        with pytest.raises(JsonRpcException, match="middle of a turn"):
            await editor.fix(FILE, 9, "Revert these lines")
        editor.answer = "Revert anyway"
        await editor.fix(FILE, 9, "Revert these lines")
        kept = APP.replace("two = 2", "two = 22").replace("four", "FOUR").replace("six", "SIX")
        assert (project.read(FILE), editor.lines(FILE)) == (kept, [(6, 6)])

        agent.stop()
        editor.answer = None
        await editor.fix(FILE, 6, "Revert the agent's changes")
        assert (project.read(FILE), editor.shown()) == (APP, set())


async def test_settings_edits_take_effect_but_let_no_agents_change_in(project, agent):
    agent.write("notes[1].txt", "a\n")
    agent.write("infra/notes[1].txt", "a\n")
    agent.bash("echo x > src/made.txt")
    async with editing(project) as editor:
        await editor.fix("notes[1].txt", 1, "Add this path to the scope")
        outside = (OUT_OF_SCOPE, "infra/notes%5B1%5D.txt")
        assert editor.shown() == {outside, (UNCLAIMED, "src/made.txt")}

        agent.edit(SETTINGS, "src/**", "infra/**")
        with pytest.raises(JsonRpcException, match="waiting for review"):
            await editor.run("addToScope", path="README.md")
        await editor.fix("src/made.txt", 1, "Always treat")
        assert editor.shown() == {outside, (GUARD, SETTINGS)}
        assert "src/made.txt" in project.read(SETTINGS)


async def test_one_change_is_accepted_apart_from_its_file_and_its_call(project, agent):
    agent.bash(f"sed -i s/four/FOUR/ {FILE}")
    agent.bash(f"sed -i s/nine/NINE/ {FILE} && echo y >> src/old.py")
    async with editing(project) as editor:
        await editor.fix(FILE, 9, "Accept this change")

        assert editor.lines(FILE) == [(4, 4)]
        assert editor.shown() == {(UNCLAIMED, FILE), (UNCLAIMED, "src/old.py")}
