"""Export who wrote a branch's changes, as they are on disk now."""

import hashlib
import json
import uuid
from dataclasses import replace

from nightledger.errors import NightledgerError
from nightledger.gate.export_formats import IN_TOTO_PAYLOAD, in_toto_statement, trace_record
from nightledger.gate.receipts import nothing_differs, recorded_branch
from nightledger.gate.vouching import vouch
from nightledger.ledger.dsse import envelope
from nightledger.ledger.keys import load_keys
from nightledger.ledger.receipt import Receipt
from nightledger.report.as_json import Json
from nightledger.store.pull_request import is_receipt_path
from nightledger.store.store import Store
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.uncommitted import read_disk


def in_toto(store: Store, base_name: str | None) -> Json:
    with recorded_branch(store, base_name) as (checkout, base):
        receipt, commit = _as_on_disk(store, checkout, base)
        contents = ((file.path, read_disk(checkout, file.path)) for file in receipt.files)
        sha256 = {p: hashlib.sha256(data).hexdigest() for p, data in contents if data is not None}
    statement = in_toto_statement(receipt, sha256, commit)
    if not statement["subject"]:
        raise NightledgerError("The branch only deletes files. Commit that, then export again.")
    return envelope(json.dumps(statement).encode(), IN_TOTO_PAYLOAD, load_keys().private)


def agent_trace(store: Store, base_name: str | None) -> Json:
    with recorded_branch(store, base_name) as (checkout, base):
        receipt, commit = _as_on_disk(store, checkout, base)
        return trace_record(receipt, str(uuid.uuid4()), commit, checkout.to_top("."))


def _as_on_disk(store: Store, checkout: Checkout, base: Base) -> tuple[Receipt, str | None]:
    """The receipt for the worktree alone, and the last commit if that has all of it."""
    vouched = vouch(store, checkout, base)
    now, committed = (
        {(delta.path, delta.after and delta.after.id) for delta in deltas}
        for deltas in (vouched.on_disk, vouched.committed)
    )
    files = {
        (file.path, file.after and file.after.id): file
        for file in vouched.publishable().files
        if not is_receipt_path(file.path)
    }
    current = files.keys() & now
    if not current:
        raise nothing_differs(base)
    receipt = replace(vouched.receipt, files=tuple(f for k, f in files.items() if k in current))
    return receipt, base.head if current == files.keys() & committed else None
