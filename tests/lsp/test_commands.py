import asyncio

import psutil
import pytest
from pygls.exceptions import JsonRpcException

from nightledger.errors import NightledgerError
from nightledger.lsp.commands import COMMANDS
from nightledger.lsp.commands.options import given_in, options_for
from tests.harness.project import APP
from tests.harness.report import UNCLAIMED
from tests.harness.waiting import HANG, has_ended, wait_until
from tests.lsp.editor import PROFILES, editing

FILE = "src/app.py"


@pytest.mark.parametrize("profile", PROFILES)
async def test_commands_work_with_no_arguments_in_a_plain_client(project, agent, profile):
    agent.bash(f"sed -i s/9/99/ {FILE}")
    agent.stop()
    async with editing(project, profile) as editor:
        assert await editor.run("debrief") == project.debrief()
        assert "sed -i s/9/99/" in await editor.opened("debrief.md")
        assert (await editor.run("verify"))["chain"]["state"] == "intact"
        assert (await editor.run("status"))["findings"]["warning"] == 1
        assert (await editor.run("checkpoint"))["label"] == "checkpoint"
        assert len(editor.client.messages) == 3

        assert await editor.run("accept") == {"cleared": []}
        assert not (await editor.run("rollback"))["applied"]
        assert "+nine = 9\n" in await editor.opened("rollback.diff")
        assert len(editor.questions) == 2 and editor.shown() == {(UNCLAIMED, FILE)}

        editor.answer = "Roll back"
        assert (await editor.run("rollback"))["applied"]
        assert (project.read(FILE), editor.shown()) == (APP, set())
        assert (await editor.run("rollback", undo=True, apply=True))["applied"]
        editor.answer = "Mark as reviewed"
        assert len((await editor.run("accept"))["cleared"]) == 1
        assert editor.statuses[-1].text == "clean"


async def test_quiet_commands_only_return_json(project, agent):
    agent.bash(f"sed -i s/9/99/ {FILE}")
    agent.stop()
    async with editing(project, answer="Roll back") as editor:
        preview = await editor.run("rollback", quiet=True, path=editor.uri(FILE))
        assert (preview["applied"], preview["files"][0]["path"]) == (False, FILE)
        await editor.run("checkpoint", quiet=True, message="tea")
        assert (await editor.run("checkpoints", quiet=True))["checkpoints"][-1]["label"] == "tea"
        assert len((await editor.run("debrief", quiet=True, since="1h"))["sessions"]) == 1
        assert "sed -i s/9/99/" in (await editor.run("page", quiet=True))["html"]
        assert (await editor.run("doctor", quiet=True))["ok"]
        assert not (editor.questions or editor.client.messages or editor.client.shown_documents)

        for name, options, reason in (
            ("debrief", {"session": "nobody"}, "No session starts with"),
            ("rollback", {"file": FILE, "apply": True}, "no option `file`"),
            ("rollback", {"all": True, "apply": True}, "no option `all`"),
            ("rollback", {"since": "1h", "apply": True}, "no option `since`"),
            ("accept", {"path": "../other"}, "outside the project"),
            ("status", {"folder": "/nowhere"}, "no folder that is open"),
        ):
            with pytest.raises(JsonRpcException, match=reason):
                await editor.run(name, **options)
        assert "nine = 99" in project.read(FILE)


async def test_verify_tells_of_damage_that_was_pruned_away(project, agent):
    agent.stop()
    project.run("stop")
    ledger = project.ledger_files()[-1]
    ledger.write_bytes(b"".join(ledger.read_bytes().splitlines(keepends=True)[:-2]))
    project.run("prune", "--all")
    async with editing(project) as editor:
        found = await editor.run("verify")
        [note] = [note for note in found["notes"] if "stays on record" in note]
        assert found == project.verify() and note in editor.client.messages[-1].message


async def test_rerun_shows_progress_and_ends_with_the_editor(project, agent, tmp_path):
    note = tmp_path / "pid"
    project.write(
        "tests/test_slow.py",
        "import os, pathlib, time\n"
        "def test_slow():\n"
        f"    if os.path.exists({str(note)!r}):\n"
        f"        pathlib.Path({str(note)!r}).write_text(str(os.getpid()))\n"
        "        time.sleep(600)\n",
    )
    agent.bash("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest tests/test_slow.py")
    agent.stop()
    note.touch()
    async with editing(project) as editor:
        running = asyncio.create_task(editor.run("debrief", verify=True, lastN=1))
        reports = editor.client.progress_reports.values()
        await editor.until(lambda: any("pytest" in (r.message or "") for rs in reports for r in rs))
        wait_until(note.read_text, "the test to start")
        tests = psutil.Process(int(note.read_text()))
        assert (await editor.run("status"))["recording"]

        server = editor.client._server
        server.stdin.close()
        await asyncio.wait_for(server.wait(), HANG)
        await asyncio.gather(running, return_exceptions=True)
        assert has_ended(tests)


@pytest.mark.parametrize(
    ("command", "given", "name", "expected"),
    [
        ("debrief", {"last-n": 2}, "last_n", 2),
        ("debrief", {"lastN": "2"}, "last_n", 2),
        ("debrief", {"--last_n": 2, "json": True}, "last_n", 2),
        ("accept", {"path": "a"}, "path", ("a",)),
        ("accept", {"paths": ["a", "b"], "path": None}, "path", ("a", "b")),
        ("original", {"paths": ["a"]}, "path", "a"),
        ("rollback", {"seq": 0}, "seq", "0"),
        ("rollback", {"to": "turn:1"}, "seq", "turn:1"),
        ("rollback", {"lines": [[3, 4]]}, "lines", (3, 4)),
        ("rollback", {"lines": "3-4"}, "lines", (3, 4)),
        ("rollback", {"lines": 3}, "lines", (3, 3)),
    ],
)
def test_options_take_each_spelling(command, given, name, expected):
    assert options_for(COMMANDS[command], given_in([given]))[name] == expected


@pytest.mark.parametrize("given", [["abc"], [{}, {}], [{"seq": "x"}], [{"lines": []}]])
def test_wrong_options_are_refused(given):
    with pytest.raises(NightledgerError):
        options_for(COMMANDS["accept"], given_in(given))
