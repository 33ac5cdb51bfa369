"""What an editor tells the recorder that a person did."""

from nightledger.ledger.model import Model


class Save(Model):
    """A file's blob ids on either side of a save in an editor.

    What was recorded up to the time `since` is no part of it. With no such time, nothing is.
    Automatic saves may follow each other faster than they are recorded: then `before` and `since`
    are those of the first, and `between` has what the others left.
    """

    path: str
    before: str | None = None
    after: str
    since: float | None = None
    between: tuple[str, ...] = ()


class FileActions(Model):
    """Files or folders that the person has just created, deleted or renamed.

    `discarded` are files that they had git put back or remove. `since` is the time at which the
    editor announced the action, if it did.
    """

    created: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    discarded: tuple[str, ...] = ()
    since: float | None = None
