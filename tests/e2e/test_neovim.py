"""The plugin that `nightledger setup neovim` installs, in a real Neovim."""

import tomllib

import psutil

from tests.harness.neovim import Neovim
from tests.harness.project import APP
from tests.harness.report import UNCLAIMED

FILE = "src/app.py"
STATUSLINE = "vim.api.nvim_eval_statusline([[%{v:lua.require'nightledger'.statusline()}]], {}).str"
BUFFER = "table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\\n')"


def test_run_is_watched_reviewed_and_rolled_back(project, agent):
    project.run("setup", "neovim")
    with Neovim(project, plugin=True) as editor:
        editor.until(STATUSLINE, "NL clean")
        agent.bash(f"sed -i s/9/99/ {FILE}")
        agent.bash("echo x >> src/a.py")
        _, found = editor.wait_for((UNCLAIMED, FILE), (UNCLAIMED, "src/a.py"))
        assert (found.first, found.last) == (9, 9)
        editor.until(STATUSLINE, "NL 2 findings")

        editor.command("Nightledger findings")
        assert editor.lua("return #vim.fn.getqflist()") == 2
        editor.command("cclose | edit src/a.py | bdelete | edit src/a.py | 3")
        editor.wait_for((UNCLAIMED, FILE), (UNCLAIMED, "src/a.py"))
        editor.answer("Accept this change")
        editor.lua("vim.lsp.buf.code_action()")
        editor.wait_for((UNCLAIMED, FILE))

        # A file with no filetype, and outside the scope, saved during a long command.
        call = agent.begin_bash("true")
        for path in ("NOTES", "README.md"):
            editor.command(f"edit {path} | call append(0, 'mine') | write")
        agent.complete(call)
        agent.stop()
        editor.command("Nightledger debrief")
        editor.until(f"{BUFFER}:find('sed -i s/9/99/', 1, true) ~= nil")
        editor.until(STATUSLINE, "NL 1 finding")
        origins = project.debrief().origins
        assert origins["NOTES"] == origins["README.md"] == "human"

        editor.answer("Roll back")
        editor.command("Nightledger rollback")
        editor.wait_for()
        assert (project.read(FILE), project.read("NOTES")[:5]) == (APP, "mine\n")

        [ledger] = project.ledger_files()
        ledger.write_bytes(ledger.read_bytes().replace(b"echo x", b"echo y"))
        editor.until(STATUSLINE, "NL ledger broken, 1 finding")
        editor.command("Nightledger verify")
        editor.until("editor.messages[#editor.messages]:find('was changed after') ~= nil")


def test_night_is_reviewed_hunk_by_hunk(project, agent):
    agent.bash(f"sed -i -e 2s/2/22/ -e s/9/99/ {FILE}; find src -name old.py -delete")
    agent.stop()
    project.run("setup", "neovim")
    place = "vim.fn.expand('%:t') .. ':' .. vim.fn.line('.')"
    with Neovim(project, plugin=True) as editor:
        editor.command("Nightledger review")
        editor.until(place, "app.py:2")
        editor.until("#vim.api.nvim_list_wins()", 2)
        editor.command("normal ]f")
        editor.until(place, "app.py:9")
        editor.command("normal [f")
        editor.until(place, "app.py:2")
        editor.command("Nightledger accept-hunk")
        editor.until(place, "app.py:9")
        editor.command("Nightledger undo")
        editor.until(place, "app.py:2")
        editor.answer("Accept this change")
        editor.lua("vim.lsp.buf.code_action()")
        editor.until(place, "app.py:9")

        editor.answer("Save and go on")
        editor.command("call append(0, '# mine') | Nightledger revert-hunk")
        editor.until(f"{BUFFER}:find('-OBSOLETE', 1, true) ~= nil")
        editor.command("Nightledger revert-hunk")
        editor.until(STATUSLINE, "NL clean")
        editor.command(f"buffer {FILE}")
        editor.until(f"{BUFFER} .. '\\n'", "# mine\n" + APP.replace("two = 2", "two = 22"))
    assert (project / "src/old.py").exists()


def test_plugin_sets_up_checks_health_and_recovers(repo):
    repo.run("setup", "neovim")
    with Neovim(repo, plugin=True) as editor:
        editor.command("edit src/a.py")
        assert editor.lua(f"return {{ {STATUSLINE}, #vim.lsp.get_clients() }}") == ["", 0]
        editor.command("Nightledger init src/** --goal Tidy up")
        editor.until(STATUSLINE, "NL clean")
        assert "goal: Tidy up" in repo.read(".nightledger.yaml")
        repo.agent().bash(f"sed -i s/9/99/ {FILE}")
        editor.wait_for((UNCLAIMED, FILE))

        editor.lua("""
            editor.seen = {}
            local function note() editor.seen[require('nightledger').statusline()] = true end
            vim.api.nvim_create_autocmd('User', { pattern = 'NightledgerStatus', callback = note })
        """)
        children = psutil.Process(editor.lua("return vim.fn.getpid()")).children()
        [server] = [child for child in children if "lsp" in child.cmdline()]
        server.kill()
        editor.until("editor.seen['NL server died']")
        editor.until(STATUSLINE, "NL 1 finding")
        assert len(editor.wait_for((UNCLAIMED, FILE))) == 1
        assert editor.lua("return #vim.lsp.get_clients({ bufnr = 0 })") == 1

        editor.command("checkhealth nightledger")
        editor.until(f"{BUFFER}:find('reach the recorder') ~= nil")
        assert "ERROR" not in editor.lua(f"return {BUFFER}")


def test_other_editors_are_told_what_to_do(repo):
    helix = tomllib.loads(repo.says("setup", "helix").split("\n\n", 1)[1])
    assert helix["language-server"]["nightledger"]["args"][-1] == "lsp"
    assert "cursor --install-extension" in repo.says("setup", "cursor")
    assert "Use neovim, helix" in repo.says("setup", "notepad", status=2)
