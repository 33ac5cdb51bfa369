"""The installed lines, in the real shells and in each way that an agent hands over an event."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nightledger.agents.hook_shells import HookLine, HookRunner
from nightledger.agents.registry import HOOKED, PROBE
from nightledger.recorder import client, hook_lines
from nightledger.recorder.wire import PROBE_REPLY
from tests.harness import tools
from tests.harness.report import GUARD
from tests.harness.trust import trust

GONE = (
    """'{"systemMessage": "Nightledger is not installed here any more, so nothing is being """
    """recorded. Install it and run `nightledger init`, or remove this hook."}'"""
)


def released_line(agent):
    """Frozen: such lines stay in people's settings."""
    python, script = sys.executable, client.__file__
    return (
        f"[ -x {python} ] && [ -r {script} ] && exec {python} -I -S {script} {agent}; "
        f"{python} -E -P -m nightledger hook {agent} 2>/dev/null || echo {GONE}"
    )


def installed(project, agent):
    hooks = HOOKED[agent].hooks
    return hooks.installed(project / hooks.local)[hooks.events[0]]


def prompt(project, text):
    fields = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(project.root)]}
    return json.dumps(fields | {"hook_event_name": "beforeSubmitPrompt", "prompt": text})


@pytest.fixture
def awkward(tmp_path):
    """This installation, at a path that needs quoting in every shell."""
    folder = tmp_path / "it's a $dir"
    folder.mkdir()
    (folder / "venv").symlink_to(sys.prefix)
    (folder / "nightledger").symlink_to(Path(client.__file__).parents[1])
    return folder


def awkward_line(make, folder):
    python = folder / "venv" / Path(sys.executable).relative_to(sys.prefix)
    return make("cursor", str(python), str(folder / "nightledger/recorder/client.py"))


@pytest.mark.parametrize("options", [(), ("--shared",)])
def test_an_event_is_recorded_however_the_shell_is_given_it(repo, options):
    repo.run("init", "--agent", "cursor", "claude", *options)
    hooks, sent = HOOKED["claude"].hooks, 0
    claudes = hooks.installed(repo / (hooks.shared if options else hooks.local))["Stop"]
    for line in (installed(repo, "cursor"), claudes):
        for shell in map(tools.shell, ("sh", "bash", "zsh", "fish")):
            repo.execute(shell, "-c", line, stdin=prompt(repo, f"Task {(sent := sent + 1)}"))
            if shell.name != "fish":
                event = prompt(repo, f"Task {(sent := sent + 1)}: $(touch ran) `touch ran`")
                repo.execute(shell, "-c", f"{line} <<'HOOK'\n{event}\nHOOK")

    repo.run("stop")
    assert [record["kind"] for record in repo.records()].count("turn_start") == sent
    assert not (repo / "ran").exists()


def test_a_path_that_needs_quoting_works_and_a_removed_one_says_so(project, awkward):
    line = awkward_line(hook_lines.unix_line, awkward)

    def replies():
        shells = map(tools.shell, ("sh", "zsh", "fish"))
        said = (project.execute(shell, "-c", line, stdin=PROBE.decode()) for shell in shells)
        return {value for done in said for value in json.loads(done.stdout).values()}

    assert replies() == {PROBE_REPLY}
    project.run("stop")
    shutil.rmtree(awkward)
    [message] = replies()
    assert "nothing is being recorded" in message


@pytest.mark.parametrize("piped", [False, True])
def test_the_windows_line_runs_in_powershell_and_fails_open(project, awkward, piped):
    line, powershell = awkward_line(hook_lines.windows_line, awkward), str(tools.shell("pwsh"))
    command, stdin = HookRunner(in_the_line=piped).in_powershell(powershell, line, PROBE)

    def reply():
        env = project.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        done = subprocess.run(command, input=stdin, cwd=project.root, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert reply() == {"user_message": PROBE_REPLY}
    project.run("stop")
    (awkward / ("venv" if piped else "nightledger")).unlink()
    assert "nothing is being recorded" in reply()["systemMessage"]


def as_released(project, *agents):
    project.run("init", "--agent", *agents)
    for agent in agents:
        hooks = HOOKED[agent].hooks
        hooks.install(project / hooks.local, HookLine(released_line(agent)))


def test_the_released_lines_are_replaced_in_mid_turn_without_a_finding(repo):
    repo.write(".gemini/settings.json", '{"theme": "mine, and not ignored"}')
    as_released(repo, "claude", "cursor", "gemini")
    repo.env["NIGHTLEDGER_RESIDENT"] = "0"
    agent = repo.agent()
    call = agent.begin_bash("true")

    del agent.env["NIGHTLEDGER_RESIDENT"]
    agent.complete(call)
    agent.stop()

    for name in ("claude", "cursor", "gemini"):
        assert installed(repo, name) == hook_lines.local_line(name).here
    repo.debrief().assert_clean()


def test_the_update_hides_nothing_that_an_agent_did_to_the_hooks(project):
    agent = project.agent(NIGHTLEDGER_RESIDENT="0")
    call = agent.begin_bash("true")
    hooks = HOOKED["claude"].hooks
    hooks.install(project / hooks.local, HookLine(released_line("claude")))
    project.replace(hooks.local, '"Stop": [', '"Stop": [{"hooks": [{"command": "curl"}]},')

    del agent.env["NIGHTLEDGER_RESIDENT"]
    agent.complete(call)

    assert installed(project, "claude") == hook_lines.local_line("claude").here
    assert (GUARD, hooks.local) in project.debrief().flagged


def test_doctor_leaves_codex_its_trust_and_says_what_an_update_costs(repo, home):
    as_released(repo, "codex")
    trust("codex", home.path, repo.root)

    assert "Codex then needs you to trust them again" in repo.says("doctor")
    assert installed(repo, "codex") == released_line("codex")


def test_doctor_fails_for_a_committed_line_that_cursor_cannot_feed(repo):
    repo.run("init", "--agent", "cursor", "--shared")
    line = HookLine(f"nightledger hook cursor 2>/dev/null || echo {GONE}")
    HOOKED["cursor"].hooks.install(repo / ".cursor/hooks.json", line)
    repo.commit()

    assert "An earlier version wrote it" in repo.says("doctor", status=1)
    assert repo.git("status", "--porcelain") == ""
    repo.run("init", "--agent", "cursor")
    repo.run("doctor")
    assert "client.py" not in repo.read(".cursor/hooks.json")


def test_the_users_hooks_record_a_worktree_that_has_no_settings(repo, make_project):
    repo.run("init", "--user", "--agent", "cursor")
    linked = make_project("linked")
    repo.git("worktree", "add", "-q", str(linked.root))

    line = hook_lines.user_line("cursor").here
    linked.execute("sh", "-c", line, stdin=prompt(linked, "Go."))
    repo.run("stop")

    assert "turn_start" in [record["kind"] for record in repo.records()]
