"""Random work by an agent and a person, rolled back to a random step."""

import itertools
import os
import shutil

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.harness.in_process import in_process

pytestmark = pytest.mark.slow

PATHS = ("a", "b", "d", "d/x", "d/y", "d/x/z", "e/w")
START = {path: "".join(f"{path} {n}\n" for n in range(5)) for path in ("a", "b", "d/x", "d/y")}
KINDS = ("create", "edit", "insert", "cut", "delete", "rename", "chmod", "link", "folder", "binary")

operations = st.tuples(
    st.sampled_from(KINDS), st.sampled_from(PATHS), st.sampled_from(PATHS), st.integers(0, 5)
)
steps = st.tuples(
    st.sampled_from(("agent", "agent", "person")), st.lists(operations, min_size=1, max_size=3)
)


def remove(location):
    if location.is_dir() and not location.is_symlink():
        shutil.rmtree(location)
    else:
        location.unlink(missing_ok=True)


def make_room(root, path):
    for parent in reversed((root / path).relative_to(root).parents[:-1]):
        if (root / parent).is_symlink() or not (root / parent).is_dir():
            remove(root / parent)
            (root / parent).mkdir()
    remove(root / path)
    return root / path


def perform(root, operation, line):
    """Any operation can be performed on any tree. `line` is a line that no other has written."""
    kind, path, other, number = operation
    location = root / path
    exists = os.path.lexists(location) and location.parent.resolve() == location.parent
    is_file = exists and location.is_file() and not location.is_symlink()
    if kind in ("edit", "insert", "cut") and is_file:
        lines = location.read_bytes().splitlines(keepends=True)
        lines[number : number + (kind != "insert")] = [] if kind == "cut" else [line]
        location.write_bytes(b"".join(lines))
    elif kind == "delete" and exists:
        remove(location)
    elif kind == "rename" and exists and not {path, other} & {os.path.commonpath([path, other])}:
        location.rename(make_room(root, other))
    elif kind == "chmod" and is_file:
        location.chmod((0o600, 0o644, 0o755)[number % 3])
    elif kind == "link":
        make_room(root, path).symlink_to(f"../{line.decode().strip()}" if number else other)
    elif kind == "folder":
        make_room(root, path).mkdir()
    else:
        make_room(root, path).write_bytes(b"\0\n" + line if kind == "binary" else line)


def by_the_person(tree):
    contents = (content for _, content in tree.values() if content)
    lines = (line for content in contents for line in os.fsencode(content).splitlines())
    return {line for line in lines if b"person" in line}


@settings(
    max_examples=int(os.environ.get("ROLLBACK_EXAMPLES", 50)),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # Shrinking would outlast the time limit.
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(steps, min_size=2, max_size=6), st.integers(0, 5))
def test_rollback_is_exact_loses_nothing_and_can_be_undone(home, tmp_path_factory, plan, choice):
    with in_process(tmp_path_factory.mktemp("tree"), home, START, git=False) as project:
        agent, numbers = project.new_agent().start(), itertools.count()
        points = [(project.last_seq(), project.snapshot())]
        for who, work in plan:
            call = agent.prompt().begin_bash("./work") if who == "agent" else None
            for operation in work:
                perform(project.root, operation, f"{who} {next(numbers)}\n".encode())
            if call:
                agent.finish(call)
                agent.stop()
            project.recorder.catch_up()
            points.append((project.last_seq(), project.snapshot()))
        at = choice % len(plan)
        (seq, then), worked = points[at], points[-1][1]
        is_alone = all(who == "agent" for who, _ in plan[at:])

        done = project.json("rollback", str(seq), "--apply", status=0 if is_alone else None)

        if is_alone:
            assert project.snapshot() == then
        elif done["conflicts"]:
            assert project.snapshot() == worked
            done = project.json("rollback", str(seq), "--apply", "--force", status=None)
        else:
            assert by_the_person(worked) <= by_the_person(project.snapshot())
        if done["applied"]:
            project.run("rollback", "--undo", "--apply")
        assert project.snapshot() == worked
