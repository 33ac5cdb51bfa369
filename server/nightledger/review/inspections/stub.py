"""A new function with no work in it, which the closing message calls done.

    def export_csv(rows):
        raise NotImplementedError

If the message does not call it done, it is only noted. An abstract method is no stub.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.changed_file import ChangedFile, if_readable
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_be_stub
from nightledger.review.changed_files import changed_files, the_agents
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    done = set(map(_letters, session.judgement.called_done))
    for note in the_agents(session, in_diff(changed_files(session))):
        if _letters(str(note.params["name"])) in done:
            yield replace(note, key="shortcut.stub.called-done", level=None)
        else:
            yield note


def _letters(name: str) -> str:
    """A message may say `export_csv` for Go's `ExportCSV`."""
    return name.lower().replace("_", "")


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in filter(may_be_stub, files):
        from nightledger.checks.shortcuts.stubs import new_stubs

        for stub in if_readable(new_stubs, file):
            key, params = "shortcut.stub.added", {"name": safe_name(stub.name)}
            yield Finding(Code.SHORTCUT, key, params, file.path, (stub.lines,), level=Severity.INFO)
