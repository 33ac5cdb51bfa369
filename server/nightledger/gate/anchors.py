"""Keep the chains' tips on a git remote, out of reach of whoever holds the disk and the key."""

import hashlib
import json
import os
import platform
from collections.abc import Sequence
from dataclasses import replace

from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.chain import (
    GENESIS,
    ChainReport,
    ChainState,
    Damage,
    Fault,
    signature_fault,
    signed_line,
)
from nightledger.ledger.keys import known_public_keys, load_keys
from nightledger.ledger.receipt import ReceiptTip
from nightledger.store.store import Store
from nightledger.store.worktrees import other_ledgers, read_store, tips_of
from nightledger.worktree.anchors import AnchorRef, Remote
from nightledger.worktree.project import Project

_FORMAT_VERSION = 1


def anchor(project: Project, remote_name: str) -> list[ReceiptTip]:
    """Anchor every worktree's chain. One that contradicts its earlier anchors is refused."""
    remote, own = _remote(project, remote_name), read_store(project)
    if not own.chain.signed:
        raise RefusedError("The ledger is empty or damaged. `nightledger verify` says which.")
    keys, refs, tips = load_keys(), remote.refs(), []
    for ledger in (own, *other_ledgers(project)):
        tip, place = next(tips_of(ledger.project)), _place(ledger.project)
        earlier = [ref for ref in refs if ref.chain == tip.chain and ref.place == place]
        anchored = _anchored(remote, earlier)
        if damage := _contradiction(ledger, anchored):
            raise RefusedError(
                f"Record {damage.seq} of the ledger in {ledger.project.root} is not what was "
                "anchored before. Keep the ledger as it is, and review the files with git."
            )
        if tip not in anchored:
            start = {"v": _FORMAT_VERSION, "seq": 0, "kind": "anchor", "tip": tip.model_dump()}
            line = signed_line(start | {"key": keys.id, "prev": GENESIS}, keys.private)
            remote.push(place, tip.chain, line, earlier[0].commit if earlier else None)
        tips.append(tip)
    return tips


def check_against(project: Project, remote_name: str, chain: ChainReport) -> ChainReport:
    """The report on this worktree's chain, with what its anchors add to it."""
    if chain.damage:
        return chain
    remote, ledger = _remote(project, remote_name), read_store(project)
    name, refs = next(tips_of(ledger.project)).chain, remote.refs()
    here = [ref for ref in refs if ref.place == _place(project)]
    # A project that was moved still has its chain, under the place where it was.
    own = [ref for ref in here if ref.chain == name] or [r for r in refs if r.chain == name]
    if not (own or here):
        raise NightledgerError(
            f"This ledger has no anchor on {remote_name}. `nightledger anchor` makes one."
        )
    anchored, first = _anchored(remote, own), min(tip.seq for tip in tips_of(ledger.project))
    if own and all(tip.seq < first for tip in anchored):
        raise NightledgerError(
            "Every anchored record has been pruned, so the anchors say nothing of what is left. "
            "`nightledger anchor` makes a new one."
        )
    # With anchors from here for other chains alone, the whole ledger has been replaced.
    damage = _contradiction(ledger, anchored) if own else Damage(Fault.REWRITTEN, 0)
    if damage is None:
        return chain
    state = ChainState.TRUNCATED if damage.fault is Fault.CUT else ChainState.BROKEN
    return replace(chain, state=state, signed=False, damage=damage)


def _remote(project: Project, name: str) -> Remote:
    if project.repository is None:
        raise NightledgerError("Anchors are kept on a git remote, and this project has no git.")
    return Remote(project.git(), name)


def _place(project: Project) -> str:
    return hashlib.sha256(os.fsencode(f"{platform.node()}:{project.ledger}")).hexdigest()[:16]


def _anchored(remote: Remote, refs: Sequence[AnchorRef]) -> list[ReceiptTip]:
    keys = known_public_keys()
    lines = [line for ref in refs for line in remote.read(ref)]
    if any(b'"kind":"anchor"' not in line or signature_fault(line, keys) for line in lines):
        raise RefusedError(
            "An anchor of this ledger is not signed by a key that is known here. Find out "
            "whether the keys were replaced, or refs/nightledger/anchors on the remote."
        )
    return [ReceiptTip.model_validate(json.loads(line)["tip"]) for line in lines]


def _contradiction(ledger: Store, anchored: Sequence[ReceiptTip]) -> Damage | None:
    """The first anchor that the ledger does not pass through. One for pruned records is skipped."""
    hashes = {tip.seq: tip.hash for tip in tips_of(ledger.project)}
    last = max(hashes)
    for tip in sorted(anchored, key=lambda tip: tip.seq):
        if tip.seq > last:
            return Damage(Fault.CUT, last + 1, tip.seq - last)
        if hashes.get(tip.seq, tip.hash) != tip.hash:
            return Damage(Fault.REWRITTEN, tip.seq)
    return None
