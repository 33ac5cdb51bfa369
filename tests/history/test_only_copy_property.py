"""Whatever moves between the places where content can be, a person's content stays somewhere."""

import itertools
import json
import os
import time

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.harness.in_process import in_process

pytestmark = pytest.mark.slow

FILES = {".gitignore": "ignored/\n", "src/a": "seed\n", "src/b": "seed\n"}
LIMIT = "retention: {max_file_mb: 0.01}\n"
COVERED = ("src/a", "src/b", "src/c", "src/d")
PLACES = (*COVERED, "ignored/x", "ignored/deep/y", ".env", "../outside/z", "src/large")
CARRIERS = (
    "mv -n {a} {b}",
    "cat {a} >> {b} && rm {a}",
    "grep -a person {a} | tr a-z A-Z >> {b}; grep -aq person {b} -i && rm {a}",
    "grep -ai person {a} >> {b}",
    "test -f {b} && grep -ai person {a} >> {b} && sh -c 'rm {a}'",
    "cp {a} ../outside/parked && rm {a}",
    "cat ../outside/parked >> {b} && rm ../outside/parked",
    "rm {a}",
)
COMMANDS = (
    *CARRIERS,
    "echo agent >> {b}",
    "git stash -qu -- src",
    "git stash pop -q",
    "git stash apply -q && git stash drop -q",
    "git pull -q --ff-only ../colleague main",
    "git show draft:src/f >> {b} && git branch -qD draft",
)
# A person writes while one of these runs. Nothing tells their work from the last one's.
SLOW = ("sleep 0", "git status", "echo agent >> src/own", "pytest -q", "vim: make", "make")
ENDINGS = ("stop", "stop", "crash", "crash in a call")
CHOICES = (
    *([],) * 4,
    ["--unclaimed"],
    ["turn:1"],
    ["--only", "turn:1"],
    ["--only", "turn:2"],
    ["--path", "src/a", "--path", "src/c"],
    ["--path", "src/b"],
)

places, covered = st.sampled_from(PLACES), st.sampled_from(COVERED)
steps = st.one_of(
    st.tuples(st.sampled_from(COMMANDS), places, places).filter(lambda it: it[1] != it[2]),
    st.tuples(st.sampled_from(CARRIERS), st.sampled_from(PLACES[4:]), covered),
    st.tuples(st.sampled_from(("person", "turn", "turn", "job", "retype")), places, covered),
    st.tuples(st.just("meanwhile"), covered, st.sampled_from(SLOW)),
    st.tuples(st.just("meanwhile"), places, st.just("sleep 0")),
)


def lines_in(data):
    return {line.lower() for line in data.splitlines() if line.lower().startswith(b"person")}


def owned(project):
    """The person's lines that are on disk, on a branch or in the stash."""
    folder = project.root.parent
    files = (f for f in folder.rglob("*") if f.is_file() and not {".git", "colleague"} & {*f.parts})
    stashes = project.git("stash", "list", "--format=%H").split()
    commits = project.git("rev-list", "--branches", *stashes).split()
    in_git = project.execute("git", "grep", "-ahi", "^person", *commits, status=None).stdout
    return lines_in(b"\n".join([in_git.encode(), *(file.read_bytes() for file in files)]))


class Household:
    """`unprovable` has what the person wrote while a command ran that could write anything."""

    def __init__(self, project):
        self.project, self.unprovable, self._numbers = project, set(), itertools.count(10)
        project.append(".nightledger.yaml", LIMIT)
        project.commit()
        project.run("checkpoint")
        project.sh(
            "git clone -q . ../colleague && git switch -qc draft && echo person drafted > src/f && "
            "git add src && git commit -qm F && git switch -q main && cd ../colleague && "
            "echo person pulled > src/e && git add src && git commit -qm E"
        )
        self.write("src/a")
        self.write("src/c")
        project.git("stash", "-qu")
        project.write("src/large", "padding\n" * 2000)
        for place in PLACES[3:]:
            self.write(place)
            os.utime(project / place, (time.time() - 60,) * 2)
        project.run("checkpoint")
        self.agent = project.agent()

    def write(self, path):
        line = f"person {next(self._numbers)}"
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.project / path).open("a") as file:
            file.write(f"{line}\n")
        # Within a tick of the clock, the file would look like the next call's.
        time.sleep(0.005)
        return line.encode()

    def take(self, step, a, b):
        agent, project = self.agent, self.project
        if step == "person":
            self.write(a)
        elif step == "turn":
            agent.stop()
            self.write(a)
            agent.prompt()
        elif step == "job":
            agent.background("make")
        elif step == "meanwhile":
            self._write_during(b, a)
        elif step != "retype":
            agent.bash(step.format(a=a, b=b), status=None)
        elif a != b and (project / a).exists():
            agent.read(a)
            old = project.read(b) if (project / b).exists() else ""
            agent.write(b, old + project.read(a).replace("padding\n", "").upper())
            agent.bash(f"rm {a}")

    def _write_during(self, command, path):
        mark = self.project / f"src/.{path.rpartition('/')[2]}.swp"
        if command.startswith("vim"):
            mark.touch()
        call = self.agent.begin_bash(command.removeprefix("vim: "))
        line = self.write(path)
        if command.startswith("echo"):
            self.agent.perform(call)
        self.agent.finish(call)
        mark.unlink(missing_ok=True)
        if command == "make":
            self.unprovable.add(line)


@settings(
    max_examples=int(os.environ.get("ROLLBACK_EXAMPLES", 12)),
    derandomize="ROLLBACK_EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # Shrinking would outlast the time limit.
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(steps, min_size=4, max_size=10), st.sampled_from(ENDINGS), st.sampled_from(CHOICES))
def test_no_rollback_without_force_takes_a_persons_content(
    home, tmp_path_factory, plan, ending, choice
):
    with in_process(tmp_path_factory.mktemp("tree") / "project", home, FILES) as project:
        household = Household(project)
        for step in plan:
            household.take(*step)
        if ending == "crash in a call":
            household.agent.begin_bash("make")
        (household.agent.stop if ending == "stop" else household.agent.quit)()
        household.write(plan[0][1])
        before = owned(project)

        done = project.run("rollback", "--json", "--apply", *choice, status=None)

        lost = before - owned(project)
        assert lost <= household.unprovable
        assert not lost or json.loads(done.stdout)["unsure"]
