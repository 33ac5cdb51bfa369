import json
import os

import pytest
import rfc8785

from nightledger import __version__
from nightledger.errors import NightledgerError
from nightledger.evidence.predicates import PredicateState, make_predicate, measure
from nightledger.worktree.project import Project
from tests.claims.commands import as_json, register_file, sha, stored
from tests.harness.project import APP

DOCUMENT = '{"a": {"on": true, "n": 1, "list": ["x", {"k.k": null}]}, "v": "1.0", "a.b": 2}'


def hash_check(path, expected=APP):
    return (
        "claims",
        "check",
        "--type=file_sha256_equals",
        "--path",
        path,
        "--expected",
        sha(expected),
    )


def files_of(*folders):
    return {f: f.read_bytes() for top in folders for f in top.rglob("*") if f.is_file()}


def test_a_check_prints_a_receipt_and_writes_nothing(project, home):
    before = files_of(project.root, home.path)
    receipt = as_json(project, *hash_check(str(project / "src/app.py")))
    failed = project.run(*hash_check("a.py"), status=1, cwd="src").stdout
    absent = as_json(project, *hash_check("src/none.py"), status=2)

    assert receipt.pop("hash") == sha(rfc8785.dumps(receipt))
    assert receipt.pop("time").startswith(("2026-09-30T", "2026-10-01T"))
    assert {key: value for key, value in receipt.items() if value is not None} == {
        "v": 1,
        "evaluator": f"nightledger {__version__}",
        "type": "file_sha256_equals",
        "path": "src/app.py",
        "expected": sha(APP),
        "measured": sha(APP),
        "state": "PASS",
        "exit_status": 0,
    }
    assert failed.startswith("FAIL file_sha256_equals src/a.py\n")
    assert sha(project.read("src/a.py")) in failed
    assert (absent["state"], absent["reason"]) == ("UNKNOWN", "the file does not exist")
    assert files_of(project.root, home.path) == before


def test_an_outcome_is_stored_once_and_outlasts_a_healthy_run(project):
    check = (*hash_check("src/app.py"), "--finding")
    project.run(*check)
    assert stored(project, "finding") == []
    for content in ("one", "one", "two", "one"):
        project.write("src/app.py", content)
        said = project.run(*check, status=1).stdout
    assert "Already stored as nc-20261001-01." in said
    (project / "src/app.py").unlink()
    project.run(*check, status=2)
    project.write("src/app.py", APP)
    project.run(*check)

    findings = stored(project, "finding")
    assert [
        (f["status"], f["receipt"]["state"], f["receipt"].get("measured")) for f in findings
    ] == [
        ("observed", "FAIL", sha("one")),
        ("observed", "FAIL", sha("two")),
        ("observed", "UNKNOWN", None),
    ]
    assert findings[0]["receipt"]["evaluator"] == f"nightledger {__version__}"
    assert stored(project, "resolution") == []
    assert str(project.root) not in register_file(project).read_text()


def test_paths_cannot_leave_the_project_and_arguments_are_data(project, tmp_path):
    (tmp_path / "outside").write_text(APP)
    (project / "link").symlink_to(tmp_path / "outside")
    (project / "up").symlink_to(tmp_path)
    os.mkfifo(project / "pipe")
    for path in ("../outside", str(tmp_path / "outside"), "up/outside", ".git/../../outside"):
        assert "project" in project.run(*hash_check(path), "--finding", status=2).stderr
    reasons = {
        "link": "leads outside the project",
        "pipe": "is not a regular file",
        "src": "is not a regular file",
        "$(touch made); touch made": "does not exist",
    }
    for path, reason in reasons.items():
        assert as_json(project, *hash_check(path), status=2)["reason"] == f"the file {reason}"
    assert not (project / "made").exists() and stored(project, "finding") == []


def test_a_receipt_shows_no_secret_and_no_folder_of_this_machine(project):
    values = {"password": "hunter2", "id": "ghp_" + "a1B2" * 9, "out": f"{project.root}/dist"}
    project.write("c.json", json.dumps(values))
    check = ("claims", "check", "--type=json_field_equals", "--path=c.json", "--expected=x")
    shown = [as_json(project, *check, "--finding", "--field", f, status=1) for f in values]
    assert [receipt["measured"] for receipt in shown] == ["[REDACTED]", "[REDACTED]", "./dist"]
    assert "hunter2" not in register_file(project).read_text()


@pytest.mark.parametrize(
    ("text", "field", "expected", "state"),
    [
        (DOCUMENT, "a.on", "true", PredicateState.PASS),
        (DOCUMENT, "a.on", "1", PredicateState.FAIL),
        (DOCUMENT, "a.n", "1.0", PredicateState.PASS),
        (DOCUMENT, "v", "1.0", PredicateState.PASS),
        (DOCUMENT, "v", '"1.0"', PredicateState.PASS),
        (DOCUMENT, "v", "1", PredicateState.FAIL),
        (DOCUMENT, "a.b", "2", PredicateState.PASS),
        (DOCUMENT, "a.list[0]", "x", PredicateState.PASS),
        (DOCUMENT, "/a/list/1/k.k", "null", PredicateState.PASS),
        (DOCUMENT, "a.list", '["x",{"k.k":null}]', PredicateState.PASS),
        (DOCUMENT, "a.list.2", "null", PredicateState.UNKNOWN),
        (DOCUMENT, "v.0", "1", PredicateState.UNKNOWN),
        ("\ufeff" + DOCUMENT, "v", "1.0", PredicateState.PASS),
        ('{"v": 1, "v": 2}', "v", "2", PredicateState.UNKNOWN),
        ('{"v": 1,}', "v", "1", PredicateState.UNKNOWN),
        pytest.param("[" * 100_000, "0", "1", PredicateState.UNKNOWN, id="deep"),
    ],
)
def test_a_json_field(tmp_path, text, field, expected, state):
    (tmp_path / "f.json").write_text(text)
    predicate = make_predicate("json_field_equals", path="f.json", field=field, expected=expected)
    assert measure(Project(tmp_path, None, tmp_path, "main"), predicate).state is state


def test_a_commit_is_present_while_something_leads_to_it(project):
    def measured(commit, status):
        check = ("claims", "check", "--type", "git_commit_present", "--commit", commit)
        return as_json(project, *check, status=status)["measured"]

    project.commit()
    head = project.git("rev-parse", "HEAD")
    project.git("branch", "deadbeef")
    assert measured(head, 0) == measured(head[:8].upper(), 0) == "present"
    assert measured("deadbeef", 1) == measured("0" * 40, 1) == "absent"
    assert measured(project.git("rev-parse", "HEAD^{tree}"), 1) == "absent"
    project.sh("git branch -D deadbeef; git reset -q HEAD~")
    assert measured(head, 1) == "on no branch or tag"


@pytest.mark.parametrize(
    ("kind", "arguments", "said"),
    [
        ("shell", {}, "There is no predicate 'shell'"),
        ("git_commit_present", {"commit": "--output=x"}, "--commit must be a commit's id"),
        ("git_commit_present", {"commit": "HEAD"}, "--commit must be a commit's id"),
        (
            "git_commit_present",
            {"commit": "abcd", "path": "a"},
            "exactly these arguments: --commit",
        ),
        ("file_sha256_equals", {"path": "a"}, "--path, --expected"),
        ("file_sha256_equals", {"path": "a", "expected": "abc"}, "64 hex digits"),
        ("file_sha256_equals", {"path": "..\\a", "expected": sha("")}, "stay inside"),
    ],
)
def test_wrong_arguments_are_named(kind, arguments, said):
    with pytest.raises(NightledgerError, match=said):
        make_predicate(kind, **arguments)
