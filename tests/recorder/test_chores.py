"""Slow work waits until no hook does, and the store keeps to its size."""

import random

import pytest

from nightledger.facts import syntax
from nightledger.system.files import size_of
from tests.harness.in_process import in_process
from tests.harness.project import APP
from tests.harness.waiting import wait_until

CODE = "".join(f"def f{n}(a):\n  if a:\n    a = [1,2]\n  return a\n" for n in range(40))
MODULES = [f"src/m{n:02}.py" for n in range(30)]
# It is known to no one, and moves the last line of one file into its `if`.
FORMAT = "sed -i 's/1,2/1, 2/' src/m*.py && sed -i '$s/^/  /' src/m29.py"


@pytest.fixture
def quick(home, tmp_path):
    with in_process(tmp_path / "project", home) as project:
        yield project


def edit_modules(project):
    agent = project.agent()
    calls = [agent.begin_write(path, CODE) for path in MODULES]
    for call in calls:
        agent.perform(call)
    agent.finish(*calls)
    return agent


def test_hook_parses_few_files_and_a_reader_gets_the_whole_judgement(quick, monkeypatch):
    agent, parsed, shape = edit_modules(quick), set(), syntax._shape
    monkeypatch.setattr(syntax, "_shape", lambda *it: parsed.add(len(parsed)) or shape(*it))

    agent.bash(FORMAT)
    agent.stop().end()
    assert len(parsed) < len(MODULES) * 2 * 2 / 3
    quick.agent()

    assert quick.debrief(agent).lines().keys() == {"src/m29.py"}


def test_resident_answers_first_and_judges_by_itself(project):
    project.seed(dict.fromkeys(MODULES, CODE))
    agent = project.agent()

    agent.bash(FORMAT)
    agent.stop()

    wait_until(lambda: project.records()[-1]["facts"].get("judged"), "the judgement")
    [wrong] = project.records()[-1]["facts"]["amendments"]
    assert wrong["path"] == "src/m29.py"
    assert (agent.messages, project.debrief().codes) == ("", {"unclaimed-change"})


def test_death_between_the_answer_and_the_record_is_a_gap(quick):
    agent = quick.agent()
    marker = quick.recorder.project.answered_early
    quick.recorder.close()
    marker.touch()

    agent.stop()

    assert quick.debrief().codes == {"recording-gap"}


@pytest.mark.parametrize("written", ["", "half", "beside it"])
@pytest.mark.parametrize("tool", ["Write", "formatter"])
def test_file_that_another_session_is_writing_is_no_finding(quick, tool, written):
    writer, other = quick.agent(), quick.agent()
    writer.edit("src/app.py", "two = 2", "two=22")
    text = APP.replace("two = 2", "two = 22")
    call = writer.begin_write("src/app.py", text) if tool == "Write" else writer.begin_bash("./fmt")
    beside = written == "beside it" and tool == "Write"
    quick.write("src/app.py.tmp.7" if beside else "src/app.py", text[:40] if written else "")

    other.bash("python3 -I -S -c pass")
    other.stop()
    quick.debrief(other).assert_clean()

    (quick / "src/app.py.tmp.7").unlink(missing_ok=True)
    quick.write("src/app.py", text)
    writer.finish(call)
    writer.stop()
    for agent in (writer, other):
        quick.debrief(agent).assert_clean()


def test_file_that_a_denied_call_leaves_cut_short_is_still_found(quick):
    agent = quick.agent()
    agent.begin_write("src/app.py", APP + "more = 1\n")
    agent.bash("python3 -I -S -c \"open('src/app.py', 'w')\"")
    agent.stop()

    assert quick.debrief().lines().keys() == {"src/app.py"}


def test_file_that_churns_is_thinned_and_the_session_still_rolls_back(quick):
    quick.append(".nightledger.yaml", "retention: {max_store_mb: 2}\n")
    quick.write("src/out.log", "before\n")
    agent, dice, sizes, points = quick.agent(), random.Random(1), [], []
    for number in range(30):
        call = agent.begin_bash("./serve")
        quick.write("src/out.log", dice.randbytes(200_000))
        quick.append("src/app.py", f"step = {number}\n")
        agent.finish(call)
        quick.recorder.do_chores()
        sizes.append(size_of(quick.store))
        points.append(quick.last_seq())
    agent.stop()

    assert max(sizes) <= 2 * 2**20
    assert [it["path"] for it in quick.debrief().found("not-covered")] == ["src/out.log"]
    assert quick.json("rollback", points[3], "--apply")["left_alone"] == ["src/out.log"]
    assert quick.read("src/app.py").endswith("step = 3\n")
    quick.run("rollback", "--apply")
    assert (quick.read("src/out.log"), quick.read("src/app.py")) == ("before\n", APP)
    checks = quick.json("doctor", status=None)["checks"]
    assert [check for check in checks if check["name"] == "contents"] == []


def test_versions_of_a_large_file_cost_little_more_than_one(quick):
    dice = random.Random(1)
    text = "".join(f"{dice.random()}\n" for _ in range(10_000))
    quick.write("src/large.txt", text)
    agent, points = quick.agent(), {}
    for line in text.splitlines()[:20]:
        agent.edit("src/large.txt", line, f"{line} changed")
        points[quick.last_seq()] = quick.read("src/large.txt")
    agent.stop()

    quick.recorder.do_chores()

    wait_until(lambda: size_of(quick.store) < 2 * len(text), "the versions to be packed")
    quick.run("prune")
    assert size_of(quick.store) < 2 * len(text)
    quick.run("rollback", min(points), "--apply")
    assert quick.read("src/large.txt") == points[min(points)]
