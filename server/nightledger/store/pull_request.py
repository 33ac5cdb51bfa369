"""A branch as the gate sees it: its changes, its receipts and the base's settings."""

import contextlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

from nightledger.audit.branches import gate
from nightledger.audit.findings import Code, Finding, Severity
from nightledger.errors import NightledgerError
from nightledger.facts.paths import is_named
from nightledger.ledger import receipt_file
from nightledger.ledger.chain import ChainReport, ChainState, key_id
from nightledger.ledger.deltas import REGULAR, SUBMODULE, Delta
from nightledger.ledger.key_text import parse_key
from nightledger.ledger.receipt import Receipt
from nightledger.ledger.receipt_file import OpenedReceipt, open_receipt
from nightledger.ledger.records import Pin
from nightledger.names import RECEIPTS_FOLDER, SETTINGS_FILE
from nightledger.policy.rulebook import Rulebook, rulebook_of
from nightledger.policy.rules import PACK_PREFIX, RuleFile
from nightledger.policy.settings import Settings
from nightledger.policy.settings_text import parse_settings
from nightledger.policy.yaml_text import parse
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.git import Git
from nightledger.worktree.project import Project
from nightledger.worktree.uncommitted import on_disk

MAX_RECEIPTS = 50

Key = ec.EllipticCurvePublicKey


@dataclass(frozen=True)
class Brought:
    """A receipt, with its path in the branch if it is there."""

    path: str | None
    opened: OpenedReceipt


@contextmanager
def checkout_around(folder: Path, base_name: str | None) -> Iterator[tuple[Checkout, Base]]:
    """The project is the nearest folder with settings in the base: a branch can move its own."""
    with contextlib.closing(Checkout(folder.resolve())) as here:
        base = here.base(base_name)
        upwards = [f for f in (here.root, *here.root.parents) if f.is_relative_to(here.top)]
        settings = [f"{'../' * depth}{SETTINGS_FILE}" for depth in range(len(upwards))]
        roots = [
            f for f, name in zip(upwards, settings, strict=True) if here.blob_at(base.tip, name)
        ]
        roots += [f for f in upwards if (f / SETTINGS_FILE).is_file()]
    with contextlib.closing(Checkout(roots[0] if roots else here.top)) as checkout:
        yield checkout, base


def base_settings(checkout: Checkout, base: Base) -> Settings:
    blob = checkout.blob_at(base.tip, SETTINGS_FILE)
    try:
        return parse_settings(checkout.read_small(blob) or b"") if blob else Settings()
    except NightledgerError as error:
        raise NightledgerError(f"In the base {base.name}: {error}. Fix it there.") from None


def base_rulebook(checkout: Checkout, base: Base, settings: Settings) -> Rulebook:
    """The project's rules as the base has them. A user's own are no part of a clone."""
    included = {}
    for name in (name for name in settings.include if not name.startswith(PACK_PREFIX)):
        blob = checkout.blob_at(base.tip, name)
        try:
            if blob is None:
                raise NightledgerError(f"{name} is included in the settings, but not committed")
            rules = parse(checkout.read_small(blob) or b"", RuleFile, name)
        except NightledgerError as error:
            raise NightledgerError(f"In the base {base.name}: {error}. Fix it there.") from None
        included[name] = Pin(settings=rules.pinned())
    return rulebook_of(Pin(settings=settings.pinned(), included=included))


def trusted_keys(settings: Settings) -> list[Key]:
    return [parse_key(text) for text in settings.trusted_keys]


def receipts_in(checkout: Checkout, deltas: Sequence[Delta]) -> list[Brought]:
    """Those that the branch adds or changes. The ones that the base has are for other work."""
    blobs = {
        path: after
        for path, _, after in deltas
        if after and after.mode == REGULAR and is_receipt_path(path)
    }
    if len(blobs) > MAX_RECEIPTS:
        raise NightledgerError(
            f"The branch brings {len(blobs)} receipts, and the limit is {MAX_RECEIPTS}. "
            "Check --base, or name the one that counts with --ledger."
        )
    brought, size = [], 0
    for path, blob in blobs.items():
        data = checkout.read_small(blob)
        size += len(data or b"")
        if size > receipt_file.MAX_BYTES:
            raise NightledgerError(
                f"The branch's receipts are over {receipt_file.MAX_BYTES >> 20} MB together. "
                "Check --base, and delete those that it no longer needs."
            )
        brought.append(
            Brought(path, receipt_file.OVERSIZED if data is None else open_receipt(data))
        )
    return brought


def sound(brought: Sequence[Brought]) -> list[Receipt]:
    return [each.opened.receipt for each in brought if each.opened.receipt]


def is_receipt_path(path: str) -> bool:
    return path.startswith(f"{RECEIPTS_FOLDER}/") and path.endswith(".jsonl")


def judge_receipts(
    checkout: Checkout,
    deltas: Sequence[Delta],
    brought: Sequence[Brought],
    settings: Settings,
    keys: Sequence[Key],
) -> tuple[ChainReport, list[Finding]]:
    """A receipt passes as a change of its own only by being sound, never by its name."""
    findings = [finding for each in brought for finding in _soundness(each, keys)]
    own = {each.path for each in brought if each.opened.receipt}
    changes = [delta for delta in deltas if delta.path not in own]
    findings += gate.receipt_findings(changes, sound(brought), settings, checkout.read_small)
    chains = [each.opened.chain for each in brought]
    intact = ChainReport(ChainState.INTACT, sum(chain.records for chain in chains), signed=True)
    return next((chain for chain in chains if chain.damage), intact), findings


def unchecked_key(path: str | None) -> Finding:
    return Finding(Code.UNTRUSTED_KEY, "gate.key.unchecked", path=path, level=Severity.WARNING)


def _soundness(brought: Brought, keys: Sequence[Key]) -> list[Finding]:
    opened, path = brought.opened, brought.path
    if opened.oversized:
        limits: dict[str, str | int] = {
            "megabytes": receipt_file.MAX_BYTES >> 20,
            "lines": f"{receipt_file.MAX_LINES:,}",
        }
        return [Finding(Code.CHAIN_BROKEN, "gate.damaged.size", limits, path)]
    if opened.signer is None:
        return gate.damage_findings(opened.chain, path)
    if not keys:
        return [unchecked_key(path)]
    if opened.signer in keys:
        return []
    return [Finding(Code.UNTRUSTED_KEY, "gate.key.unlisted", {"id": key_id(opened.signer)}, path)]


def differing_paths(project: Project) -> set[str]:
    """What the branch changes against the default base, all of which a person may accept."""
    with contextlib.suppress(NightledgerError), contextlib.closing(Checkout(project.root)) as here:
        return {delta.path for delta in on_disk(here, here.base(None))}
    return set()


def submodules_at(project: Project, paths: Sequence[str]) -> dict[str, str]:
    """The commit of each submodule that is named, or that the branch changes in a named folder."""
    folders = [path for path in paths if (project.root / path).is_dir()]
    commits: dict[str, str] = {}
    if not folders:
        return commits
    for path in folders:
        if path and (project.root / path / ".git").exists():
            commits[path] = Git(project.root / path).ask("rev-parse", "HEAD") or ""
    with contextlib.suppress(NightledgerError), contextlib.closing(Checkout(project.root)) as here:
        for path, _, after in on_disk(here, here.base(None)):
            if after and after.mode == SUBMODULE and is_named(path, folders):
                commits[path] = after.id
    return commits
