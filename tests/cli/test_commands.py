"""The commands, as a person meets them."""

import json
import re
import shutil
import sys

import pytest
import typer

from nightledger.cli import app
from nightledger.cli.app import spread_lists
from tests.harness.tools import CHECKOUT

PATCH = "sed -i 's/nine = 9/nine = 99/' src/app.py"


@pytest.fixture
def night(repo):
    project = repo.init("--goal", "Tidy *up*", "--scope", "src/**", "--scope", "tests/**")
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash(PATCH)
    agent.write("docs/new.md", "New\n")
    agent.stop()
    return project


def test_init_says_what_to_do_next(repo):
    said = repo.says("init", "--agent", "claude", "--scope", "src/**", "*.md")

    assert "Restart Claude Code" in said
    assert "src/**, *.md" in said
    assert repo.git("status", "--porcelain") == "?? .nightledger.yaml"


def test_the_debrief_in_each_form(night):
    text = night.says("debrief", "--md", "report.md")
    chinese = night.says("debrief", "--lang", "zh")

    assert text.startswith("Needs attention: 2 findings")
    for part in ("src/app.py:9", PATCH, "accept src/app.py", "1 of 2 changed files", "intact"):
        assert part in text
    assert re.search(r"Findings.*Changed files.*Tidy \*up\*.*Timeline", text, re.DOTALL)
    assert chinese.startswith("需要关注")
    assert PATCH in chinese
    assert f"`{PATCH}`" in night.read("report.md")
    assert "Tidy \\*up\\*" in night.read("report.md")
    assert {path for _, path in night.debrief().flagged} == {"src/app.py", "docs/new.md"}


def test_status_sessions_and_log_agree(night):
    status, [session] = night.json("status", cwd="src"), night.json("sessions")["sessions"]
    records = night.json("log", "--session", session["session"][:6])["records"]

    assert (status["recording"], status["verdict"]) == (True, "attention")
    assert status["findings"] == {"error": 0, "warning": 2, "info": 0}
    assert (session["calls"], session["files"], session["goal"]) == (3, 2, "Tidy *up*")
    origins = [change["origins"] for record in records for change in record["changes"]]
    assert origins == [["edit"], ["shell"], ["edit"]]
    assert PATCH in night.says("log")
    assert session["session"][:8] in night.says("sessions")
    assert "on for claude" in night.says("status")


def test_since_covers_every_worktree(night, make_project):
    other = make_project("other")
    night.git("worktree", "add", "-q", str(other.root))
    other.init(commit=False).agent().bash("echo x > src/there.py")
    other.run("stop")
    night.git("worktree", "remove", "--force", str(other.root))

    report = night.json("debrief", "--since", "12h")

    assert {f["path"] for f in report["findings"]} == {"src/app.py", "docs/new.md", "src/there.py"}
    assert {s["worktree"] for s in report["sessions"]} == {str(night.root), str(other.root)}


def test_a_ledger_can_be_verified_elsewhere(night, make_project, home):
    elsewhere = make_project("elsewhere")
    shutil.copy(night.ledger_files()[0], elsewhere / "night.jsonl")
    shutil.copy(night.json("status")["public_key"], elsewhere / "key.pem")
    elsewhere.env["XDG_DATA_HOME"] = str(home.path / "nothing")

    unknown = elsewhere.json("verify", "--ledger", "night.jsonl", status=1)
    known = elsewhere.json("verify", "--ledger", "night.jsonl", "--pubkey", "key.pem")

    assert [finding["code"] for finding in unknown["findings"]] == ["signature-invalid"]
    assert known["chain"]["state"] == "intact"


def test_bad_usage_names_the_next_step(night, make_project):
    mistakes = {
        "debrief --lang fr": "en or zh",
        "debrief --since yesterday": "12h",
        "debrief --session nope": "nightledger sessions",
        "verify --ledger nope.jsonl": "no file nope.jsonl",
        "verify --pubkey README.md": "PEM",
        "accept": "--seq N",
        "accept src/nope.py": "nightledger debrief",
        "accept /etc/hostname": "outside the project",
        "init --agent nobody": "claude",
        "init --scope src/[a": "never closed",
        "uninstall --purge": "--yes",
    }
    for command, hint in mistakes.items():
        assert hint in night.says(*command.split(), status=2), command
    assert "nightledger init" in make_project("bare").says("status", status=2)


def test_doctor_passes_and_leaves_no_trace(project):
    report = project.json("doctor")

    assert [check["name"] for check in report["checks"] if check["ok"]] == [
        *("git", "settings", "key", "vault", "claude hooks", "recorder", "store")
    ]
    assert project.json("sessions") == {"sessions": []}
    assert project.recorders() == []


@pytest.mark.parametrize(
    ("damage", "name", "fix"),
    [
        (": > $XDG_DATA_HOME/nightledger/keys/signing.pem", "key", "nightledger keygen"),
        ("sed -i 's,/bin/python,/bin/gone,g' .claude/settings.local.json", "claude hooks", "init"),
        ("rm -r .claude", "hooks", "nightledger init"),
        ("echo 'scoop: []' >> .nightledger.yaml", "settings", "Correct that line"),
        ("sed -i '$d' .git/nightledger/main/ledger/*", "store", "nightledger verify"),
    ],
    ids=["key", "environment", "hooks", "settings", "store"],
)
def test_doctor_gives_each_failure_its_fix(project, damage, name, fix):
    project.sh(damage)

    checks = {check["name"]: check for check in project.json("doctor", status=1)["checks"]}

    assert fix in checks[name]["fix"]


def test_doctor_runs_no_command_that_came_with_a_clone(repo):
    repo.init("--shared")
    line = "nightledger hook claude"
    repo.write(
        ".claude/settings.json",
        repo.read(".claude/settings.json").replace(line, f"touch ran; {line}"),
    )

    assert "was not run" in repo.says("doctor", status=1)
    assert not (repo / "ran").exists()


def test_purge_asks_and_then_removes_the_store(night):
    night.run("uninstall", "--purge", stdin="n\n", status=1)
    assert night.ledger_files()

    night.run("uninstall", "--purge", stdin="y\n")

    assert not night.store.exists()
    assert not (night / ".claude").exists()
    assert "Nothing has been recorded" in night.says("verify", status=2)


def test_a_new_clone_in_an_old_place_starts_afresh_with_init(night):
    night.run("stop")
    shutil.rmtree(night.store)
    shutil.rmtree(night / ".claude")
    night.verify(status=1)

    assert "earlier ledger" in night.says("init")
    night.verify()


@pytest.mark.parametrize(("lang", "verdict"), [("en", "Needs attention"), ("zh", "需要关注")])
def test_the_demo_tells_its_story_and_keeps_to_its_folder(make_project, home, lang, verdict):
    place = make_project()
    place.env["TMPDIR"] = str(place.root)
    before = sorted(home.path.rglob("*"))

    said = place.says("demo", "--lang", lang)

    assert verdict in said
    example = (CHECKOUT / "README.md").read_text("utf-8").split("```\n")[3]
    varying = re.compile(r"\b[0-9a-f]{8}\b|\d{4}-\S+ \S+|#\d+|record \d+")
    shown = {*varying.sub("", example).splitlines()} - {"  …"}
    assert len(shown) > 10 and (lang == "zh" or shown <= {*varying.sub("", said).splitlines()})
    [launcher] = place.root.glob("*/run")
    assert str(launcher) in said
    report = json.loads(place.execute(launcher, "nightledger", "debrief", "--json").stdout)
    assert [(f["code"], f["path"]) for f in report["findings"]] == [
        ("guard-file-changed", ".env"),
        ("tests-failing", None),
        ("unclaimed-change", "src/prices.py"),
        ("unclaimed-change", "src/tax.py"),
        ("out-of-scope", "infra/deploy.yaml"),
        ("run-unfinished", None),
    ]
    assert sorted(home.path.rglob("*")) == before
    assert not list(place.root.glob("**/recorder.pid"))


def test_lists_are_spread_up_to_the_next_option():
    spread = spread_lists(["x", "--scope", "a", "b", "--goal", "g", "--", "--path", "c", "d"])

    assert spread == ["x", "--scope", "a", "--scope", "b", "--goal", "g", "--", "--path", "c", "d"]


def test_status_loads_nothing_that_only_recording_needs(project, agent):
    done = project.execute(sys.executable, "-X", "importtime", "-m", "nightledger", "status")

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"nightledger.recorder.journal", "psutil", "ruamel.yaml", "keyring", "httpx", "jinja2"}
    assert "nightledger.review.status" in loaded
    assert not loaded & heavy


def test_help_starts_with_the_daily_commands_and_lists_every_one(capsys):
    with pytest.raises(SystemExit):
        app.run(["--help"])

    shown = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    listed = re.findall(r"^│ ([a-z]+)  ", shown, re.MULTILINE)
    assert listed[:5] == ["init", "debrief", "accept", "rollback", "status"]
    assert {*listed} == {*typer.main.get_command(app.create_app()).commands}
    assert "<bool>" not in shown
