"""What the recorder answers and records when a rule is hit, also when it is in trouble."""

import errno
import os

import pytest

from nightledger.audit.policy_hits import hit_findings
from nightledger.recorder import client, hook_recorder
from nightledger.report.catalogue import LANGUAGES, Catalogue
from nightledger.report.findings import advice, headline
from nightledger.system.locks import locked
from tests.policy.hooks import call_fields, denial, payload, rule

RULES = [
    rule("block", "stop", regex=r"stop_\d+"),
    rule("redact", "cut", regex=r"cut_\d+"),
    rule("warn-and-allow", "warn", regex=r"warn_\d+") | {"severity": "high"},
    rule("log-only", "log", regex=r"log_\d+"),
]


@pytest.fixture
def hooks(start):
    return start(rules=RULES)


def stored(hooks, home):
    tops = (hooks.recorder.project.store, home.path)
    return b"".join(f.read_bytes() for top in tops for f in top.rglob("*") if f.is_file())


def hits(hooks):
    return [(hit.rule, hit.outcome) for record in hooks.records() for hit in record.facts.hits]


def test_each_action_on_a_prompt(hooks):
    blocked, cut = hooks.prompt("use stop_1"), hooks.prompt("use cut_1 now")
    assert blocked["decision"] == cut["decision"] == "block"
    assert "`stop`" in blocked["reason"]
    assert cut["reason"].endswith("\nuse REDACTED now")
    assert "turn_start" not in [record.kind for record in hooks.records()]

    warned = hooks.prompt("use warn_1")
    assert "decision" not in warned
    assert "`warn`" in warned["hookSpecificOutput"]["additionalContext"]
    assert hooks.prompt("use log_1") == {}
    assert [outcome for _, outcome in hits(hooks)] == ["blocked", "blocked", "warned", "logged"]


def test_each_action_on_a_call(hooks, home):
    hooks.prompt()
    assert "`stop`" in denial(hooks.bash("send stop_4711"))
    cut = hooks.bash("send cut_4711")
    assert cut["hookSpecificOutput"]["updatedInput"] == {"command": "send REDACTED"}
    assert "permissionDecision" not in cut["hookSpecificOutput"]
    assert "`cut`" in cut["systemMessage"]
    assert "`warn`" in hooks.bash("touch warn_4711")["hookSpecificOutput"]["additionalContext"]
    assert hooks.bash("pytest -k log_4711", output="FAILED a.py::log_4711\n1 failed in 1s") == {}
    hooks.stop("The tests for log_4711 pass.")

    assert b"_4711" not in stored(hooks, home)
    findings = [finding for record in hooks.records() for finding in hit_findings(record)]
    assert [finding.severity for finding in findings] == ["warning", "warning", "error", "info"]
    for words in map(Catalogue, LANGUAGES):
        assert "send [REDACTED]" in headline(findings[0], words)
        assert f"--seq {findings[0].seq}" in str(advice(findings[0], words))


def test_hits_are_findings_until_they_are_accepted(hooks):
    hooks.prompt("stop_1")
    hooks.prompt()
    hooks.bash("send cut_1")

    first, second = hooks.findings()
    assert (first.code, second.code) == ("policy-hit", "policy-hit")
    hooks.accept(seqs=(first.seq,))
    assert hooks.findings() == [second]


def test_a_refused_call_is_no_suspect(hooks):
    hooks.prompt()
    assert hooks.refuses("make stop_1")
    hooks.bash("make", lambda: (hooks.root / "out.txt").write_text("made\n"))

    [unclaimed] = [finding for finding in hooks.findings() if finding.path == "out.txt"]
    assert unclaimed.params["calls"] == "make"


def test_an_event_that_comes_again_gets_the_same_answer_and_one_record(hooks):
    call = payload(hooks.root, "PreToolUse", **call_fields("Bash", {"command": "send stop_1"}))
    first = hooks.send_raw(call, "e1")

    assert denial(first)
    assert hooks.send_raw(call, "from-a-second-hook") == first
    hooks.restart()
    assert hooks.send_raw(call, "e1") == first
    hooks.write(".nightledger.yaml")
    hooks.accept(paths=(".nightledger.yaml",))
    assert hooks.send_raw(call, "e1") == first
    assert hits(hooks) == [("stop", "blocked")]


def test_rules_hold_with_a_damaged_key_and_their_hits_arrive_later(hooks, home):
    key = home.signing_key.read_bytes()
    home.signing_key.write_bytes(b"damaged")
    hooks.write(".nightledger.yaml", rules=[rule("block", "new", regex=r"new_\d+")])
    hooks.restart()

    reply = hooks.bash("send stop_4711")
    assert denial(reply)
    assert "could not record" in reply["systemMessage"]
    assert hooks.prompt("new_4711")["decision"] == "block"
    assert b"_4711" not in stored(hooks, home)

    home.signing_key.write_bytes(key)
    hooks.stop()
    assert hits(hooks) == [("stop", "blocked"), ("new", "blocked")]


def test_rules_hold_while_the_lock_is_busy(hooks, monkeypatch):
    monkeypatch.setattr(hook_recorder, "_HOOK_LOCK_SECONDS", 0)
    with locked(hooks.recorder.project.lock, 1):
        reply = hooks.bash("send cut_1")
    assert reply["hookSpecificOutput"]["updatedInput"] == {"command": "send REDACTED"}


def test_rules_hold_on_a_full_disk(hooks, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        assert hooks.refuses("send stop_1")


def test_a_call_that_was_cut_off_for_its_size_is_refused(hooks, monkeypatch):
    monkeypatch.setattr(client, "MAX_PAYLOAD_BYTES", 1000)
    call = payload(hooks.root, "PreToolUse", **call_fields("Bash", {"command": "a" * 2000}))

    assert "too large" in denial(hooks.send_raw(call[:1000]))
    assert hooks.send_raw(call[:300]).keys() == {"systemMessage"}
