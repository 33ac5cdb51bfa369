"""One folder in the editor, followed for as long as it is open."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from nightledger.claims.project_findings import ProjectFindingsWatch
from nightledger.errors import NightledgerError, describe
from nightledger.history.deciding import Decisions
from nightledger.ledger.chain import ChainState
from nightledger.ledger.files import ledger_files
from nightledger.lsp.supervisor import Keeper
from nightledger.lsp.uris import path_or_uri, uri_within
from nightledger.lsp.watch import Watch, WatchedFiles, fingerprint, sources_of
from nightledger.review.branch_receipt import ReceiptReader
from nightledger.review.hunks import ReviewHunk, hunks_of
from nightledger.review.live import LiveStore, Picture
from nightledger.store.store import Store
from nightledger.system.files import signature_of
from nightledger.system.project_root import find_root, tip_path
from nightledger.worktree.contents import Contents
from nightledger.worktree.project import Project

T = TypeVar("T")

_log = logging.getLogger(__name__)


class _Attachment:
    """All that is held for a project that is set up."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.store = LiveStore(project)
        self.standing = ProjectFindingsWatch(self.store)
        self.keeper = Keeper(project)
        # The event loop's own reader: the store's belongs to the worker.
        self.contents = Contents(project.contents)
        self.read = functools.lru_cache(maxsize=32)(self.contents.find)
        self.seen: object = None

    def close(self) -> None:
        self.keeper.close()
        self.contents.close()


class Folder:
    """`path` is its root as the editor spells it. `problem` says why it cannot be read."""

    def __init__(self, path: Path, on_change: Callable[["Folder"], None]) -> None:
        self.path = path
        self.root = path.resolve()
        self.picture = Picture()
        self.problem: str | None = None
        self.ready = asyncio.Event()
        self.decisions = Decisions()
        # The id of the hunk that the person was last taken to.
        self.last_shown = ""
        self._hunks: tuple[Picture, list[ReviewHunk]] = (self.picture, [])
        self._on_change = on_change
        self._attached: _Attachment | None = None
        self._receipts: ReceiptReader | None = None
        self._surroundings: object = None
        self._found: Project | None = None
        self._told: object = None
        self._touched, self._updating = asyncio.Event(), asyncio.Lock()
        # An Auditor is not thread-safe, so one thread does all its work.
        self._worker = ThreadPoolExecutor(1)
        self._task = asyncio.create_task(self._follow())

    @property
    def set_up(self) -> bool:
        return self._attached is not None

    @property
    def recorder_running(self) -> bool:
        return self._attached is not None and self._attached.keeper.running

    @property
    def recorder_died(self) -> bool:
        return self._attached is not None and self._attached.keeper.died

    @property
    def project(self) -> Project:
        return self._attachment().project

    @property
    def hunks(self) -> list[ReviewHunk]:
        """In the report's order. They are worked out only when someone asks."""
        if (picture := self.picture) is not self._hunks[0]:
            self._hunks = (picture, hunks_of(picture.night, picture.findings))
        return self._hunks[1]

    def hunks_at(self, path: str) -> list[ReviewHunk]:
        if not any(finding.path == path for finding in self.picture.drawn):
            return []
        return [hunk for hunk in self.hunks if hunk.path == path and hunk.first.is_here]

    def uri_of(self, path: str) -> str:
        return uri_within(self.path, path)

    def relative(self, name: str) -> str:
        """A path or URI as the ledger spells it."""
        path = (
            name
            if name.startswith(".git/")
            else self.project.relative(self.root / path_or_uri(name))
        )
        if path is None:
            raise NightledgerError(
                f"{name} is outside the project. Name a path within {self.root}."
            )
        return path

    def read(self, blob: str) -> bytes | None:
        return self._attachment().read(blob)

    async def work(self, job: Callable[[Store], T]) -> T:
        """Run a job with the project's store, off the event loop."""
        store = self._attachment().store
        return await asyncio.get_running_loop().run_in_executor(self._worker, job, store)

    async def update(self) -> None:
        """Bring the picture up to date, and tell the features if anything has changed."""
        async with self._updating:
            try:
                await self._find_project()
                await self._read()
            except Exception as error:
                _log.exception("Cannot read %s", self.path)
                self.problem = describe(error)
            self.ready.set()
            state = (self.set_up, self.recorder_running, self.recorder_died, self.problem)
            if state != self._told:
                self._told = state
                self._on_change(self)

    def close(self) -> None:
        self._task.cancel()

    def _attachment(self) -> _Attachment:
        if self._attached is None:
            raise NightledgerError(
                f"Nightledger is not set up in {self.path}. Run `nightledger init` there."
            )
        return self._attached

    async def _follow(self) -> None:
        watch = Watch(self._touched)
        try:
            while True:
                self._touched.clear()
                watch.keep(sources := self._sources())
                await self.update()
                if self._sources() != sources:
                    continue
                pause = self._attached.keeper.pause if self._attached else watch.pause
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(min(pause, watch.pause)):
                        await self._touched.wait()
                # At once. The watches are renewed afterwards, and then it looks again.
                await self.update()
        finally:
            watch.close()
            self._detach()
            self._worker.shutdown(wait=False)
            self.ready.set()

    def _sources(self) -> WatchedFiles:
        if attached := self._attached:
            return sources_of(self.root, self._found, attached.standing.files, attached.keeper.pid)
        return sources_of(self.root, self._found, (), None)

    async def _find_project(self) -> None:
        """Settings alone do not make a project set up: they come with every clone."""
        root = find_root(self.path)
        surroundings = root and (root, tip_path(root).exists(), _inode(root / ".git"))
        if surroundings == self._surroundings:
            return
        project = self._found = await asyncio.to_thread(Project.at, root) if root else None
        self._receipts = None
        if root and project and not (tip_path(root).exists() or ledger_files(project.ledger)):
            self._receipts, project = ReceiptReader(project), None
            self.path, self.root = spelled(root, self.path), root
        self._surroundings = surroundings
        if project != (self._attached and self._attached.project):
            self._detach()
            if project:
                self.path, self.root = spelled(project.root, self.path), project.root
                self._attached = _Attachment(project)

    async def _read(self) -> None:
        if not (attached := self._attached):
            await self._read_receipt()
            return
        picture = self.picture
        if (now := fingerprint(attached.project)) != attached.seen:
            attached.seen = now
            picture = await self.work(lambda _: attached.store.picture())
            self.problem = None
        standing = await self.work(lambda _: attached.standing.look())
        if picture is not self.picture or standing != picture.standing:
            self.picture, self._told = replace(picture, standing=standing), None
        # A recorder would append to a damaged ledger, which is best kept as it is.
        is_sound = self.picture.chain.state is ChainState.INTACT
        attached.keeper.check(wanted=is_sound and any(self.picture.agents.values()))

    async def _read_receipt(self) -> None:
        """A reviewer's clone has no ledger, but its branch may bring a receipt."""
        debrief = await asyncio.to_thread(self._receipts.debrief, ()) if self._receipts else None
        findings = debrief.findings if debrief else ()
        if findings != self.picture.of_receipt:
            self.picture, self._told = Picture(of_receipt=findings), None

    def _detach(self) -> None:
        if attached := self._attached:
            attached.close()
            self._worker.submit(attached.store.close)
        self._attached, self.picture, self.problem, self._told = None, Picture(), None, None


def spelled(root: Path, within: Path) -> Path:
    """A resolved folder under the name that the editor uses, which may go through a link."""
    return next((path for path in (within, *within.parents) if path.resolve() == root), root)


def _inode(path: Path) -> int | None:
    signature = signature_of(path)
    return signature[3] if signature else None
