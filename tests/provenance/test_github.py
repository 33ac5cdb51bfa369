"""Pull requests, notes, the sweep and the digest, against the stand-in."""

import json
import os
import time

from nightledger.provenance.notes import LoopNote, comment_for
from tests.provenance.hub import TOKEN

BOTH = "Fix\n\nNight-Loop-Run: r1\nNight-Loop-Round: 0\n"


def noted(pull, *events, run="r1"):
    for event in events:
        pull.comment(comment_for(LoopNote(run, event, 0)))
    return pull


def test_every_commit_counts_beyond_the_pages_and_the_limit(project, hub):
    hub.add(*[BOTH] * 120)
    hub.add(*[BOTH] * 260, "By hand")
    found = [project.json("provenance", "--pr", number) for number in "12"]
    assert [(f["verdict"], f["marked"], f["total"]) for f in found] == [
        ("LOOP", 120, 120),
        ("MIXED", 260, 261),
    ]
    assert {token for _, _, token in hub.requests} == {f"Bearer {TOKEN}"}


def test_notes_are_added_and_only_the_authors_count(project, hub, monkeypatch):
    pull = hub.add("No trailers")
    note = ("provenance", "note", "--pr", "1", "--event")
    assert "Name the run" in project.says(*note, "open", status=2)
    monkeypatch.setenv("NIGHT_LOOP_RUN", "r1")
    hub.viewer = "passer-by"
    assert "will not count" in project.says(*note, "open", status=1)
    pull.comment(f"> {pull.comments[0]['body']}")
    pull.comment("<!-- night-loop-attest {broken} -->")
    assert project.json("provenance", "--pr", "1")["verdict"] == "HUMAN"

    hub.viewer = pull.listed["user"]["login"]
    project.run(*note, "open", "--ticket", "T-7")
    assert pull.comments[-1]["body"].startswith(
        '<!-- night-loop-attest {"run":"r1","event":"open","round":0,"ticket":"T-7"} -->'
    )
    pull.comments[-1]["updated_at"] = "2026-03-02T00:00:00Z"
    assert "unknown event" in project.says(*note, "reopen", "--round", "3")
    said = project.says("provenance", "--pr", "1")
    assert said.startswith("LOOP-INCOMPLETE") and "(edited)" in said and "(unknown event)" in said
    assert {method for method, _, _ in hub.requests} == {"GET", "POST"}


def test_failures_name_the_next_step(project, hub):
    hub.add(BOTH)
    hub.refusals["/pulls/1"] = [(429, {"Retry-After": "0"}), (301, {"Location": "1"})]
    assert project.json("provenance", "--pr", "1")["verdict"] == "LOOP"
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 3000}
    refusals = {
        "rate limit is used up": (403, spent),
        "valid token": (401, {}),
        "Give the token access": (403, {}),
        "another server": (301, {"Location": "http://127.0.0.1:1/"}),
        "no valid number": (200, {}),
    }
    for expected, refusal in refusals.items():
        hub.refusals["/pulls/1"] = [refusal]
        assert expected in project.says("provenance", "--pr", "1", status=2)
    assert "Check the number" in project.says("provenance", "--pr", "9", status=2)
    assert "OWNER/NAME" in project.says("provenance", "--pr", "1", "--repo", "a/..", status=2)


def test_the_token_comes_from_gh_for_that_host(project, hub, monkeypatch):
    hub.add(BOTH)
    project.write("../bin/gh", '#!/bin/sh\necho "$1-$2-$4"\n', 0o755)
    monkeypatch.setenv("PATH", f"{project.root.parent}/bin:{os.environ['PATH']}")
    monkeypatch.delenv("GITHUB_TOKEN")
    project.run("provenance", "--pr", "1")
    assert hub.requests[0][2] == "Bearer auth-token-127.0.0.1"


def test_the_sweep(project, hub, monkeypatch):
    monkeypatch.setenv("NIGHT_LOOP_RUN", "now")
    monkeypatch.setattr("nightledger.provenance.pulls._MERGEABLE_WAITS", (0, 0, 0))
    expected = {
        noted(hub.add(BOTH), "open", "round").number: "orphan",
        noted(hub.add(BOTH), "open", run="now").number: "running",
        noted(hub.add(BOTH), "open", "reconcile").number: "finished",
        noted(hub.add(BOTH, mergeable=[None, None, False]), "reconcile").number: "unmergeable",
        noted(hub.add(BOTH, mergeable=[None]), "reconcile").number: "mergeability-unknown",
        hub.add(BOTH).number: "unattested",
        hub.add("By hand").number: "not-the-loops",
    }
    swept = json.loads(project.run("provenance", "sweep", "--json").stdout)["pull_requests"]
    assert {each["pr"]: each["standing"] for each in swept} == expected

    first = project.read(".nightledger-provenance.jsonl")
    hub.refusals["/pulls/7/commits"] = [(500, {})]
    said = project.says("provenance", "sweep", status=2)
    assert "attest failed" in said and "orphan" in said
    kept = project.read(".nightledger-provenance.jsonl")
    assert kept.startswith(first)
    assert [json.loads(line)["verdict"] for line in kept.splitlines()].count("HUMAN") == 1


def test_the_digest(project, hub):
    agent = project.agent()
    agent.bash("echo hunter2 > src/x.py")
    hub.add(BOTH, title="<!channel> & [x](y)", checks={"attest": "failure", "lint": "success"})
    hub.add(BOTH, checks={"attest": "success", "lint": "failure"})
    hub.add(BOTH, title="Unreadable")
    hub.add(BOTH, title="Last year's", updated="2020-01-01T00:00:00Z")
    hub.refusals["/pulls/3/commits"] = [(502, {})]
    said = project.says("digest", "--slack")
    assert agent.session[:8] in said and "unclaimed-change src/x.py:1" in said
    assert r"\<\!channel\> \& \[x\](y)" in said
    assert (said.count("attest failed"), said.count("attest passed"), said.count("LOOP")) == (
        2,
        1,
        2,
    )
    assert "Last year" not in said and "hunter2" not in said
    [posted] = hub.posted
    assert "&lt;!channel&gt; &amp;" in posted["text"] and posted["mrkdwn"] is False

    hub.refusals = {"/secret": [(404, {})], "/pulls": [(500, {})]}
    said = project.says("digest", "--slack", status=2)
    assert "attest failed" in said and "Slack answered 404" in said and "secret" not in said
    project.git("remote", "remove", "origin")
    assert "Not checked" in project.says("digest")


def test_answers_that_the_api_allows_are_understood(project, hub):
    pull = hub.add(BOTH)
    nameless = pull.commits[0] | {"commit": {"message": BOTH, "author": None, "committer": {}}}
    hub.refusals["/commits"] = [(200, {}, [nameless])]
    assert project.json("provenance", "--pr", "1")["verdict"] == "LOOP"

    hub.refusals["/pulls"] = [
        (200, {"Link": f'<{hub.url}/repos/team/app/pulls>; rel="next"'}, [pull.listed])
    ]
    assert (
        len(json.loads(project.run("provenance", "sweep", "--json").stdout)["pull_requests"]) == 1
    )

    hub.refusals["/pulls/1"] = [(410, {}, {"message": "Issues are disabled"})]
    assert "Issues are disabled" in project.says("provenance", "--pr", "1", status=2)


def test_slacks_rate_limit_is_waited_out_and_a_web_page_is_no_success(project, hub):
    hub.refusals["/secret"] = [(429, {"Retry-After": "0"}, "rate_limited")]
    project.run("digest", "--slack")
    assert len(hub.posted) == 1
    hub.refusals["/secret"] = [(200, {}, "<!DOCTYPE html>")]
    assert "with a web page" in project.says("digest", "--slack", status=2)
