"""What is over a limit in docs/limits.md is refused, with little memory and processor time."""

import json
import shutil

import pytest

from nightledger.ledger import receipt_file
from nightledger.names import RECEIPTS_FOLDER
from nightledger.recorder.client import MAX_PAYLOAD_BYTES
from nightledger.shell import parsing
from tests.fuzz.targets import DATA
from tests.harness.home import BIN
from tests.harness.in_process import InProcessProject, in_process

# Processor time, unlike the clock's, does not depend on what else the machine is doing.
CAPPED = ("bash", "-c", 'ulimit -d 600000 -t 20 && exec "$@"', "capped")
SAMPLE = (DATA / "receipts/v1.jsonl").read_bytes()
DEEP = "[" * 200_000

COMMAND_LINES = {
    "long": "x" * (parsing.MAX_COMMAND_CHARS + 1),
    "deep": "$(" * 500 + ")" * 500,
    "doubling": "A=ab;" + "A=$A$A;" * 60 + "echo $A",
    "starting itself": """A='bash -c "$A"; bash -c "$A"'; bash -c "$A" """,
    "repeating": f"A={'x' * 90_000};" + "rm $A;" * 1000,
    "many commands": "cd a;" * 39_000,
    "many redirects": "x " + ">a " * 60_000,
    "many words": "env " * 49_000 + "x",
    "unpaired": ")" * 199_000,
}
READ_LINES = """
import json, sys
from nightledger.shell import parse
print([name for name, line in json.load(sys.stdin).items() if parse(line, "/p").understood])
"""


def capped(project, *arguments, status, stdin=""):
    project.env["NIGHTLEDGER_RESIDENT"] = "0"
    done = project.execute(*CAPPED, project.program, *arguments, status=status, stdin=stdin)
    return done.stdout + done.stderr


@pytest.fixture
def folder(tmp_path, home):
    yield InProcessProject(tmp_path / "folder", home)
    shutil.rmtree(tmp_path / "folder")


@pytest.fixture
def project(tmp_path, home):
    with in_process(tmp_path / "project", home) as project:
        yield project


def test_the_cap_bites(folder):
    done = folder.execute(*CAPPED, BIN / "python", "-c", "bytearray(2**30)", status=1)
    assert "MemoryError" in done.stderr


def test_command_lines(folder):
    lines = json.dumps(COMMAND_LINES | {"wrapped": "env " * (parsing.MAX_WORDS // 2) + "x"})
    understood = folder.execute(*CAPPED, BIN / "python", "-c", READ_LINES, stdin=lines).stdout
    assert understood == "['wrapped']\n"


def test_events(project):
    project.agent()
    start = '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": '
    for rest in (DEEP, "[" * 600 + "]" * 600 + "}"):
        assert "nested more than 200" in capped(
            project, "hook", "claude", status=0, stdin=start + rest
        )
    huge = f'{start}"{"x" * MAX_PAYLOAD_BYTES}"}}'
    assert "could not read" in capped(project, "hook", "claude", status=0, stdin=huge)
    assert project.debrief().codes == {"recording-gap"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("#" * 300_000, "over 256 kB"),
        (f"scope: {DEEP}", "nested more than 20 deep"),
        (f"scope: [{'a,' * 120_000}]", "more than 20000 values"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "more than 20000 values",
        ),
    ],
    ids=["long", "deep", "wide", "aliases"],
)
def test_settings(folder, text, said):
    folder.seed({".nightledger.yaml": text}).git("switch", "-qc", "work")
    assert said in capped(folder, "attest", status=2)


def test_a_glob_that_would_take_years_to_fail(folder):
    folder.seed({".nightledger.yaml": "scope: ['*a*a*a*a*a*a*a*b']\n"}).git("switch", "-qc", "work")
    folder.seed({"a" * 250: ""})
    assert "out-of-scope" in capped(folder, "attest", status=1)


def test_ledgers_and_receipts_that_are_given(folder):
    with (folder / "huge.jsonl").open("wb") as file:
        file.truncate(2**30 + 1)
    assert "limit of 1 GB" in capped(folder, "verify", "--ledger", "huge.jsonl", status=2)
    folder.write("deep.jsonl", (DATA / "nightwatch/signed.jsonl").read_text() + DEEP)
    assert "chain-broken" in capped(folder, "verify", "--ledger", "deep.jsonl", "--json", status=1)


@pytest.mark.parametrize(
    ("count", "padding", "status", "said"),
    [
        (1, b" " * receipt_file.MAX_BYTES, 1, "limits of 32 MB"),
        (1, b"\n" * receipt_file.MAX_LINES, 1, "50,000 lines"),
        (50, b" " * 2**20, 2, "over 32 MB together"),
        (51, b"", 2, "the limit is 50"),
    ],
    ids=["large", "long", "large together", "many"],
)
def test_receipts_that_a_branch_brings(folder, count, padding, status, said):
    folder.seed().git("switch", "-qc", "work")
    folder.seed({f"{RECEIPTS_FOLDER}/{n}.jsonl": SAMPLE + padding for n in range(count)})
    assert said in capped(folder, "attest", status=status)


def test_a_decision_log(project):
    project.write("DECISION_LOG.md", "> " * 2**20 + "x")
    assert "2 MB" in capped(project, "decisions", "due", status=2)
