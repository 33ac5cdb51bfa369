"""Give an agent's commits their trailers. Git's hook runs `main` with the message file."""

import contextlib
import os
import sys
from pathlib import Path

from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.files import ledger_files, parse_record, split_lines
from nightledger.provenance.empty_message import may_abort
from nightledger.provenance.trailers import trailers_for
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.system import processes
from nightledger.worktree.git import Git
from nightledger.worktree.project import Project
from nightledger.worktree.trailer_hook import repository_for_trailers

# While git replays commits, they keep what they had: it may be a person's work that is replayed.
_REPLAYING = ("rebase-merge", "rebase-apply")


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


def stamp(message: Path, source: str | None = None) -> None:
    project = Project.around(Path.cwd() / os.environ.get("GIT_PREFIX", ""))
    repository = repository_for_trailers(project)
    git = project.git()
    if any((repository.git_dir / name).exists() for name in _REPLAYING):
        return
    if git.ask("rev-parse", "-q", "--verify", "CHERRY_PICK_HEAD"):
        return
    if may_abort(git, os.fsdecode(message.read_bytes()), source):
        return
    if session := calling_session(project):
        trailers = (f"--trailer={line}" for line in trailers_for(session, os.environ))
        options = ("--in-place", "--no-divider", "--where=end", "--if-exists=replace")
        # The user's settings for trailers are for theirs.
        git = Git(project.root, "-c", "trailer.separators=:", "-c", "trailer.ifmissing=add")
        # Git takes a last line that has no end for part of the trailers' paragraph.
        message.write_bytes(message.read_bytes().removesuffix(b"\n") + b"\n")
        git.run("interpret-trailers", *options, *trailers, str(message.absolute()))


def main() -> None:
    with contextlib.suppress(NightledgerError):
        stamp(Path(sys.argv[1]), *sys.argv[2:3])
