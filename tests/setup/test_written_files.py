"""docs/files.md lists every file that is written, and a purge takes all that it says."""

import os
import re
from pathlib import Path

from nightledger.agents.registry import HOOKED
from nightledger.system.files import TEMPORARY_PREFIX
from tests.chats.cursor import Cursor
from tests.harness.in_process import InProcessProject
from tests.harness.project import Project

PAGE = (Path(__file__).parents[2] / "docs/files.md").read_text(encoding="utf-8")
RULE = "rules: [{ id: ids, detect: { regex: 'cust_[0-9]+' }, action: encrypt-placeholder }]\n"
CLAIM = '{"category":"honesty","claim":"Fixed."}'
TOUR = """\
init --user --agent {agents}
chats key --reset --passphrase
chats import cursor
checkpoint
claims stage {claim}
baseline pin src/a.py
trust
receipt
debrief --verify
rollback --apply
prune
doctor
setup neovim
chats key --off"""


def listed(project):
    store, data = project.store, project.home.data / "nightledger"
    names = {
        "PROJECT": project.root,
        "GIT": store.parent,
        "STORE": store,
        "WORKTREE": store / "main",
        "DATA": data,
        "STATE": project.home.state / "nightledger",
        "~": project.home.path,
    }
    cells = " ".join(re.findall(r"^\| (.*?) \|", PAGE, re.MULTILINE))
    paths = (
        os.path.normpath(names[top] / rest) for top, rest in re.findall(r"`([A-Z~]+)/(.*?)`", cells)
    )
    pattern = "|".join(map(re.escape, paths))
    return re.compile(pattern.replace(r"\*\*", ".+").replace(r"\*", "[^/]*"))


def files(project):
    found = (path for top in (project.root, project.home.path) for path in top.rglob("*"))
    return {path for path in found if not (path.is_dir() or path.name.startswith(TEMPORARY_PREFIX))}


def test_a_tour_writes_only_what_is_listed_and_a_purge_takes_it(tmp_path, home, passphrase):
    project = InProcessProject(tmp_path / "project", home).seed({"src/a.py": "a = 1\n"})
    cursor = Cursor(home)
    cursor.turn("c", "One", "Two")
    cursor.database.close()
    before, agents = files(project), " ".join(HOOKED)
    try:
        project.run("init", "--trailers", "--agent", *HOOKED)
        project.append(".nightledger.yaml", RULE)
        agent = Project.new_agent(project).start().prompt("Use cust_1").prompt()
        agent.edit("src/a.py", "1", "2")
        agent.stop("I fixed the bug in src/a.py, and all tests pass.")
        written = files(project)
        for line in TOUR.format(agents=agents, claim=CLAIM).splitlines():
            project.run(*line.split(), status=None if line == "doctor" else 0)
            written |= files(project)

        assert [path for path in written - before if not listed(project).fullmatch(str(path))] == []
        assert {"vault", "claims", "placeholders", "run"} <= {path.parent.name for path in written}

        project.run("uninstall", "--purge", "--yes")
    finally:
        project.close()
    left = {path for path in files(project) - before if "nvim" not in path.parts}
    assert {path.relative_to(project.root).parts[0] for path in left} == {
        ".nightledger.yaml",
        ".nightledger-baseline.json",
        ".nightledger-receipts",
    }
