"""Write a branch's receipt, and list a key as trusted."""

import contextlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nightledger.audit.branches.gate import GateDecision
from nightledger.audit.findings import in_report_order
from nightledger.errors import NightledgerError, RefusedError
from nightledger.gate.vouching import vouch
from nightledger.ledger.key_text import key_text
from nightledger.ledger.keys import load_keys, read_public_key
from nightledger.ledger.receipt import Receipt
from nightledger.ledger.receipt_file import open_receipt, seal
from nightledger.names import RECEIPTS_FOLDER, SETTINGS_FILE
from nightledger.policy.settings_text import MAX_SETTINGS_BYTES, parse_settings, with_values
from nightledger.recorder import remote
from nightledger.recorder.own_output import save_report
from nightledger.recorder.people import require_person
from nightledger.recorder.requests import RecorderCommand
from nightledger.review import further_findings
from nightledger.store import pull_request
from nightledger.store.store import Store
from nightledger.system.files import read_regular, rewrite
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Written:
    """`outlook` is what the gate will say of the commits so far, or with none, of the worktree."""

    path: str
    receipt: Receipt
    outlook: GateDecision


@contextmanager
def recorded_branch(store: Store, base: str | None) -> Iterator[tuple[Checkout, Base]]:
    """The branch, provided that the ledger is fit to be signed for."""
    if store.chain.damage:
        raise RefusedError(
            "The ledger is damaged, so it vouches for nothing. `nightledger verify` says where."
        )
    if not store.chain.records:
        raise NightledgerError(
            "Nothing has been recorded in this clone. Run this where the agent worked."
        )
    with contextlib.closing(Checkout(store.project.root)) as checkout:
        yield checkout, checkout.base(base)


def write_receipt(
    store: Store, base_name: str | None, output: Path | None, *, commit: bool
) -> Written:
    project = store.project
    with recorded_branch(store, base_name) as (checkout, base):
        file = output.absolute() if output else _default_path(checkout)
        path = project.relative(file)
        if commit and not path:
            raise NightledgerError(f"--commit needs a file within {project.root}. Change -o.")
        settings = pull_request.base_settings(checkout, base)
        vouched = vouch(store, checkout, base, leave_out=path)
        if not (vouched.committed or vouched.on_disk):
            raise nothing_differs(base)
        data = seal(vouched.publishable(), load_keys().private)
        save_report(project, file, data.decode())
        if commit and path:
            checkout.git.run("add", "--force", "--", checkout.to_top(path))
            message = "Add Nightledger's receipt"
            checkout.git.run("commit", "--quiet", "-m", message, "--", checkout.to_top(path))
        deltas = vouched.committed or vouched.on_disk
        brought = [pull_request.Brought(path, open_receipt(data))]
        brought += pull_request.receipts_in(checkout, vouched.committed)
        keys = pull_request.trusted_keys(settings)
        chain, findings = pull_request.judge_receipts(checkout, deltas, brought, settings, keys)
        receipts = pull_request.sound(brought)
        findings += further_findings(checkout, base, deltas, receipts, settings, findings)
    outlook = GateDecision(
        "receipt", chain, in_report_order(findings), len(deltas), base.name, base.head
    )
    return Written(path or str(file), vouched.receipt, outlook)


def nothing_differs(base: Base) -> NightledgerError:
    return NightledgerError(
        f"Nothing here differs from {base.name}. Switch to the agent's branch, or name the "
        "commit that its work began from with --base."
    )


def trust(project: Project, pubkey: Path | None) -> tuple[str, bool]:
    """Gives the key's id, and whether the settings lacked it."""
    require_person(project, "trust")
    if pubkey:
        [(identifier, key)] = read_public_key(pubkey).items()
    else:
        keys = load_keys()
        identifier, key = keys.id, keys.private.public_key()
    text = read_regular(project.settings_file, MAX_SETTINGS_BYTES)
    if text is None:
        raise NightledgerError(
            f"{SETTINGS_FILE} is missing. Restore it, or run `nightledger init`."
        )
    listed = parse_settings(text).trusted_keys
    if key_text(key) in listed:
        return identifier, False
    edited = with_values(text, {"trusted_keys": [*listed, key_text(key)]})
    if project.ledger.is_dir():
        remote.send(
            project, RecorderCommand(settings=(text.hex(), edited.hex()), needs_person="trust")
        )
    else:
        rewrite(project.settings_file, edited)
    return identifier, True


def _default_path(checkout: Checkout) -> Path:
    branch = checkout.branch()
    if branch is None:
        raise NightledgerError(
            "No branch is checked out, so the receipt has no name. Switch to one, or give -o FILE."
        )
    file = checkout.root / RECEIPTS_FOLDER / f"{branch}.jsonl"
    if file.resolve() != file:
        raise NightledgerError(f"{file} lies behind a symbolic link. Remove that, or give -o FILE.")
    return file
