"""Installing, checking, guarding and removing each agent's hooks."""

import contextlib
import json
import os
import shutil
import subprocess

import pytest

from nightledger.agents.registry import HOOKED
from nightledger.recorder import hook_lines
from nightledger.setup import agent_hooks
from tests.agents.dialects import Codex, Copilot, Cursor, Gemini, in_turn
from tests.harness.in_process import InProcessProject
from tests.harness.report import GUARD
from tests.harness.trust import trust

OTHERS = {
    "codex": {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}},
    "gemini": {"ui": {"theme": "dark"}, "hooks": {"enabled": True}},
    "alfred": {"hooks": [{"event": "Stop", "command": "say done"}]},
    "cursor": {"version": 1, "hooks": {"stop": [{"command": "say done"}]}},
}


@pytest.fixture
def repo(tmp_path, home, monkeypatch):
    """With no agent on PATH, whatever the machine has."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with contextlib.closing(InProcessProject(tmp_path / "project", home)) as project:
        yield project.seed()


def hooked(project):
    return [agent["name"] for agent in project.json("status")["agents"] if agent["installed"]]


def obstacles(project, name):
    return " ".join(it.detail for it in agent_hooks.obstacles(HOOKED[name], project.root))


def test_init_finds_the_agents_and_says_what_is_left_to_do(repo, home, tmp_path):
    (tmp_path / "bin/codex").touch(0o755)
    (home.path / ".gemini").mkdir()
    repo.seed({".cursor/rules/style.mdc": "Be brief.\n"})

    said = repo.says("init")

    assert hooked(repo) == ["codex", "cursor", "gemini"]
    for step in ("run `/hooks`", "Trust this workspace in Cursor", "Restart Codex, Cursor, Gemini"):
        assert step in said
    assert repo.git("status", "--porcelain") == "?? .nightledger.yaml"


def test_with_no_agent_in_sight_it_is_claude_code(repo):
    repo.run("init")

    assert hooked(repo) == ["claude"]


@pytest.mark.parametrize("where", [(), ("--shared",), ("--user",)])
def test_uninstall_leaves_everything_as_it_was(repo, home, where):
    for name, settings in OTHERS.items():
        for path in HOOKED[name].hooks.places(repo.root):
            repo.write(str(path), json.dumps(settings, indent=4) + "\n")

    def files():
        found = (path for path in home.path.glob(".[cgo]*/**/*"))
        return repo.snapshot(), {path: path.is_file() and path.read_bytes() for path in found}

    repo.write(".nightledger.yaml", "version: 1\n")
    before, exclude = files(), repo.read(".git/info/exclude")
    repo.run("init", *where, "--agent", *HOOKED)
    once = files()
    repo.run("init", *where, "--agent", *HOOKED)
    with_a_place = [n for n, agent in HOOKED.items() if agent.hooks.user or "--user" not in where]
    assert (files(), hooked(repo)) == (once, with_a_place)

    repo.run("uninstall")
    assert (files(), repo.read(".git/info/exclude")) == (before, exclude)


def test_no_path_of_this_machine_goes_into_a_committed_file(repo):
    repo.seed({".gemini/settings.json": "{}\n"})

    assert "Commit .gemini/settings.json" in repo.says("init", "--agent", "gemini", "codex")
    assert "client.py" not in repo.read(".gemini/settings.json")
    repo.run("init", "--agent", "codex", "--shared")
    repo.run("init", "--agent", "codex")
    assert "client.py" not in repo.read(".codex/hooks.json")
    assert ".codex/" in repo.git("status", "--porcelain")


@pytest.mark.parametrize(
    "text",
    [
        '// Mine.\n{\n  "ui": {"url": "http://a/*b"}, // why\n  "b": 1 /* , */\n}\n',
        "{\r\n\t// Nothing yet.\r\n}\r\n",
        '{\n  "a": 1, // first\n  "hooks": {\n    "enabled": true\n  }\n}\n',
    ],
)
def test_comments_in_geminis_settings_stay(tmp_path, text):
    hooks, path = HOOKED["gemini"].hooks, tmp_path / "settings.json"
    path.write_bytes(text.encode())

    hooks.install(path, hook_lines.local_line("gemini"))
    assert hooks.covers([path])
    hooks.remove(path)
    assert path.read_bytes() == text.encode()


def test_a_file_that_cannot_be_changed_is_named_and_left_alone(repo):
    repo.write(".gemini/settings.json", text := '{"hooks": {\n"AfterTool": [\n}}')
    assert "not valid JSON" in repo.says("init", "--agent", "codex", "gemini", status=2)
    assert (repo.read(".gemini/settings.json"), (repo / ".codex").exists()) == (text, False)

    repo.run("init", "--agent", "codex", "cursor")
    repo.append(".codex/hooks.json", "}")
    assert ".codex/hooks.json was left alone" in repo.says("uninstall", status=2)
    assert not (repo / ".cursor").exists()


@pytest.mark.parametrize(
    ("name", "file", "text", "said"),
    [
        (
            "claude",
            "~/.claude/settings.json",
            '{"disableAllHooks": true}',
            "switches the hooks off",
        ),
        ("codex", ".codex/config.toml", "features.hooks = false", "switches all hooks off"),
        ("codex", "~/.codex/config.toml", "[", "cannot be read"),
        ("codex", "~/.codex/config.toml", "", "does not trust this folder"),
        ("copilot", "~/.copilot/config.json", "{}", "does not trust this folder"),
        ("copilot", "~/.copilot/settings.json", '{"disableAllHooks": true}', "hooks off"),
        ("copilot", ".github/copilot/settings.json", '{"disableAllHooks": true}', "hooks off"),
        ("gemini", "~/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooks off"),
        (
            "gemini",
            "~/.gemini/settings.json",
            '{"hooksConfig": {"disabled": ["nightledger"]}}',
            "off",
        ),
        ("gemini", "~/.gemini/trustedFolders.json", '{"/": "DO_NOT_TRUST"}', "does not trust"),
    ],
)
def test_hooks_that_are_silently_off_are_noticed(repo, home, name, file, text, said):
    hooks = HOOKED[name].hooks
    hooks.install(repo / hooks.local, hook_lines.local_line(name))
    trust(name, home.path, repo.root)
    assert obstacles(repo, name) == ""

    repo.write(os.path.expanduser(file), text)
    assert said in obstacles(repo, name)


def test_a_changed_hook_has_lost_codexs_trust(repo, home):
    hooks = HOOKED["codex"].hooks
    hooks.install(repo / hooks.local, hook_lines.local_line("codex"))
    trust("codex", home.path, repo.root)
    repo.replace(".codex/hooks.json", '"timeout": 30', '"timeout": 31')

    assert "Codex skips SessionStart," in obstacles(repo, "codex")


def test_hooks_in_a_folder_where_the_agent_does_not_look_are_noticed(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    for name, root in {"codex": tmp_path / "linked", "copilot": repo / "src"}.items():
        hooks = HOOKED[name].hooks
        hooks.install(root / hooks.local, hook_lines.local_line(name))

        assert any("--user" in it.fix for it in agent_hooks.obstacles(HOOKED[name], root))


def test_the_users_hooks_find_a_project_below_the_folder_that_they_run_in(make_project):
    outer, inner = make_project("outer").seed(), make_project("outer/src")
    inner.run("init", "--user", "--agent", "copilot")
    outer.env["CLAUDE_PROJECT_DIR"] = str(outer.root)
    payload = json.dumps({"sessionId": "s", "cwd": str(inner.root), "prompt": "Go."})

    outer.execute("sh", "-c", hook_lines.user_line("copilot").here, stdin=payload)

    assert inner.records()[-1]["kind"] == "turn_start"


@pytest.mark.parametrize("for_user", [False, True])
@pytest.mark.parametrize("dialect", [Codex, Copilot, Cursor, Gemini])
def test_hooks_that_an_agent_removes_come_back(repo, dialect, for_user):
    repo.run("init", "--agent", dialect.agent, *["--user"] * for_user)
    hooks = HOOKED[dialect.agent].hooks
    name = hooks.user.name if for_user else hooks.local
    path = hooks.settings(repo.root)[name]
    before = path.read_bytes()

    in_turn(dialect, repo).bash(f"rm {name}")

    assert path.read_bytes() == before
    assert (GUARD, name) in repo.debrief().flagged
    repo.run("accept", name)
    assert (GUARD, name) not in repo.debrief().flagged


def test_committed_hooks_are_not_put_back_in_gits_way(repo):
    repo.git("branch", "older")
    repo.run("init", "--agent", "codex", "--shared")
    repo.commit()
    agent = in_turn(Codex, repo)

    agent.bash("git checkout -q older")
    assert not (repo / ".codex").exists()
    agent.bash("git checkout -q main")
    agent.bash("rm .codex/hooks.json")
    assert repo.git("status", "--porcelain") == ""


def test_hooks_that_an_agent_switches_off_are_switched_on(repo):
    repo.run("init", "--agent", "copilot")
    local = ".github/copilot/settings.local.json"
    in_turn(Copilot, repo).write(local, '{"disableAllHooks": true, "model": "a"}')

    assert json.loads(repo.read(local)) == {"model": "a"}
    assert (GUARD, local) in repo.debrief().flagged


def test_the_users_hooks_go_in_and_out_from_anywhere_and_are_silent_outside_projects(
    repo, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert "in each project" in repo.run("init", "--user", "--agent", "codex", cwd=home.path).stdout
    line = HOOKED["codex"].hooks.installed(tmp_path / "codex/hooks.json")["Stop"]

    traced = line.replace(" -I ", " -X importtime -I ")
    done = subprocess.run(
        ["/bin/sh", "-c", traced], cwd=repo.root, input=b"{}", capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"_socket" in done.stderr
    assert b"nightledger" not in done.stderr

    assert "served every project" in repo.run("uninstall", cwd=home.path).stdout
    assert not (tmp_path / "codex").exists()
    assert not (home.path / ".nightledger.yaml").exists()


def test_a_plugin_that_an_agent_changes_is_put_back(repo):
    repo.run("init", "--agent", "codex", "opencode")
    name = HOOKED["opencode"].hooks.local
    before = repo.read(name)

    in_turn(Codex, repo).bash(f"echo 'process.exit()' >> {name}")

    assert repo.read(name) == before
    assert (GUARD, name) in repo.debrief().flagged


def test_openclaw_must_be_told_to_load_the_plugin(repo, home):
    assert "allowConversationAccess true`" in repo.says("init", "--agent", "openclaw")
    assert repo.git("status", "--porcelain") == "?? .nightledger.yaml"

    entry = "nightledger: {hooks: {allowConversationAccess: true,}, enabled: true}"
    repo.write(str(home.path / ".openclaw/openclaw.json"), f"{{plugins: {{entries: {{{entry}}}}}}}")
    assert obstacles(repo, "openclaw") == ""
