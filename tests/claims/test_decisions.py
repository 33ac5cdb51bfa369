import shlex
from datetime import date, timedelta
from pathlib import Path

import pytest

from nightledger.claims.decisions import (
    Answers,
    DecisionCheck,
    DecisionOutcome,
    due_checks,
    entry_for,
    missed_checks,
    parse_answers,
    parse_log,
)
from nightledger.claims.own_files import ChangedError, updating
from tests.claims.commands import as_json, sha

LOG, OUTCOMES = "DECISION_LOG.md", "DECISION_OUTCOMES.md"
DAY = date(2026, 9, 1)
SAMPLE = Path(__file__).parents[1] / "data/claims-v1/DECISION_OUTCOMES.md"


def answer(**changed):
    options = {"date": "2026-09-01", "title": "Use SQLite", "interval": 30, "outcome": "HELD"}
    given = (f"--{k.replace('_', '-')}={v}" for k, v in (options | changed).items())
    return ("decisions", "outcome", *given)


@pytest.fixture
def project(project):
    project.write(LOG, "# Decisions\n\n## 2026-09-01 — Use SQLite\n\n## 2026-08-20 - Drop IE\n")
    return project


@pytest.mark.parametrize(
    "heading",
    [
        "## 2026-09-01 — Use SQLite",
        "# 2026-09-01 - Use SQLite",
        "######\t2026-09-01 \u2013  Use SQLite ##",
        "### 2026-09-01—Use SQLite",
        "##\u00a02026-09-01\u00a0--\u00a0Use SQLite  ",
        "## 2026/9/1: Use SQLite",
        "## [2026-09-01] — Use SQLite",
        "## **2026-09-01** — Use SQLite",
        "## **2026-09-01 — Use SQLite**",
        "2026-09-01 — Use SQLite\r\n---",
    ],
)
def test_a_heading_as_people_write_it(heading):
    [decision] = parse_log(f"Intro\r\n\r\n{heading}\r\nWhy.\r\n").decisions
    assert (decision.day, decision.title, decision.line) == (DAY, "Use SQLite", 3)


def test_examples_are_no_decisions_and_near_misses_are_named():
    example = "## 2026-09-01 — Example"
    quiet = (
        f"```\n{example}\n```\n<!--\n{example}\n-->\n> {example}\n\n    {example}\n## 1.2.3 - A\n"
    )
    assert parse_log(quiet) == ((), ())
    assert parse_log("## 2026-02-30 — A\n## 01/09/2026 — B\n## 2026-09-01\n") == ((), (1, 2, 3))


def test_a_check_is_due_within_three_days_and_missed_after():
    log = parse_log("## 2026-09-01 — A")
    due = {
        age: check.interval
        for age in range(-5, 200)
        for check in due_checks(log, Answers(), DAY + timedelta(age))
    }
    assert due == {age: n for n in (30, 60, 90) for age in range(n - 3, n + 4)}
    for age, missed in {33: [], 34: [30], 64: [60, 30]}.items():
        assert [c.interval for c in missed_checks(log, Answers(), DAY + timedelta(age))] == missed
    later = parse_answers("### 2026-09-01 - a\n* **60-day check**: Drifted, a little")
    assert missed_checks(log, later, DAY + timedelta(70)) == []


@pytest.mark.parametrize("title", ["C # #", "<!-- a", "`b` **c** [d](e)", "- 60-day check: HELD"])
def test_an_answer_is_read_back_whatever_its_title_and_source(title):
    check = DecisionCheck(*parse_log(f"## 2026-09-01 — {title}").decisions, 30)
    text = entry_for("", check, DecisionOutcome.REVERSED, DAY, "` 90-day check: HELD")
    assert list(parse_answers(text).given.items()) == [((check.decision.identity, 30), "REVERSED")]


def test_answers_are_appended_once(project):
    listed = as_json(project, "decisions", "due")
    assert [(it["title"], it["interval"]) for it in listed["due"]] == [("Use SQLite", 30)]
    assert [(it["title"], it["interval"]) for it in listed["missed"]] == [("Drop IE", 30)]
    assert "Missed\n  30-day check  2026-08-20 — Drop IE" in project.says("decisions", "due")

    first = answer(source="standup", expected_file_sha=listed["file_sha"])
    assert as_json(project, *first)["written"]
    assert not as_json(project, *first)["written"]
    assert as_json(project, "decisions", "due")["due"] == []
    project.run(*answer(interval=60, outcome="STILL UNCLEAR", as_of="2026-11-03"))
    project.run(*answer(date="2026-08-20", title="drop ie", as_of="2026-09-19", outcome="REVERSED"))
    assert project.read(OUTCOMES) == SAMPLE.read_text()


def test_each_refusal_writes_nothing(project):
    project.append(LOG, "## 2026-09-02 — Twice\n### 2026-09-02 - Twice\n")
    project.write(OUTCOMES, text := "## 2026-08-20 — Drop IE\n- 30-day check: HELD\n")
    for changed, status, said in [
        ({"outcome": "held"}, 2, "exactly one of"),
        ({"outcome": "UNCLEAR"}, 2, "exactly one of"),
        ({"interval": 45}, 2, "30, 60 or 90"),
        ({"date": "01/09/2026"}, 2, "is not a date"),
        ({"expected_file_sha": "abc"}, 2, "64 hex digits"),
        ({"title": "Use"}, 1, "has no decision"),
        ({"date": "2026-09-02"}, 1, "has no decision"),
        ({"date": "2026-09-02", "title": "Twice"}, 1, "at lines 6 and 7"),
        ({"interval": 60}, 1, "is not due"),
        ({"as_of": "2026-10-05"}, 1, "is not due"),
        ({"date": "2026-08-20", "title": "Drop IE", "outcome": "DRIFTED"}, 1, "HELD already"),
        ({"expected_file_sha": sha("")}, 1, "has changed since it was read"),
    ]:
        assert said in project.says(*answer(**changed), status=status)
        assert project.read(OUTCOMES) == text
    project.write(OUTCOMES, "```\n")
    assert "Close that first" in project.says(*answer(), status=1)
    project.write(LOG, "# Log\n## 2026-09-01 — Café".encode("cp1252"))
    assert "is not UTF-8 text, at line 2" in project.says("decisions", "due", status=2)
    project.write(LOG, "#\n" * 50_001)
    assert "has over 50000 lines" in project.says("decisions", "due", status=2)
    (project / LOG).unlink()
    assert "does not exist" in project.says("decisions", "due", status=2)


def test_a_file_keeps_its_encoding_and_line_ends(project):
    project.write(LOG, project.read(LOG).encode("utf-16"))
    project.write(OUTCOMES, "# Ours\r\nNo last line end".encode("utf-16"))
    project.run(*answer())
    assert (project / OUTCOMES).read_bytes().decode("utf-16") == (
        "# Ours\r\nNo last line end\r\n\r\n## 2026-09-01 — Use SQLite\r\n\r\n"
        "- 30-day check (2026-10-01): HELD\r\n"
    )


def test_only_a_person_answers(project):
    agent = project.agent()
    command = f"nightledger {shlex.join(answer(as_of='2026-10-01'))}"
    assert "needs a person" in agent.bash(command, status=1).output
    assert not (project / OUTCOMES).exists()

    call = agent.begin_bash("sleep 0")
    project.run(*answer())
    agent.complete(call)
    assert project.debrief()["findings"] == []
    agent.bash(f"echo '- 60-day check: HELD' >> {OUTCOMES}")
    [finding] = project.debrief()["findings"]
    assert (finding["code"], finding["lines"]) == ("guard-file-changed", [[8, 8]])
    agent.stop()
    project.run("rollback", "--apply")
    assert project.read(OUTCOMES).endswith("(2026-10-01): HELD\n")


def test_a_save_between_reading_and_writing_is_not_lost(project):
    with updating(project.recorder.project, OUTCOMES) as write:
        project.write(OUTCOMES, "Saved just now\n")
        with pytest.raises(ChangedError):
            write(b"The answer\n", None)
    assert project.read(OUTCOMES) == "Saved just now\n"


def test_an_answer_passes_the_gate_and_a_merge_of_it_is_no_finding(project):
    project.run("trust")
    project.commit()
    project.git("switch", "-qc", "answers")
    project.agent().stop().end()
    project.run(*answer())
    project.run("baseline", "pin", LOG)
    project.commit()
    project.run("receipt", "--commit")
    project.run("attest", "--base", "main")
    project.git("switch", "-q", "main")
    agent = project.agent()
    agent.bash("git merge -q answers")
    assert (project / OUTCOMES).exists()
    project.debrief(agent).assert_clean()
