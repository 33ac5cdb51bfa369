"""A change to CI, or to the instructions that agents read: it outlasts the session.

Neither is a fault, but each decides how later work is done or checked, so a reader should see it.
"""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.configs.names import instructs_agents, is_ci
from nightledger.review.changed_files import changed_files, the_agents
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        if is_ci(file.path) or is_ci(file.old_path):
            yield Finding(Code.CI_CHANGED, "steering.ci", path=file.path)
        elif instructs_agents(file.path) or instructs_agents(file.old_path):
            yield Finding(Code.INSTRUCTIONS_CHANGED, "steering.instructions", path=file.path)
