"""What a call did beyond the project's files, as the ledger holds it."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from nightledger.ledger.model import Model

_CommitIds = tuple[Annotated[str, Field(pattern="^[0-9a-f]{4,64}$")], ...]


class ActionKind(StrEnum):
    PUSH = "push"
    FORCE_PUSH = "force-push"
    DELETE_REMOTE = "delete-remote"
    PULL_REQUEST = "pull-request"
    MERGE = "merge"
    PUBLISH = "publish"
    DEPLOY = "deploy"
    REMOTE_COMMAND = "remote-command"
    NETWORK_WRITE = "network-write"
    DISCARD = "discard"
    SYSTEM_INSTALL = "system-install"


class ActionOutcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Risk(StrEnum):
    OVERWROTE_DEFAULT_BRANCH = "overwrote-default-branch"
    DELETED_DEFAULT_BRANCH = "deleted-default-branch"
    PUBLISHED = "published"
    DESTROYED_STASH = "destroyed-stash"
    DESTROYED_BRANCH = "destroyed-branch"


class ActionTaken(Model):
    """`lost` has the commits of a destroyed stash or branch, from which it can be made again."""

    kind: str
    preview: str
    outcome: str
    risk: str | None = None
    lost: _CommitIds = ()


class EarlierWork(Model):
    """The stashes and the tips of the branches that a session found when it began."""

    stashes: _CommitIds = ()
    branches: _CommitIds = ()
