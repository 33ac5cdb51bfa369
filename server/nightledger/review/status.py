"""The state of recording in a project."""

from dataclasses import dataclass, replace
from pathlib import Path

from nightledger.ledger.chain import ChainReport
from nightledger.ledger.keys import has_usable_key, load_keys, public_path, signing_path
from nightledger.ledger.records import Pin
from nightledger.recorder import remote
from nightledger.recorder.installed_hooks import agents_in_use
from nightledger.recorder.requests import Answer
from nightledger.recorder.spool import Spool
from nightledger.review.night import Night, night_of
from nightledger.store.pruned import past_damage
from nightledger.store.store import Store
from nightledger.system.files import size_of
from nightledger.worktree.project import Project
from nightledger.worktree.siblings import main_root


@dataclass(frozen=True)
class ProjectStatus:
    """`agents` says for each agent whether its hooks are installed and switched on.

    A worktree with no hooks of its own is recorded through those of the one it is `hooked_in`.
    """

    project: Project
    chain: ChainReport
    agents: dict[str, bool]
    recorder: Answer | None
    public_key: str | None
    can_sign: bool
    pin: Pin | None
    waiting: int
    store_bytes: int
    sessions: int
    night: Night
    past_damage: str | None
    hooked_in: Path | None = None

    @property
    def recording(self) -> bool:
        return any(self.agents.values()) and self.can_sign and not self.waiting


def status_of(store: Store) -> ProjectStatus:
    project, sessions = store.project, store.sessions()
    agents, hooked_in = hooks_of(store)
    has_key = has_usable_key()
    return ProjectStatus(
        project=project,
        chain=store.chain,
        agents=agents,
        hooked_in=hooked_in,
        recorder=remote.ping(project),
        public_key=str(public_path(load_keys().id)) if has_key else None,
        # A new home folder gets its key with the first event.
        can_sign=has_key or not signing_path().parent.exists(),
        pin=store.last_pin(),
        waiting=len(Spool(project).read()[0]),
        store_bytes=size_of(project.store),
        sessions=len(sessions),
        night=night_of(store),
        past_damage=past_damage(store),
    )


def hooks_of(store: Store) -> tuple[dict[str, bool], Path | None]:
    """Whose hooks are in place, and the folder that has them if that is another worktree."""
    project = store.project
    agents, main = agents_in_use(project), main_root(project)
    if any(agents.values()) or main is None or main == project.root or not store.chain.records:
        return agents, None
    return agents_in_use(replace(project, root=main)), main
