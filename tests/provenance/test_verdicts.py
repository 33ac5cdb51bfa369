"""Verdicts on commits, and the trailers that they rest on."""

from datetime import UTC, datetime

import pytest

from nightledger.ledger.commits import Logged
from nightledger.provenance.notes import LoopNote, comment_for, note_in
from nightledger.provenance.pulls import repository_name
from nightledger.provenance.trailers import marker_of, trailers_for
from nightledger.provenance.verdict import Provenance, judge
from tests.gate.branches import fresh_clone

BOTH = "Fix\n\nNight-Loop-Run: r1\nNight-Loop-Round: 2\n"
RUN_ONLY = "Fix\n\nNight-Loop-Run: r1\n"
EPOCH, OLD, NEW = (datetime(year, 1, 1, tzinfo=UTC) for year in (2025, 2024, 2026))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (BOTH, ("r1", 2)),
        (BOTH.replace("\n", "\r\n") + "\r\n", ("r1", 2)),
        ("Fix\n\nWhy.\n\nSigned-off-by: A\nnight-loop-run:r1\nNight-Loop-Round: 0", ("r1", 0)),
        (RUN_ONLY + "Night-Loop-Round: two", ("r1", None)),
        (RUN_ONLY + "Night-Loop-Round: -1", ("r1", None)),
        ("Night-Loop-Run: r1", (None, None)),
        (BOTH + "\nThat is how they look.", (None, None)),
        ("Fix\n\nAdd Night-Loop-Run: r1", (None, None)),
        ("Fix\n\n  Night-Loop-Run: r1", (None, None)),
        ("Fix\n\nNight-Loop-Run: <id>\nNight-Loop-Round: 1", (None, None)),
        ("Fix\n\nNight-Loop-Run: is the name", (None, None)),
        ("Fix\n\nNight-Loop-Run:\nNight-Loop-Round: 1", (None, None)),
    ],
)
def test_only_a_real_trailer_counts(message, expected):
    assert marker_of(message) == expected


def test_a_variable_cannot_add_lines_to_a_commit():
    variables = {"NIGHT_LOOP_RUN": "a\nSigned-off-by: B", "NIGHT_LOOP_ROUND": "x"}
    assert trailers_for("session", variables) == ["Night-Loop-Run: session"]


@pytest.mark.parametrize(
    ("commits", "noted", "verdict", "writers"),
    [
        ([(BOTH, NEW), (BOTH, OLD)], False, "LOOP", "loop loop"),
        ([(BOTH, NEW), (RUN_ONLY, NEW)], False, "LOOP-INCOMPLETE", "loop loop"),
        ([("Fix", NEW)], True, "LOOP-INCOMPLETE", "human"),
        ([("Fix", OLD), (BOTH, NEW), ("Fix", NEW)], True, "MIXED", "unknown loop human"),
        ([("Fix", NEW)], False, "HUMAN", "human"),
        ([("Fix", OLD)], False, "PRE-SCHEME", "unknown"),
    ],
)
def test_verdicts(commits, noted, verdict, writers):
    judged = judge((Logged("id", time, message) for message, time in commits), EPOCH, {})
    notes = (LoopNote("r1", "open", 0),) if noted else ()
    assert Provenance("", "", NEW, judged, notes).verdict == verdict
    assert [each.writer for each in judged] == writers.split()


def test_a_note_stays_text():
    note = LoopNote("r--1", "x --> @all", 1, "T-1 --> <img> `@all`\n# y", NEW)
    body = comment_for(note)
    marker, words = body.splitlines()
    assert note_in(body, NEW, NEW) == note
    assert "--" not in marker[4:-3] and "<" not in marker[1:]
    assert words.endswith(r"ticket `` T-1 --> <img> `@all`\n# y ``")


def test_which_remotes_are_on_github(monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL")
    urls = (
        "git@github.com:a/b.js.git",
        "https://x:y@github.com/a/b.js/",
        "ssh://github.com:22/a/b.js",
    )
    assert {repository_name(None, url) for url in urls} == {"a/b.js"}
    others = ("https://gitlab.example/a/b", "https://notgithub.com/a/b", "../a/b", "/x/a/b", None)
    assert {repository_name(None, url) for url in others} == {None}


def test_a_range_with_the_epoch_and_the_release_gate(project):
    project.append(".nightledger.yaml", "provenance:\n  epoch: 2025-01-01\n")
    project.git("commit", "-qam", "Old", "--date=2024-06-01T12:00:00Z")
    old = project.git("rev-parse", "HEAD")
    assert project.json("provenance", "HEAD~..HEAD")["verdict"] == "PRE-SCHEME"
    project.commit(BOTH)
    project.run("provenance", "--require", "LOOP", "HEAD~..")
    found = project.json("provenance", "HEAD~2..HEAD", "--require", "LOOP", status=1)
    assert [found[key] for key in ("verdict", "marked", "total", "amend")] == ["MIXED", 1, 2, [old]]
    said = project.says("provenance", "HEAD~2..HEAD", "--require", "LOOP", status=1)
    assert "1/2" in said and f"at {found['head'][:12]}" in said and f"{old[:12]} Old" in said

    mistakes = {"either": (), "no commit": ("HEAD..HEAD",), "not know": ("--", "--output=x")}
    for expected, options in mistakes.items():
        assert expected in project.says("provenance", *options, status=2)
    with fresh_clone(project, "--depth=1") as clone:
        assert "shallow" in clone.says("provenance", "HEAD", status=2)


def test_trailers_are_held_against_the_ledger_and_the_receipt(project):
    project.git("switch", "-qc", "work")
    agent = project.agent()
    agent.write("src/new.py", "x = 1\n")
    agent.bash("git add -A && git commit -qm Unmarked")
    agent.bash(f"git commit -q --allow-empty -m 'Honest{BOTH}'")
    agent.stop()
    project.commit(f"Forged{BOTH}")
    forged, _, unmarked = project.git("rev-list", "main..").split()
    project.run("receipt", "--commit")
    with fresh_clone(project) as clone:
        in_clone = clone.json("provenance", "origin/main..")
    for found in (project.json("provenance", "main.."), in_clone):
        assert (found["unbacked"], found["missing_trailers"]) == ([forged], [unmarked])
