"""What the rest of Nightledger asks of an agent's adapter."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from nightledger.agents.events import Event, Reply
from nightledger.agents.hook_files import HookFiles


class Obstacle(NamedTuple):
    """Why an agent would skip hooks that are installed, and what the user can do about it."""

    detail: str
    fix: str


class Adapter(Protocol):
    """`name` goes into the ledger, and `title` is for people."""

    name: str
    title: str

    def parse(self, raw: bytes) -> Event | None:
        """None for an event of no interest. Raises MalformedEventError."""

    def render(self, reply: Reply) -> bytes: ...


class HookedAdapter(Adapter, Protocol):
    """An agent whose hooks `init` installs.

    `caveat` is what a user must know about its hooks in a project, and no check can find out.
    """

    caveat: str | None

    @property
    def hooks(self) -> HookFiles: ...

    def is_present(self, root: Path) -> bool:
        """Whether the user or this project seems to use the agent."""

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        """Those that lie outside the hooks' own settings. `files` are where the hooks are."""


def shows_signs(programs: Iterable[str], paths: Iterable[Path]) -> bool:
    return any(map(os.path.exists, paths)) or any(map(shutil.which, programs))
