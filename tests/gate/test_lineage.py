"""The authors of a file's difference from its base, on random histories."""

from hypothesis import given
from hypothesis import strategies as st

from nightledger.audit.branches.branch import parts_of
from nightledger.audit.branches.lineage import Author, Content, Lineage, LineageStep

# Lines that repeat are what makes two diffs disagree.
_FILLERS = st.lists(st.sampled_from([b"\n", b"}\n", b"end\n"]), max_size=3)
_BASE = (b"a\n", b"}\n", b"\n", b"b\n", b"}\n", b"\n", b"c\n", b"end\n")


def steps(*origins):
    step = st.tuples(st.sampled_from(origins), st.integers(0, 20), st.integers(0, 3), _FILLERS)
    return st.lists(step, min_size=1, max_size=8)


def play(history):
    """Each step replaces a few lines with one that names its origin, and some fillers."""
    lineage = Lineage(Content(_BASE))
    version = lineage.start()
    for seq, (origin, at, count, fillers) in enumerate(history):
        lines = list(version.content.lines)
        lines[at : at + count] = [f"{origin} {seq}\n".encode(), *fillers]
        version = lineage.advance(version, LineageStep(Content(tuple(lines)), Author(origin, seq)))
    return version


@given(steps("edit", "shell", "idle", "vcs"))
def test_a_line_that_is_still_there_has_its_writers_origin(history):
    version = play(history)
    for at, line in enumerate(version.content.lines):
        if b" " in line:
            assert version.added[at].origin == line.split()[0].decode()


@given(steps("edit"))
def test_edits_alone_leave_nothing_unexplained(history):
    assert [part.origin for part in parts_of([play(history)], fetched=False)] == ["edit"]
