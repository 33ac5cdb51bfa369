"""Going through a night one hunk at a time."""

import base64
import json
import re
from urllib.parse import unquote

import pytest
from pygls.exceptions import JsonRpcException

from nightledger.lsp.wording import for_editor
from tests.harness.project import APP
from tests.harness.report import UNCLAIMED
from tests.lsp.editor import editing

FILE = "src/app.py"
SED = f"sed -i -e 2s/2/22/ -e s/9/99/ {FILE}"


def hunks(review):
    return [hunk for entry in review["entries"] for hunk in entry["hunks"]]


async def test_each_hunk_of_one_call_is_settled_by_itself(project, agent):
    agent.bash(SED)
    agent.stop()
    async with editing(project) as editor:
        editor.open(FILE)
        lenses = [(line, title.split()[0]) for line, title in await editor.lenses(FILE)]
        titles = ("Accept", "Revert", "Diff", "Changed")
        assert lenses[:-1] == [(line, title) for line in (2, 9) for title in titles]
        assert "-two = 2\n" in await editor.hover(FILE, 2)
        assert next(iter(await editor.actions(FILE, 2))) == "Accept this change"

        step = await editor.fix(FILE, 2, "Accept this change")
        assert (editor.lines(FILE), step["left"], step["line"]) == ([(9, 9)], 1, 9)
        assert editor.client.shown_documents[-1].selection.start.line == 8
        assert (await editor.run("undoDecision"))["line"] == 2
        assert editor.lines(FILE) == [(2, 2), (9, 9)]

        await editor.run("revertHunk", path=FILE, line=9)
        assert project.read(FILE) == APP.replace("two = 2", "two = 22")
        await editor.run("undoDecision")
        assert "nine = 99" in project.read(FILE)
        with pytest.raises(JsonRpcException, match="no finding on this line"):
            await editor.run("acceptHunk", path=FILE, line=5)

        assert (await editor.run("acceptHunk", path=FILE, line=9, cause=True))["left"] == 0
        await editor.run("undoDecision")
        both = [hunk["id"] for hunk in hunks(await editor.run("review", quiet=True))]
        assert (await editor.run("revertHunk", hunk=both))["hunk"] is None
        assert (project.read(FILE), editor.client.messages[-1].message) == (APP, "All reviewed.")


async def test_next_and_previous_go_round_in_the_reports_order(project, agent):
    agent.bash("echo x >> src/a.py; echo y > notes.txt")
    agent.bash(SED)
    agent.stop()
    async with editing(project) as editor:
        review = await editor.run("review", quiet=True)
        assert [entry["cause"] for entry in review["entries"]][1] == SED
        assert hunks(review)[0]["codes"] == [UNCLAIMED, "out-of-scope"]
        counts = {it["path"]: (it["added"], it["removed"]) for it in review["files"]}
        assert counts == {"notes.txt": (1, 0), "src/a.py": (1, 0), FILE: (2, 2)}
        assert "nightledger " not in json.dumps([it["advice"] for it in review["entries"]])

        async def go(**options):
            step = await editor.run("nextHunk", **options)
            return step["hunk"]["path"], step["line"]

        order = [("src/a.py", 3), (FILE, 2), (FILE, 9), ("notes.txt", 1)]
        assert [await go() for _ in range(5)] == [order[-1], *order]
        assert await go(path=FILE, line=2, backward=True) == order[0]


async def test_what_changed_after_it_was_shown_is_not_accepted(project, agent):
    agent.bash(SED)
    async with editing(project) as editor:
        first, second = (hunk["id"] for hunk in hunks(await editor.run("review", quiet=True)))
        agent.bash(f"sed -i -e s/22/23/ -e '5a added = 1' {FILE}")
        with pytest.raises(JsonRpcException, match="not as it was shown"):
            await editor.run("acceptHunk", hunk=first)
        await editor.run("acceptHunk", hunk=second)
        assert editor.lines(FILE) == [(2, 2), (6, 6)]


async def test_a_change_that_either_of_two_sessions_made_is_accepted_once(project, agent):
    project.new_agent().start().prompt().begin_bash("python -c pass")
    agent.bash(f"python -c \"open('{FILE}', 'a').write('x = 1')\"")
    async with editing(project) as editor:
        assert editor.statuses[-1].text == "1 finding"
        await editor.run("acceptHunk", path=FILE, line=13)
        assert editor.statuses[-1].text == "clean"


async def test_a_command_that_names_its_file_can_be_trusted_from_then_on(project, agent):
    for name in "abc":
        agent.bash(f"echo x > src/{name}.txt")
    async with editing(project) as editor:
        await editor.fix("src/a.txt", 1, "Always trust a command")
        agent.bash("echo x > src/d.txt")
    assert project.debrief().origins["src/d.txt"] == "edit"


async def test_every_kind_of_change_has_a_way_out(project):
    project.write("src/logo.png", b"\x89PNG\0old")
    project.commit()
    before, agent = project.snapshot(), project.agent()
    agent.bash("find src -name old.py -delete")
    agent.bash("printf '\\211PNG\\0new' > src/logo.png; chmod +x src/a.py; echo x > src/new.py")
    agent.bash("python -c \"import os; os.rename('src/util.py', 'src/tools.py')\"")
    agent.bash(f"sed -i 4,5d {FILE}")
    agent.stop()
    async with editing(project) as editor:
        assert "Restore this file" in await editor.actions("src/old.py", 1)
        found = {hunk["path"]: hunk for hunk in hunks(await editor.run("review", quiet=True))}
        image = await editor.run("content", blob=found["src/logo.png"]["change"]["before"]["blob"])
        assert base64.b64decode(image["base64"]) == b"\x89PNG\0old"
        for path, told in (("src/a.py", "new mode 100755"), ("src/tools.py", "from src/util.py")):
            assert told in (await editor.run("showDiff", path=path))["diff"]

        for hunk in found.values():
            await editor.run("acceptHunk", hunk=hunk["id"], quiet=True)
        assert editor.statuses[-1].text == "clean"
        for _ in found:
            await editor.run("undoDecision", quiet=True)
        for hunk in found.values():
            await editor.run("revertHunk", hunk=hunk["id"], quiet=True)
        assert (editor.statuses[-1].text, project.snapshot()) == ("clean", before)


async def test_nothing_is_written_under_unsaved_changes(project, agent):
    agent.bash(SED)
    agent.stop()
    written = project.read(FILE)
    async with editing(project, answer="Roll back") as editor:
        editor.open(FILE)
        editor.type(FILE, f"# mine\n{written}")
        revert = (await editor.actions(FILE, 10))["Revert these lines"]
        for command, arguments in (
            (revert["command"], revert["arguments"]),
            ("nightledger.rollback", [{"apply": True, "force": True}]),
            ("nightledger.rollback", []),
        ):
            with pytest.raises(JsonRpcException, match=r"Save app\.py first") as refusal:
                await editor.execute(command, arguments)
            assert refusal.value.data["unsaved"] == [editor.uri(FILE)]
        assert project.read(FILE) == written

        await editor.save(FILE, f"# mine\n{written}")
        await editor.execute(revert["command"], revert["arguments"])
        assert project.read(FILE) == "# mine\n" + APP.replace("two = 2", "two = 22")


async def test_the_pages_buttons_are_commands_for_its_hunks(project, agent):
    agent.bash(SED)
    agent.stop()
    async with editing(project) as editor:
        assert "command:" not in (await editor.run("page"))["html"]
        html = (await editor.run("page", buttons=True))["html"]
        links = re.findall(r'href="command:nightledger\.page\.accept\?(.*?)"', html)
        await editor.execute("nightledger.acceptHunk", json.loads(unquote(links[1])))
        assert editor.lines(FILE) == [(2, 2)]
        assert "nightledger accept" not in html


async def test_hover_tells_why_once_the_vault_is_open(project):
    project.env["NIGHTLEDGER_PASSPHRASE"] = "open sesame"
    project.run("chats", "key", "--passphrase")
    agent = project.new_agent().start().prompt("Feed the walrus")
    agent.write("src/new.py", "a = 1\nb = 2\n")
    agent.bash("sed -i s/2/3/ src/new.py")
    agent.stop("Tidied up. I raised b in new.py for the fish.").prompt("Something else").stop()
    async with editing(project) as editor:
        locked = await editor.hover("src/new.py", 2)
        assert "-b = 2\n" in locked and "walrus" not in locked
        await editor.run("chat", passphrase="open sesame")
        told = await editor.hover("src/new.py", 2)
        assert "“Feed the walrus”" in told and "“I raised b in new.py for the fish.”" in told


async def test_rollback_takes_several_calls_and_turns(project, agent):
    for number in range(3):
        agent.write(f"src/{number}.py", f"x = {number}\n")
        agent.stop().prompt()
    agent.stop()
    async with editing(project) as editor:
        plan = await editor.run("rollback", only=["turn:1", "turn:3"], quiet=True)
        assert [file["path"] for file in plan["files"]] == ["src/0.py", "src/2.py"]
        project.new_agent().start().prompt().write("src/3.py", "x = 3\n")
        options = {"seq": "turn:2", "session": agent.session, "quiet": True}
        plan = await editor.run("rollback", all_sessions=True, **options)
        assert [file["path"] for file in plan["files"]] == ["src/2.py", "src/3.py"]


async def test_projects_below_the_folder_are_found_and_a_broken_one_can_start_anew(project, agent):
    agent.bash(SED)
    agent.stop()
    async with editing(project, root=project.root.parent) as editor:
        await editor.shows((UNCLAIMED, f"project/{FILE}"))
        assert not editor.questions

        project.run("stop")
        [ledger] = project.ledger_files()
        ledger.write_bytes(ledger.read_bytes().replace(b"s/9/99/", b"s/9/98/"))
        await editor.until(lambda: "ledger broken" in editor.statuses[-1].text)
        editor.answer = "Start a new ledger"
        await editor.fix("project/.nightledger.yaml", 1, "Start a new ledger")
        await editor.says("clean")


async def test_results_of_checks_and_prove_are_information(project, agent):
    agent.edit("src/a.py", "Hello", "Hi")
    agent.bash("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=src pytest -q")
    agent.stop()
    project.append(".nightledger.yaml", 'checks: ["true"]\n')
    async with editing(project) as editor:
        await editor.run("debrief", verify=True, quiet=True)
        await editor.run("prove", quiet=True)
        await editor.shows(("change-unnoticed", "src/a.py"), ("check-passed", ".nightledger.yaml"))
        assert (editor.lines("src/a.py"), editor.statuses[-1].text) == ([(2, 2)], "clean")
        await editor.fix("src/a.py", 2, "Accept this change")
        assert not editor.at("src/a.py")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Stop it first, or add --force.", "Stop it first."),
        ("See `nightledger verify`. To go on all the same, add --force.", "See “Verify”."),
        ("Name it with --session.", "Name it with `session`."),
        ("Run `git fetch --unshallow`.", "Run `git fetch --unshallow`."),
    ],
)
def test_errors_name_the_editors_actions(said, expected):
    assert for_editor(said) == expected
