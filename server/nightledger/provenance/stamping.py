"""Give an agent's commits their trailers. Git's hook runs `main` with the message file."""

import contextlib
import os
import sys
from pathlib import Path

from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.files import ledger_files, parse_record, split_lines
from nightledger.provenance.trailers import trailers_for
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.system import processes
from nightledger.worktree.project import Project
from nightledger.worktree.trailer_hook import repository_for_trailers

# While git replays commits, they keep what they had: it may be a person's work that is replayed.
_REPLAYING = ("CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
_SCISSORS = b" ------------------------ >8 ------------------------"


def calling_session(project: Project) -> str | None:
    """The session within whose call this process runs."""
    files = ledger_files(project.ledger)
    if not files:
        return None
    try:
        # Only a refusal comes before the recorder looks at the worktree. Looking now, halfway
        # through a merge, would blame the command for what git has not yet logged as its own.
        remote.send(project, RecorderCommand(needs_person="commit"))
    except RefusedError:
        lineage = processes.ancestors(os.getpid())
        lines = reversed(split_lines(files[-1].read_bytes())[0])
        for record in filter(None, (parse_record(line) for line in lines if b'"pid":' in line)):
            facts = record.facts
            known = (facts.process, *(facts.job.processes if facts.job else ()))
            if any(process and process.pid in lineage for process in known):
                return record.session
    return None


def stamp(message: Path) -> None:
    project = Project.around(Path.cwd() / os.environ.get("GIT_PREFIX", ""))
    repository = repository_for_trailers(project)
    if any((repository.git_dir / name).exists() for name in _REPLAYING) or _is_empty(message):
        return
    if session := calling_session(project):
        trailers = (f"--trailer={line}" for line in trailers_for(session, os.environ))
        options = ("--in-place", "--no-divider", "--where=end", "--if-exists=replace")
        # Git takes a last line that has no end for part of the trailers' paragraph.
        message.write_bytes(message.read_bytes().removesuffix(b"\n") + b"\n")
        project.git().run("interpret-trailers", *options, *trailers, str(message.absolute()))


def _is_empty(message: Path) -> bool:
    """An empty message aborts a commit, and trailers must not stand in for one."""
    lines = message.read_bytes().partition(_SCISSORS)[0].splitlines()
    is_edited = os.environ.get("GIT_EDITOR") != ":"
    return not any(line.strip() and not (is_edited and line.startswith(b"#")) for line in lines)


def main() -> None:
    with contextlib.suppress(NightledgerError):
        stamp(Path(sys.argv[1]))
