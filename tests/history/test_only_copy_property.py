"""Whatever moves between the places where content can be, a person's content stays somewhere."""

import itertools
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
# None of these destroys a line, so each is somewhere when the rollback begins.
COMMANDS = (
    "mv -n {a} {b}",
    "cat {a} >> {b} && rm {a}",
    "grep -a person {a} | tr a-z A-Z >> {b}; grep -aq person {b} -i && rm {a}",
    "grep -ai person {a} >> {b}",
    "test -f {b} && grep -ai person {a} >> {b} && sh -c 'rm {a}'",
    "echo agent >> {b}",
    "git stash -qu -- src",
    "git stash pop -q",
    "git pull -q --ff-only ../colleague main",
)

places = st.sampled_from(PLACES)
steps = st.one_of(
    st.tuples(st.sampled_from(COMMANDS), places, places).filter(lambda it: it[1] != it[2]),
    st.tuples(st.sampled_from(COMMANDS[:5]), st.sampled_from(PLACES[4:]), st.sampled_from(COVERED)),
    st.tuples(st.sampled_from(("person", "person", "turn", "job")), places, places),
)


def lines_in(data):
    return {line.lower() for line in data.splitlines() if line.lower().startswith(b"person")}


def owned(project):
    """The person's lines that are on disk, in a commit or in the stash."""
    folder = project.root.parent
    files = (f for f in folder.rglob("*") if f.is_file() and not {".git", "colleague"} & {*f.parts})
    stashes = project.git("stash", "list", "--format=%H").split()
    trees = [
        "HEAD",
        *stashes,
        *project.git("rev-list", "--max-parents=0", "HEAD", *stashes).split(),
    ]
    in_git = project.execute("git", "grep", "-ahi", "^person", *trees, status=None).stdout
    return lines_in(b"\n".join([in_git.encode(), *(file.read_bytes() for file in files)]))


def furnish(project, write):
    project.append(".nightledger.yaml", LIMIT)
    project.commit()
    project.run("checkpoint")
    project.git("clone", "-q", ".", "../colleague")
    project.sh("cd ../colleague && echo person pulled > src/e && git add src && git commit -qm E")
    write("src/a")
    write("src/c")
    project.git("stash", "-qu")
    project.write("src/large", "padding\n" * 2000)
    for place in PLACES[3:]:
        write(place)
        os.utime(project / place, (time.time() - 60,) * 2)
    project.run("checkpoint")


@settings(
    max_examples=int(os.environ.get("ROLLBACK_EXAMPLES", 12)),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # Shrinking would outlast the time limit.
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(steps, min_size=4, max_size=10), st.sampled_from(("stop", "crash", "unclaimed")))
def test_no_rollback_without_force_takes_a_persons_content(home, tmp_path_factory, plan, ending):
    numbers = itertools.count()

    def write(path):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        with (project / path).open("a") as file:
            file.write(f"person {next(numbers)}\n")

    with in_process(tmp_path_factory.mktemp("tree") / "project", home, FILES) as project:
        furnish(project, write)
        agent = project.agent()
        for step, a, b in plan:
            if step == "person":
                write(a)
            elif step == "turn":
                agent.stop()
                write(a)
                agent.prompt()
            elif step == "job":
                agent.background("make")
            else:
                agent.bash(step.format(a=a, b=b), status=None)
        if ending == "crash":
            agent.begin_bash("make")
            agent.quit()
        else:
            agent.stop()
        write(plan[0][1])
        before = owned(project)

        options = ["--unclaimed"] if ending == "unclaimed" else []
        project.run("rollback", "--apply", *options, status=None)

        assert before <= owned(project)
