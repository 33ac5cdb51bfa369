"""The main job on Windows, from `init` to `uninstall`. Run by Python there: `… FOLDER`.

It plays Codex, whose hooks run in `cmd` and whose commands are PowerShell's. It needs nothing but
Nightledger and git, and writes only in FOLDER.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from nightledger.agents.codex import Codex
from nightledger.agents.codex_trust import trust_key, trusted_hash
from nightledger.recorder.channel import address_of
from nightledger.recorder.launcher import start_resident

PROGRAM = Path(sysconfig.get_path("scripts"), "nightledger.exe")
SETTINGS = """\
scope: ["src/**"]
rules:
  - { id: no-billing, detect: { path_glob: ["src/billing/**", "~/.ssh/**"] }, action: block }
"""
FILES = {
    ".nightledger.yaml": SETTINGS,
    ".gitignore": "notes/\n",
    "notes/mine.txt": "The only copy.\n",
    "src/app.py": "one = 1\r\ntwo = 2\r\nthree = 3\r\n",
    "src/données.py": "a = 1\n",
    "src/old.py": "old = True\n",
}
# Python calls it executable by its name, and git does not.
MOVED = "src/mine.bat"

scratch = Path(tempfile.mkdtemp(dir=sys.argv[1])).resolve()
home, root = scratch / "home", scratch / "my project"
os.environ |= {"USERPROFILE": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def run(command, stdin=b""):
    done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, timeout=300)
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return done.stdout.decode()


def commit():
    run(["git", "add", "-A"])
    run(["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Work"])


def nightledger(*arguments):
    return run([PROGRAM, *arguments])


def hook(event, **fields):
    line = Codex.hooks.installed(root / Codex.hooks.local)[event]
    payload = {"hook_event_name": event, "session_id": "night", "cwd": str(root)} | fields
    reply = run(*Codex.hooks.runner.invocation(line, json.dumps(payload).encode()))
    assert "not record" not in reply, reply
    return reply


def call(tool, command, does, output=""):
    named = {"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": command[-60:]}
    assert "deny" not in hook("PreToolUse", **named)
    does()
    hook("PostToolUse", **named, tool_response=output)


def is_blocked(tool, command):
    return "no-billing" in hook("PreToolUse", tool_name=tool, tool_input={"command": command})


def replacing(path, old, new):
    return lambda: (root / path).write_bytes((root / path).read_bytes().replace(old, new))


def files():
    return {path: path.read_bytes() for it in ("src", "notes") for path in (root / it).iterdir()}


def set_up():
    (home / ".codex").mkdir(parents=True)
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    run(["git", "init", "-q", "--initial-branch=main"])
    nightledger("init", "--agent", "codex")
    nightledger("trust")
    commit()
    run(["git", "switch", "-qc", "work"])
    file = root / Codex.hooks.local
    config = f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n'
    for placed in Codex.hooks.ours(file):
        config += f"[hooks.state.{json.dumps(trust_key(file, placed))}]\n"
        config += f'trusted_hash = "{trusted_hash(placed)}"\n'
    (home / ".codex/config.toml").write_text(config)
    # Under Wine on a busy machine, a start takes longer than a hook waits.
    recorder = start_resident(root)
    while not address_of(root).exists() and recorder.poll() is None:
        time.sleep(0.1)
    assert "starts, and scans" in nightledger("doctor")


def work():
    hook("SessionStart", source="startup")
    hook("UserPromptSubmit", prompt="Go on.")
    patch = f"*** Update File: {root / 'SRC/App.py'}\n@@\n-two = 2\n+two = 22\n"
    call("apply_patch", patch, replacing("src/app.py", b"two = 2", b"two = 22"))
    call("Bash", f"Remove-Item '{root / 'src/old.py'}'", (root / "src/old.py").unlink)
    call("Bash", r"python fix.py src\données.py", replacing("src/données.py", b"1", b"2"))
    mine = root / "notes/mine.txt"
    call("Bash", r"Move-Item notes\mine.txt src\mine.bat", lambda: mine.rename(root / MOVED))
    failure = "FAILED tests\\test_a.py::test_a - assert 0\r\n1 failed in 0.02s\r\n"
    call("Bash", "python -m pytest -q | Select-Object -Last 3", lambda: None, failure)
    assert is_blocked("apply_patch", f"*** Add File: {root / 'src/Billing/a.py'}\n+a = 1\n")
    assert is_blocked("Bash", r"Get-Content src\billing\a.py")
    assert is_blocked("Bash", r"Get-Content $env:USERPROFILE\.ssh\id_ed25519")
    hook("Stop", last_assistant_message="All tests pass.")


def review():
    report = json.loads(nightledger("debrief", "--json"))
    flagged = {(f["code"], f.get("path")) for f in report["findings"] if f["severity"] != "info"}
    expected = {
        ("unclaimed-change", "src/données.py"),
        ("unclaimed-change", MOVED),
        ("tests-failing", None),
        ("policy-hit", None),
    }
    assert flagged == expected, report["findings"]
    origins = {change["path"]: change["origin"] for change in report["changes"]}
    edits, others = ["src/app.py", "src/old.py"], ["src/données.py", MOVED]
    assert origins == dict.fromkeys(edits, "edit") | dict.fromkeys(others, "shell")
    assert "données" in nightledger("debrief")
    assert json.loads(nightledger("verify", "--json"))["chain"]["state"] == "intact"


def look_in_an_editor():
    """With URIs as VS Code writes them: `file:///c%3A/…`."""
    folder = "file:///" + quote(root.drive.lower() + root.as_posix()[2:])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([PROGRAM, "lsp"], **pipes)

    def send(method, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def receive():
        headers = b"".join(iter(lambda: server.stdout.readline() or b"\r\n", b"\r\n"))
        return json.loads(server.stdout.read(int(headers.split()[1])))

    try:
        send("initialize", id=1, params={"processId": None, "rootUri": folder, "capabilities": {}})
        while receive().get("id") != 1:
            pass
        send("initialized", params={})
        while "donn" not in (said := receive().get("params") or {}).get("uri", ""):
            pass
        assert [it["code"] for it in said["diagnostics"]] == ["unclaimed-change"], said
    finally:
        server.kill()
        server.communicate()


def pass_the_gate():
    """With the options and variables that the Action gives it."""
    nightledger("accept", r"src\données.py", MOVED)
    commit()
    nightledger("receipt", "--base", "main")
    commit()
    summary = scratch / "summary.md"
    os.environ["GITHUB_STEP_SUMMARY"] = str(summary)
    nightledger("attest", "--github", "--base=main", "--scope=src/**")
    assert "Passed" in summary.read_text("utf-8")


def roll_back():
    nightledger("rollback", "--apply")
    assert files() == before, files()
    nightledger("rollback", "--undo", "--apply")


def leave():
    nightledger("uninstall", "--purge", "--yes")
    assert not (root / ".git/nightledger").exists()


try:
    set_up()
    before = files()
    for step in (work, review, look_in_an_editor, roll_back, pass_the_gate, leave):
        print(step.__name__, flush=True)
        step()
except BaseException:
    subprocess.run([PROGRAM, "stop"], cwd=root)
    raise
print("The night was recorded, reviewed and rolled back.")
