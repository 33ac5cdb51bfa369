"""A claim covers content, not a path: which lines a call answers for, and which it does not."""

import json
from pathlib import Path

import pytest

from tests.harness.agent import Call
from tests.harness.report import NOT_COVERED, OUT_OF_SCOPE, UNCLAIMED

PATCH_NINE = "sed -i 's/nine = 9/nine = 99/' src/app.py"


def test_each_line_names_its_own_command(project, agent):
    agent.bash("sed -i 2s/2/22/ src/app.py")
    agent.bash("sed -i 9s/9/99/ src/app.py")
    agent.stop()

    first, second = sorted(project.debrief().found(UNCLAIMED), key=lambda f: f["seq"])
    assert (first["lines"], second["lines"]) == ([[2, 2]], [[9, 9]])
    assert "2s/2/22/" in first["message"]
    assert "9s/9/99/" in second["message"]


def test_unclaimed_lines_move_with_later_edits(project, agent):
    agent.bash(PATCH_NINE)
    agent.edit("src/app.py", "one = 1\n", "import os\nimport re\n\none = 1\n")
    agent.edit("src/app.py", "eight = 8\n", "")
    agent.stop()
    project.write("src/app.py", "# By hand.\n" + project.read("src/app.py"))

    project.debrief().assert_unclaimed({"src/app.py": [12]})


def test_put_back_in_part(project, agent):
    agent.bash("sed -i '2s/2/22/; 3s/3/33/; 9s/9/99/' src/app.py")
    agent.bash("sed -i '3s/33/3/; 9s/99/9/' src/app.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/app.py": [2]})


def test_put_back_beside_a_claimed_edit(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i '2s/22/0/; 9d' src/app.py")
    agent.bash("sed -i '2s/0/22/; 8a nine = 9' src/app.py")
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.origins == {"src/app.py": "edit"}


def test_tool_that_replaces_a_shell_line_claims_it(project, agent):
    agent.bash(PATCH_NINE)
    agent.edit("src/app.py", "nine = 99", "nine = 3 * 3")
    agent.stop()

    project.debrief().assert_clean()


def test_tool_edit_does_not_claim_the_rest_of_a_shell_file(project, agent):
    agent.bash("printf 'a = 1\\nb = 2\\nc = 3\\n' > src/new.py")
    agent.edit("src/new.py", "b = 2", "b = 22")
    agent.stop()

    project.debrief().assert_unclaimed({"src/new.py": [1, 3]})


def test_lines_removed_through_the_shell(project, agent):
    agent.bash("sed -i /nine/d src/app.py")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    report = project.debrief()
    report.assert_flags((UNCLAIMED, "src/app.py"))
    # What is gone has no line of its own; one of its neighbours stands for it.
    assert set(report.lines()["src/app.py"]) <= {8, 9}


def test_changes_without_lines(project, agent):
    agent.bash("printf '\\0\\1' > src/blob.bin; touch src/empty.py; ln -s app.py src/link")
    agent.stop()

    report = project.debrief()
    report.assert_flags(*((UNCLAIMED, f"src/{name}") for name in ("blob.bin", "empty.py", "link")))
    assert report.lines()["src/blob.bin"] == []


def test_files_in_a_brand_new_folder_belong_to_their_call(project, agent):
    agent.bash("for d in $(seq 20); do mkdir -p src/$d/a/b && echo $d > src/$d/a/b/f; done")
    agent.stop()

    assert project.debrief().origins == {f"src/{n}/a/b/f": "shell" for n in range(1, 21)}


def test_replace_all(project, agent):
    agent.edit("src/app.py", " = 1", " = 100", replace_all=True)
    agent.stop()

    project.debrief().assert_clean()


def test_tool_may_take_liberties_with_quotes(project):
    project.seed({"src/text.md": "She said “yes”.\n"})
    agent = project.agent()
    call = agent.begin_edit("src/text.md", '"yes"', '"no"')
    project.write("src/text.md", "She said “no”.\n")
    agent.finish(call)
    agent.stop()

    project.debrief().assert_clean()


def test_more_is_written_than_the_tool_said(project, agent):
    call = agent.begin_edit("src/app.py", "two = 2", "two = 22")
    agent.perform(call)
    project.sh(f"{PATCH_NINE}; echo 'x = 1' > src/new.py")
    agent.finish(call)
    agent.stop()

    project.debrief().assert_unclaimed({"src/app.py": [9], "src/new.py": [1]})


def test_other_tool_that_writes(project, agent):
    call = agent.begin("mcp__files__save", path="src/new.py")
    project.write("src/new.py", "x = 1\n")
    agent.finish(call)
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/new.py": [1]})
    assert "mcp__files__save" in report.message(UNCLAIMED)


@pytest.mark.parametrize("batch_event", [True, False])
def test_denied_write_does_not_cover_the_same_text_from_the_shell(project, agent, batch_event):
    denied = agent.begin_write("src/new.py", "x = 1\n")
    if batch_event:
        agent.end_batch(denied)
    agent.bash("echo 'x = 1' > src/new.py")
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/new.py": [1]})
    assert "echo 'x = 1'" in report.message(UNCLAIMED)


def test_edit_outside_the_project_is_named(project, agent):
    agent.write("../elsewhere.txt", "x\n")
    agent.stop()

    report = project.debrief(agent)
    assert report["changes"] == []
    assert "elsewhere.txt" in json.dumps(report.found(NOT_COVERED))


@pytest.mark.parametrize(
    ("command", "statuses"),
    [
        ("cd src && rm -f -- old.py './a.py'", {"src/old.py": "deleted", "src/a.py": "deleted"}),
        ("cd infra; git rm -q ../src/old.py", {"src/old.py": "deleted"}),
        (
            'cd infra && cd "$(git rev-parse --show-toplevel)" && rm "$(pwd)/src/old.py"',
            {"src/old.py": "deleted"},
        ),
        ("rm -rf src/", {f"src/{name}.py": "deleted" for name in ("a", "app", "old", "util")}),
        ("mv src/a.py tests", {"tests/a.py": "renamed"}),
        ("mkdir src/lib && mv tests src/lib/checks", {"src/lib/checks/test_util.py": "renamed"}),
    ],
)
def test_literal_rm_and_mv_are_claims(project, agent, command, statuses):
    agent.bash(command)
    agent.stop()

    report = project.debrief()
    report.assert_clean()
    assert report.statuses == statuses


@pytest.mark.parametrize(
    "command",
    [
        "rm src/o*.py",
        "name=old.py; rm src/$name",
        "echo src/old.py | xargs rm",
        "false && rm README.md; unlink src/old.py",
        "echo rm src/old.py; unlink src/old.py",
        "(cd infra && rm -f src/old.py); unlink src/old.py",
    ],
)
def test_other_deletions_are_not(project, agent, command):
    agent.bash(command)
    agent.stop()

    project.debrief().assert_unclaimed({"src/old.py": []})


@pytest.mark.parametrize(
    ("command", "unclaimed"),
    [
        ("rm src/old.py && echo 'x = 1' > src/old.py", {"src/old.py": [1]}),
        ("mv src/app.py src/b.py && echo 'x = 1' >> src/b.py", {"src/b.py": [13]}),
        ("sed s/nine/x/ src/app.py > src/tmp && mv src/tmp src/app.py", {"src/app.py": [9]}),
        ("echo 'x = 1' > ../loose.py && mv ../loose.py src/new.py", {"src/new.py": [1]}),
        ("cp src/a.py src/copy.py", {"src/copy.py": [1, 2]}),
    ],
)
def test_rm_and_mv_claim_no_new_content(project, agent, command, unclaimed):
    agent.bash(command)
    agent.stop()

    project.debrief().assert_unclaimed(unclaimed)


def test_origin_survives_a_rename(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash(PATCH_NINE)
    agent.bash("git mv src/app.py src/main.py")
    agent.stop()

    project.debrief().assert_unclaimed({"src/main.py": [9]})


def test_origin_survives_a_reformat(project, agent):
    agent.edit("src/app.py", "two = 2", "two = [\n2]")
    agent.bash("sed -i 's/nine = 9/nine=99/' src/app.py")
    agent.bash("ruff format src/app.py")
    agent.stop()

    assert project.read("src/app.py").splitlines()[8] == "nine = 99"
    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert "sed -i" in report.message(UNCLAIMED)


def test_reformat_of_a_file_that_the_session_did_not_edit(project):
    project.seed({"src/untidy.py": "a = 1\nb=2\n"})
    agent = project.agent()
    agent.edit("src/app.py", "two = 2", "two=22")
    agent.bash("ruff format src")
    agent.stop()

    project.debrief().assert_unclaimed({"src/untidy.py": [2]})


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("src/new.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("src/new.py", 'a = 1\nb = 2\nc = "x y"\n', 'a = 1\nb = 2\nc = "xy"\n'),
        ("src/new.py", "a = 1\nb = 2\nc = (a + b) * 2\n", "a = 1\nb = 2\nc = a + b * 2\n"),
        ("src/new.py", "a = 1\nb = 2\nc = (a,)\n", "a = 1\nb = 2\nc = (a)\n"),
        ("src/new.yaml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("src/new.unknown", "a\nb\nremove tmp/x\n", "a\nb\nremove tmp/ x\n"),
    ],
    ids=["indentation", "string", "brackets", "tuple", "yaml", "no grammar"],
)
def test_change_of_meaning_is_no_reformat(project, agent, path, before, after):
    project.write("build/after", after)
    agent.write(path, before)
    agent.bash(f"cp build/after {path}")
    agent.stop()

    project.debrief().assert_unclaimed({path: [3]})


def test_lint_fixer_is_credited_for_edited_files_only(project):
    project.seed({"src/other.py": "x = f'plain'\n"})
    agent = project.agent()
    agent.write("src/new.py", "import os\n\nx = 1\n")
    agent.bash("ruff check --select F --fix src")
    agent.stop()

    assert "import os" not in project.read("src/new.py")
    project.debrief().assert_unclaimed({"src/other.py": [1]})


@pytest.mark.parametrize(
    "command",
    [
        "npm install --offline && echo >> package-lock.json",
        "echo npm install; sed -i s/1.0.0/6.6.6/ package-lock.json",
    ],
)
def test_lockfile_written_by_something_else(node_project, command):
    agent = node_project.agent()
    agent.bash(command)
    agent.stop()

    lockfile = "package-lock.json"
    node_project.debrief().assert_flags((UNCLAIMED, lockfile), (OUT_OF_SCOPE, lockfile))


@pytest.mark.parametrize(
    ("command", "origin"),
    [
        ("sh proto.sh", "generated"),
        ("cd src && cd .. && sh proto.sh 2>&1 | tail -3", "generated"),
        ("sh proto.sh && pytest --version", "generated"),
        ("sh proto.sh && echo 'y = 2' >> gen/api.py", "shell"),
        ("echo 'x = 1' > gen/api.py", "shell"),
    ],
)
def test_generated_rule_with_a_command(project, command, origin):
    rule = '{ command: "sh proto.sh", paths: ["gen/**"] }'
    project.seed(
        {
            ".nightledger.yaml": f"version: 1\ngenerated:\n  - {rule}\n",
            "gen/api.py": "",
            "proto.sh": "echo 'x = 1' > gen/api.py; echo 'z = 3' > src/stray.py\n",
        }
    )
    agent = project.agent()
    agent.bash(command)
    agent.stop()

    origins = project.debrief().origins
    assert origins.pop("gen/api.py") == origin
    assert set(origins.values()) <= {"shell"}


def test_captured_session_of_the_real_agent(project):
    captured = Path(__file__).parents[1] / "data/payloads/claude.jsonl"
    agent = project.new_agent()
    for line in captured.read_text().replace("/home/dev/project", str(project.root)).splitlines():
        event = json.loads(line)
        name = event["hook_event_name"]
        if name in ("PostToolUse", "PostToolUseFailure"):
            if event["tool_name"] == "NotebookEdit":
                project.write("notes.ipynb", event["tool_response"]["updated_file"])
            elif not event["tool_input"].get("run_in_background"):
                agent.perform(Call(event["tool_name"], event["tool_input"]))
        elif event.get("prompt", "").startswith("<task-notification>"):
            project.write("background.txt", "late\n")
        agent.send_raw(name, line.encode(), tool=event.get("tool_name"))

    report = project.debrief()
    edited = ["calc.py", "test_calc.py", "notes.ipynb", "sub/mod.py", "from_subagent.txt"]
    from_shell = ["crlf.txt", "old.txt", "gone.txt", "par_a.txt", "par_b.txt"]
    assert report.origins == {
        **dict.fromkeys(edited, "edit"),
        **dict.fromkeys(from_shell, "shell"),
        "background.txt": "background",
    }
