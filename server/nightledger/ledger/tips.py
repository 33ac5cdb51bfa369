"""A copy of each chain's last link, kept outside the project so that a cut-off end shows."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from nightledger.ledger.chain import GENESIS, ChainCheck, ChainReport, Head
from nightledger.system.files import make_private_folder, open_descriptor
from nightledger.system.project_root import tip_path

FORMAT_VERSION = 1
# A copied project has no tip of its own until it records: nothing can be missing from it yet.
_COPY = Head(-1, GENESIS)
_ROOM = 360


@dataclass(frozen=True)
class Unflushed:
    """The last record that is known to be on disk, and the process that has written more."""

    seq: int
    hash: str
    pid: int
    started: float


@dataclass(frozen=True)
class Tip:
    chain: str
    root: str
    ledger: str
    seq: int
    hash: str
    unflushed: Unflushed | None = None

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)

    def surely_on_disk(self) -> Head:
        """What a power cut cannot have taken. While the writer lives, there has been none."""
        if (unflushed := self.unflushed) is None:
            return self.head
        # Every command reads a tip, and psutil would slow its start.
        from nightledger.system.processes import is_alive

        is_writing = is_alive((unflushed.pid, unflushed.started))
        return self.head if is_writing else Head(unflushed.seq, unflushed.hash)


def report_against(tip: Tip | None, check: ChainCheck) -> ChainReport:
    report = check.report(tip.head if tip else None)
    if (
        tip
        and report.damage
        and (lenient := check.report_after_crash(tip.surely_on_disk())).lost_end
    ):
        return lenient
    return report


class Tips:
    """The tip of the project at `root`, whose ledger is the folder `ledger`.

    A chain that is no worktree's, such as the register of claims, is its own root.
    """

    def __init__(self, root: Path, ledger: Path) -> None:
        self._root, self._ledger = str(root), str(ledger)
        self._path = tip_path(root)
        if root == ledger:
            self._path = self._path.parent.with_name("register-tips") / self._path.name

    def find(self, chain: str | None) -> Tip | None:
        """The tip that a ledger with this chain id must reach, wherever the project was before."""
        own = _read(self._path)
        if own and chain in (None, own.chain):
            return own
        same_chain = [tip for _, tip in self._all() if tip.chain == chain]
        if moved := [tip for tip in same_chain if self._moved_here(tip)]:
            return max(moved, key=lambda tip: tip.seq)
        if own is None and same_chain:
            return Tip(same_chain[0].chain, self._root, self._ledger, _COPY.seq, _COPY.hash)
        return own

    def save(self, chain: str, head: Head, unflushed: Unflushed | None = None) -> None:
        tip = Tip(chain, self._root, self._ledger, head.seq, head.hash, unflushed)
        fields = {"v": FORMAT_VERSION, **vars(tip), "unflushed": unflushed and vars(unflushed)}
        # Always as long, so that neither a reader nor a power cut finds the rest of a longer one.
        data = json.dumps(fields).encode().ljust(len(self._root + self._ledger) + _ROOM) + b"\n"
        make_private_folder(self._path.parent)
        # In place: this needs no free space, and one short write does not tear.
        descriptor = open_descriptor(self._path, os.O_WRONLY | os.O_CREAT)
        try:
            os.ftruncate(descriptor, os.write(descriptor, data))
        finally:
            os.close(descriptor)

    def adopt(self, chain: str, head: Head) -> None:
        """Take the chain over from the place that the project was moved from."""
        self.save(chain, head)
        for path, tip in self._all():
            if path != self._path and tip.chain == chain and self._moved_here(tip):
                path.unlink(missing_ok=True)

    def retire(self) -> None:
        """Free this path for a new chain. The old one's project may only have been moved."""
        if own := _read(self._path):
            self._path.replace(self._path.with_name(f"chain-{own.chain}.json"))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def _moved_here(self, tip: Tip) -> bool:
        return tip.ledger == self._ledger or not os.path.isdir(tip.ledger)

    def _all(self) -> list[tuple[Path, Tip]]:
        return [(path, tip) for path in self._path.parent.glob("*.json") if (tip := _read(path))]


def roots_in(store: Path) -> dict[Path, Path]:
    """For each ledger folder in a store, where its worktree was last seen."""
    tips = filter(None, map(_read, tip_path(store).parent.glob("*.json")))
    return {
        Path(tip.ledger): Path(tip.root) for tip in tips if Path(tip.ledger).is_relative_to(store)
    }


def all_roots() -> set[Path]:
    """Where each of the user's chains was last seen."""
    return {Path(tip.root) for tip in map(_read, tip_path(Path()).parent.glob("*.json")) if tip}


def _read(path: Path) -> Tip | None:
    try:
        fields = json.loads(path.read_bytes())
        chain, root, ledger = (str(fields[name]) for name in ("chain", "root", "ledger"))
        late = fields.get("unflushed")
        unflushed = late and Unflushed(
            int(late["seq"]), str(late["hash"]), int(late["pid"]), float(late["started"])
        )
        return Tip(chain, root, ledger, int(fields["seq"]), str(fields["hash"]), unflushed or None)
    except (OSError, ValueError, KeyError, TypeError):
        return None
