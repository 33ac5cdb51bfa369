"""A credential in a changed line of a file that git does not ignore: one commit from a leak.

The finding says what kind it is and where, and never holds any part of it.
"""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.secrets import new_secrets
from nightledger.review.changed_files import changed_files, the_agents
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        for secret in new_secrets(file):
            # One that only moved from another file is no news.
            if not any(secret.value in (other.old or "") for other in files):
                params = {"detector": secret.kind}
                yield Finding(Code.SECRET_ADDED, "secret.added", params, file.path, (secret.lines,))
