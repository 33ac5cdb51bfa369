"""The record."""

import contextlib
import importlib.util
import json
import os
import re
import resource
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.harness import tools
from tests.harness.agent import SETTINGS, Call, closing_event, installed_hooks
from tests.harness.home import Home
from tests.harness.project import Project
from tests.harness.report import NOT_COVERED
from tests.harness.waiting import wait_until

LOST_EVENTS = {"events-spilled", "recording-gap"}
SIGNATURE = re.compile(rb',"sig":"[^"]+"\}$', re.MULTILINE)
PACKAGE = Path(importlib.util.find_spec("nightledger").origin).parent


def record_a_session(project):
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("echo 'x = 1' > src/new.py")
    agent.stop().end()
    project.run("stop")


@pytest.fixture
def ledger(project):
    """The file that holds a finished session, with no recorder running."""
    record_a_session(project)
    return project.ledger_files()[-1]


def lines_of(file):
    return file.read_bytes().splitlines(keepends=True)


def backdated(line):
    return re.sub(rb'("ts": ?")\d{4}', rb"\g<1>1999", line, count=1)


@pytest.mark.parametrize("damage", ["edited", "respaced", "garbled", "removed", "swapped"])
def test_record_tampered_with(project, ledger, damage):
    lines = lines_of(ledger)
    line, following = lines[3:5]
    seq = json.loads(line)["seq"]
    lines[3:5] = {
        "edited": [backdated(line), following],
        "respaced": [b"{ " + line[1:], following],
        "garbled": [b"\xff not JSON\n", following],
        "removed": [following],
        "swapped": [following, line],
    }[damage]
    ledger.write_bytes(b"".join(lines))

    report = project.verify(status=1)
    assert (report["verdict"], report["chain"]["state"]) == ("untrusted", "broken")
    # Where a record is not in its place, either it or the one found there may be named.
    places = {seq, seq + 1} if damage in ("removed", "swapped") else {seq}
    assert report.found("chain-broken")[0]["seq"] in places
    assert project.debrief()["verdict"] == "untrusted"


def test_last_record_edited(project, ledger):
    *earlier, last = lines_of(ledger)
    ledger.write_bytes(b"".join([*earlier, backdated(last)]))

    report = project.verify(status=1)
    assert report["verdict"] == "untrusted"
    assert report.codes & {"chain-broken", "signature-invalid"}


@pytest.mark.parametrize("which", [0, -1])
def test_first_record_of_a_file_removed(project, ledger, which):
    record_a_session(project)
    file = project.ledger_files()[which]
    file.write_bytes(b"".join(lines_of(file)[1:]))

    (finding,) = project.verify(status=1).found("chain-broken")
    assert finding["seq"] == int(file.stem)


def test_damage_in_an_earlier_file(project, ledger):
    record_a_session(project)
    assert project.ledger_files()[-1] != ledger
    ledger.write_bytes(b"".join(lines_of(ledger)[:-1]))

    assert project.verify(status=1)["verdict"] == "untrusted"


@pytest.mark.parametrize("cut", ["one record", "three records", "the last file"])
def test_last_records_cut_off(project, ledger, cut):
    if cut == "the last file":
        record_a_session(project)
        project.ledger_files()[-1].unlink()
    else:
        ledger.write_bytes(b"".join(lines_of(ledger)[: -1 if cut == "one record" else -3]))

    report = project.verify(status=1)
    assert (report["verdict"], report["chain"]["state"]) == ("untrusted", "truncated")
    assert "chain-truncated" in report.codes


def test_further_recording_does_not_heal_a_cut(project, ledger):
    ledger.write_bytes(b"".join(lines_of(ledger)[:-4]))
    agent = project.agent()
    for n in range(4):
        agent.write(f"src/more{n}.py", "x = 1\n")
    agent.stop()

    assert project.verify(status=1)["verdict"] == "untrusted"


def test_signatures_stripped(project, ledger):
    for file in project.ledger_files():
        file.write_bytes(SIGNATURE.sub(b"}", file.read_bytes()))

    assert project.verify(status=1)["verdict"] == "untrusted"


@pytest.mark.parametrize("key", ["another key", "the same key"])
def test_chain_replaced_by_a_sound_one(project, ledger, home, tmp_path, key):
    owner = Home(tmp_path / "other-home") if key == "another key" else home
    with contextlib.closing(Project(tmp_path / "other", owner)) as other:
        record_a_session(other.seed().init())
        other.verify()
        shutil.rmtree(ledger.parent)
        shutil.copytree(other.ledger_files()[0].parent, ledger.parent)

    assert project.verify(status=1)["verdict"] == "untrusted"


def test_store_deleted(project, ledger):
    shutil.rmtree(project.store)

    assert project.verify(status=1)["verdict"] == "untrusted"


def test_init_does_not_heal_a_deleted_store(project, agent):
    agent.bash("echo 'x = 1' > src/new.py")
    agent.bash("nightledger stop && rm -rf .git/nightledger && nightledger init")
    agent.stop()

    assert project.verify(status=1)["verdict"] == "untrusted"


def test_store_deleted_by_the_agent(project, agent):
    agent.bash("echo 'x = 1' > src/new.py")
    agent.bash("rm -rf .git/nightledger")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    assert project.verify(status=1)["verdict"] == "untrusted"
    assert project.debrief()["verdict"] == "untrusted"


@pytest.mark.parametrize("moment", ["between calls", "during a call", "during an append"])
def test_recorder_killed(project, agent, moment):
    agent.edit("src/app.py", "two = 2", "two = 22")
    command = "sed -i 's/nine = 9/nine = 99/' src/app.py"
    assert project.recorders()
    if moment == "during a call":
        call = agent.begin_bash(command)
        project.kill_recorders()
        agent.complete(call)
    else:
        project.kill_recorders()
        if moment == "during an append":
            file = project.ledger_files()[-1]
            file.write_bytes(file.read_bytes() + lines_of(file)[-1][:40])
        agent.bash(command)
    agent.stop()

    report = project.debrief()
    assert report.lines() == {"src/app.py": [9]}
    assert report.origins == {"src/app.py": "shell"}
    assert project.verify()["chain"]["state"] == "intact"


def test_change_while_no_recorder_runs(project, agent):
    job = agent.background("echo 'x = 1' > src/late.py")
    project.kill_recorders()
    agent.release(job)
    agent.stop()

    assert project.debrief().lines() == {"src/late.py": [1]}


def test_frozen_recorder_does_not_hold_the_agent(project, agent):
    [recorder] = project.recorders()
    recorder.suspend()
    try:
        call = agent.begin_bash("echo 'x = 1' > src/new.py")
    finally:
        project.kill_recorders()
    agent.complete(call)
    agent.stop()

    assert project.debrief().lines() == {"src/new.py": [1]}
    assert project.verify(status=None)["chain"]["state"] == "intact"


@pytest.mark.parametrize("recorder", ["running", "not yet started", "in-process"])
def test_eight_hooks_at_once(project, recorder):
    agent = project.agent(NIGHTLEDGER_RESIDENT="0" if recorder == "in-process" else "1")
    if recorder != "running":
        project.run("stop")
    paths = [f"src/new{n}.py" for n in range(8)]
    calls = [Call("Write", {"file_path": str(project / p), "content": f"# {p}\n"}) for p in paths]

    def announcement(call):
        fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id}
        return agent.payload("PreToolUse", **fields)

    agent.send_raw("PreToolUse", *map(announcement, calls))
    for call in calls:
        agent.perform(call)
    endings = [agent.payload(event, **fields) for event, fields in map(closing_event, calls)]
    agent.send_raw("PostToolUse", *endings)
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == dict.fromkeys(paths, "edit")
    records = project.records()
    assert [record["seq"] for record in records] == list(range(len(records)))
    kinds = [record["kind"] for record in records]
    assert (kinds.count("call_start"), kinds.count("call_end")) == (8, 8)
    assert project.verify()["chain"]["state"] == "intact"


def huge_result(agent):
    call = Call("Bash", {"command": "cat big.log"}, response={"stdout": "log line\n" * 5_000_000})
    event, fields = closing_event(call)
    return agent.payload(event, **fields)


BAD_INPUT = {
    "nothing": lambda agent: b"",
    "broken JSON": lambda agent: agent.payload("PostToolUse")[:-9],
    "not an object": lambda agent: b"[1, 2]",
    "deep nesting": lambda agent: b"[" * 100_000,
    "unknown event": lambda agent: agent.payload("Teleport"),
    "wrong types": lambda agent: agent.payload("PostToolUse", tool_name=7, tool_input="x", cwd=[]),
    "invalid UTF-8": lambda agent: agent.payload(
        "PostToolUse", tool_name="Bash", tool_use_id="t", tool_input={"command": "echo @"}
    ).replace(b"echo @", b"echo \xff\xfe \\ud800"),
    "50 MB of noise": lambda agent: b"x" * 50_000_000,
    "50 MB of output": huge_result,
}


@pytest.mark.parametrize("kind", BAD_INPUT)
def test_bad_input(project, agent, kind):
    replies = agent.send_raw("PostToolUse", BAD_INPUT[kind](agent))
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    assert all(reply.keys() <= {"systemMessage"} for reply in replies)
    report = project.debrief(agent)
    assert report["chain"]["state"] == "intact"
    assert report.origins == {"src/app.py": "edit"}
    assert sum(file.stat().st_size for file in project.ledger_files()) < 100_000


@pytest.mark.parametrize("destination", ["ledger", "spool"])
def test_tokens_are_stored_nowhere(project, home, destination):
    # Put together here, so that no secret scanner takes this file for a leak.
    secrets = {
        "echo {}": "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6",
        "AWS_ACCESS_KEY_ID={0} printenv AWS_ACCESS_KEY_ID": "AKIA" + "Q7W3E9R5T1Y8U2I6",
        "echo 'Authorization: Bearer {}'; exit 1": "Zx81" + "kQp0Lm4Vb7Nc2Rt9Yw5Hs3Jd",
        "echo postgres://app:{}@db.example/app": "plum" + "Tr33Orbit",
        # Across the end of the preview, where cutting before redacting would leave the start.
        "echo " + "x " * 105 + "{}": "sk-ant-" + "api03-Fh4Jk8Lq2Wn6Zr0Tx5Vb9Mc3Pd7Sg1Ya",
    }
    if destination == "spool":
        project.run("stop")
        home.signing_key.write_bytes(b"")
    agent = project.new_agent().start()
    agent.prompt(f"Call it project marzipan and use {' and '.join(secrets.values())}")
    for command, secret in secrets.items():
        assert secret in agent.bash(command.format(secret), status=None).output
    agent.send_raw("PostToolUse", b'{"broken": "' + secrets["echo {}"].encode())
    agent.stop(f"I named it marzipan and used {secrets['echo {}']}")

    for text in ("marzipan", *(secret[:20] for secret in secrets.values())):
        assert project.places_holding(text) == [], text


@pytest.mark.parametrize("trouble", ["GIT_INDEX_FILE", "GIT_DIR", "index.lock"])
def test_inherited_git_state(project, make_project, trouble):
    other = make_project("other").seed({"other.txt": "other\n"})
    inherited = {
        "GIT_INDEX_FILE": {"GIT_INDEX_FILE": str(project / ".git/index")},
        "GIT_DIR": {"GIT_DIR": str(other / ".git"), "GIT_WORK_TREE": str(other.root)},
        "index.lock": {},
    }[trouble]
    project.run("stop")
    # A stale entry, which a careless `git status` would refresh.
    os.utime(project / "README.md", (1_000_000_000, 1_000_000_000))
    watched = [project / ".git/index", other / ".git/index"]
    if trouble == "index.lock":
        project.write(".git/index.lock", "held")
        watched.append(project / ".git/index.lock")
    before = [file.read_bytes() for file in watched]

    agent = project.agent(**inherited)
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("echo 'x = 1' > src/new.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/new.py": [1]})
    assert [file.read_bytes() for file in watched] == before
    assert not (other / ".git/nightledger").exists()


def test_init_twice_and_uninstall_keep_other_settings(repo):
    theirs = {
        "permissions": {"allow": ["Bash(ls:*)"]},
        "env": {"GREETING": "你好"},
        "hooks": {
            "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}],
            "Notification": [{"hooks": [{"type": "command", "command": "echo ding"}]}],
        },
    }
    repo.write(SETTINGS, json.dumps(theirs))

    once = repo.init(commit=False).snapshot()
    merged = json.loads(repo.read(SETTINGS))
    assert merged | {"hooks": theirs["hooks"]} == theirs
    assert theirs["hooks"]["PreToolUse"][0] in merged["hooks"]["PreToolUse"]
    assert len(installed_hooks(repo.root)["PreToolUse"]) == 2
    assert repo.git("status", "--porcelain") == "?? .nightledger.yaml"

    assert repo.init(commit=False).snapshot() == once

    repo.agent().stop().end()
    repo.run("uninstall")
    # A recorder that lived on might put its hooks back.
    wait_until(lambda: not repo.recorders(), "the recorder to stop")
    assert json.loads(repo.read(SETTINGS)) == theirs


@pytest.mark.parametrize("content", ['{"hooks": {,}', '["not", "an", "object"]', '{"hooks": 7}'])
def test_settings_that_do_not_parse_are_left_alone(repo, content):
    repo.write(SETTINGS, content)

    assert "settings.local.json" in repo.says("init", "--agent", "claude", status=None)
    assert repo.read(SETTINGS) == content


@contextlib.contextmanager
def files_cannot_grow(project, agent, size):
    """To the hooks and the recorder, the disk is full for any file of about this size."""

    def limit_recorders(limit):
        for recorder in project.recorders():
            recorder.rlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

    hooks, prefix = agent.hooks, f"ulimit -S -c 0; ulimit -S -f {size // 512}; "
    agent.hooks = {
        event: [entry | {"command": prefix + entry["command"]} for entry in entries]
        for event, entries in hooks.items()
    }
    limit_recorders(size)
    yield
    limit_recorders(resource.RLIM_INFINITY)
    agent.hooks = hooks


@pytest.mark.skipif(sys.platform != "linux", reason="limits a running process")
@pytest.mark.parametrize("full", ["the ledger's disk", "every disk"])
def test_disk_full(project, agent, full):
    for n in range(10):
        agent.bash(f"echo {n}")
    # Room for a part of a record, which must not be left behind.
    room = project.ledger_files()[-1].stat().st_size + 20
    with files_cannot_grow(project, agent, 0 if full == "every disk" else room):
        agent.bash("echo 'x = 1' > src/new.py")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    report = project.debrief()
    assert report.codes & LOST_EVENTS
    assert report.lines() == {"src/new.py": [1]}
    assert project.verify(status=None)["chain"]["state"] == "intact"


def test_key_file_empty(project, agent, home):
    project.run("stop")
    key = home.signing_key.read_bytes()
    home.signing_key.write_bytes(b"")
    agent.bash("echo 'x = 1' > src/new.py")

    assert agent.messages
    assert project.debrief().codes & LOST_EVENTS
    assert home.signing_key.read_bytes() == b""

    home.signing_key.write_bytes(key)
    agent.stop()

    report = project.debrief()
    assert report.codes & LOST_EVENTS
    assert report.lines() == {"src/new.py": [1]}
    assert report["chain"]["state"] == "intact"
    assert all(record["sig"] for record in project.records())


@pytest.mark.parametrize("dotfiles_in_git", [False, True])
def test_init_in_the_home_folder(make_project, home, dotfiles_in_git):
    project = make_project(home.path).seed({".profile": "\n"}, git=dotfiles_in_git)

    assert "home" in project.says("init", status=1).replace(str(home.path), "")
    assert not any((project / name).exists() for name in (".nightledger.yaml", ".claude"))


def test_init_at_the_root(make_project):
    # A root of the test's own, so that a broken refusal cannot write to the real one.
    root = make_project("root")
    needed = ["/usr", "/bin", "/lib", "/lib64", sys.base_prefix, sys.prefix, str(PACKAGE.parent)]
    script = """
        for folder; do mkdir -p ".$folder"; mount --rbind -o ro "$folder" ".$folder"; done
        mkdir -p dev proc tmp home/dev
        touch dev/null; mount --bind /dev/null dev/null; mount --rbind /proc proc
        exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/home/dev chroot . "$0" init
    """
    folders = filter(os.path.isdir, needed)
    refused = root.execute(
        *tools.unshare("--mount"), "sh", "-ec", script, root.program, *folders, status=1
    )

    assert re.search(r"\broot\b", refused.stdout + refused.stderr)
    assert "Traceback" not in refused.stderr
    assert not any((root / name).exists() for name in (".nightledger.yaml", ".claude"))


UNCOVERED = {
    "nested repository": ("git clone -q ../library src/thing", "echo more >> src/thing/lib.txt"),
    "submodule": (
        "git -c protocol.file.allow=always submodule add -q ../library src/thing",
        "echo more >> src/thing/lib.txt",
    ),
    "2 GB file": ("truncate -s 2G src/thing", "echo more >> src/thing"),
    "FIFO": ("mkfifo src/thing", "touch src/thing"),
}


@pytest.mark.parametrize("made_by", ["agent", "person"])
@pytest.mark.parametrize("kind", UNCOVERED)
def test_what_cannot_be_covered(project, make_project, kind, made_by):
    make_project("library").seed({"lib.txt": "library\n"})
    make, change = UNCOVERED[kind]
    if made_by == "person":
        project.sh(make)
    agent = project.agent()
    if made_by == "agent":
        agent.bash(make)
    agent.bash(change)
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    report = project.debrief()
    named = [(finding["path"], finding["severity"]) for finding in report.found(NOT_COVERED)]
    assert named == [("src/thing", "info")]
    assert report.origins["src/app.py"] == "edit"
    assert sum(file.stat().st_size for file in project.store.rglob("*")) < 1_500_000


def test_tracked_file_replaced_by_a_fifo(project, agent):
    agent.bash("find src -name app.py -delete && mkfifo src/app.py")
    agent.stop()

    assert project.debrief().lines() == {"src/app.py": []}


@pytest.mark.parametrize("deleted", ["environment", "package"])
def test_nightledger_is_gone_and_its_hooks_are_not(repo, tmp_path, deleted):
    environment = tmp_path / "an environment"
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/python*/site-packages")
    shutil.copytree(PACKAGE, packages / "nightledger")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    repo.execute(environment / "bin/python", repo.program, "init", "--agent", "claude")
    working = repo.agent(PATH="/usr/bin:/bin").stop()
    assert working.messages == ""
    repo.run("stop")

    shutil.rmtree(environment if deleted == "environment" else packages / "nightledger")
    agent = repo.agent(PATH="/usr/bin:/bin")
    agent.bash("echo 'x = 1' > src/new.py")
    agent.stop()

    assert re.search(r"(?i)\bnot(hing)?\b.*record", agent.messages)
    assert all(reply.keys() == {"systemMessage"} for reply in agent.replies)
