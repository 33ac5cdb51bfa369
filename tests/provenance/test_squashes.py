"""An agent's pull request that was squashed does not read as a person's."""

import pytest

from nightledger.ledger.commits import Logged
from nightledger.provenance.verdict import Provenance, judge
from tests.gate.branches import fresh_clone
from tests.provenance.test_verdicts import BOTH, NEW, RUN_ONLY

TITLE = "Add a limit (#1)\n\n"
CLOSING = "\n---------\n\nCo-authored-by: A Person <person@example.com>\n"


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        (f"{TITLE}* {BOTH}\n* {BOTH}{CLOSING}", "LOOP"),
        (f"{TITLE}* {BOTH}\n* {BOTH}{CLOSING}".replace("\n", "\r\n"), "LOOP"),
        (f"{TITLE}* {RUN_ONLY}\n* {BOTH}", "LOOP-INCOMPLETE"),
        (f"{TITLE}* {BOTH}\n* By hand\n", "MIXED"),
        (f"{TITLE}* By hand\n\n* {BOTH}", "MIXED"),
        (
            f"{TITLE}Why.\n\nNight-Loop-Run: r1\nNight-Loop-Round: 0\n\nCo-authored-by: A <a@b>",
            "LOOP",
        ),
        (f"{TITLE}* One\n\n* Two\n{CLOSING}", "HUMAN"),
        (f"{TITLE}Night-Loop-Run: r1\n\nThat is how they look.", "HUMAN"),
    ],
    ids=range(8),
)
def test_the_messages_that_github_joins_are_read_one_by_one(message, verdict):
    commit = Logged("id", NEW, message)
    [judged] = judge([commit], None, {commit.mark: False})
    assert Provenance("", "", NEW, (judged,)).verdict == verdict
    assert not judged.is_unbacked


def squash(project, *options):
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", "work")
    project.git("commit", "-q", *options)


def verdict(project):
    return project.json("provenance", "HEAD~..HEAD")["verdict"]


def work(project, message="Fix"):
    project.git("switch", "-qc", "work")
    agent = project.agent()
    agent.write("src/new.py", "x = 1\n")
    agent.bash(f"git add -A && git commit -qm '{message}'")
    agent.stop()


def test_the_message_of_gits_own_squash(project):
    work(project, BOTH)
    squash(project, "--no-edit")
    with fresh_clone(project) as clone:
        assert verdict(clone) == "LOOP"


def test_with_a_bare_title_the_ledger_or_the_sweep_tells(project, hub):
    work(project)
    squash(project, "-m", TITLE)
    assert verdict(project) == "LOOP-INCOMPLETE"
    with fresh_clone(project) as clone:
        assert verdict(clone) == "HUMAN"
        hub.add(BOTH)
        clone.run("provenance", "sweep", "--repo", "team/app")
        assert verdict(clone) == "LOOP"

    project.append("src/new.py", "y = 2\n")
    project.commit("By hand (#2)")
    assert verdict(project) == "HUMAN"


def test_with_a_bare_title_a_receipt_tells(project):
    work(project)
    project.run("receipt", "--commit")
    assert verdict(project) == "HUMAN"
    squash(project, "-m", TITLE)
    with fresh_clone(project) as clone:
        assert verdict(clone) == "LOOP-INCOMPLETE"
