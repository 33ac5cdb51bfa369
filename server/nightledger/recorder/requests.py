"""What the command line and editors ask of the recorder, and what it answers."""

import os

from pydantic import Field

from nightledger.ledger.model import Model
from nightledger.ledger.records import Cause, Draft
from nightledger.recorder.editor_reports import FileActions, Save


class RecorderCommand(Model):
    """Look at the worktree, then append `draft` if there is one.

    A command that got no answer is sent again, and `id` keeps it from being recorded twice.
    `needs_person` names a command that is refused inside an agent's call. The caller has just
    written the paths in `wrote` for a person, and those in `reports` as Nightledger's own output.
    `settings` has the settings file as it is and as a person wants it, both in hex.
    `messages` are records of texts that the caller has put into the vault.
    An editor sends `saving` with a path before it writes, and `saved` or `files` afterwards.
    """

    id: str = Field(default_factory=lambda: os.urandom(6).hex())
    draft: Draft | None = None
    messages: tuple[Draft, ...] = ()
    needs_person: str | None = None
    wrote: tuple[str, ...] = ()
    reports: tuple[str, ...] = ()
    settings: tuple[str, str] | None = None
    saving: str | None = None
    saved: Save | None = None
    files: FileActions | None = None
    stop: bool = False
    ping: bool = False


class Answer(Model):
    """`turns` has the sessions in mid-turn. `caller` is set if the command came from one's call."""

    seq: int = -1
    turns: tuple[str, ...] = ()
    caller: Cause | None = None
    pid: int | None = None
    version: str | None = None
    watching: bool = False
    # Reformats are still being judged, so the command must be sent again.
    judging: bool = False
    error: str | None = None
    refused: bool = False
