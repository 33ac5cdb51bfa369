"""Check a ledger that NightWatch wrote (record version 1), and read its claims. No I/O."""

import base64
import hashlib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from nightledger.ledger.chain import GENESIS, ChainReport, ChainState, Damage, Fault, Head
from nightledger.ledger.receipt_file import all_lines

_MAX_DEPTH = 64
_SNIFFED_BYTES = 65_536
_SURROGATE = re.compile("[\ud800-\udfff]")
_HEAD = re.compile(rb'\s*\{\s*"seq":\s*(\d{1,15}),\s*"hash":\s*"([0-9a-f]{64})"\s*\}\s*')

_Record = dict[str, Any]
_Keys = Collection[ec.EllipticCurvePublicKey]


@dataclass(frozen=True)
class NightWatchLedger:
    """`paths` has the files that an edit tool named. Nothing is known of their content."""

    chain: ChainReport
    paths: frozenset[str] = frozenset()
    last_test_failed: bool = False


def looks_like_nightwatch(data: bytes) -> bool:
    first = data[:_SNIFFED_BYTES].lstrip().partition(b"\n")[0]
    return b'"harness"' in first and b'"kind"' not in first


def parse_head(data: bytes) -> Head | None:
    match = _HEAD.fullmatch(data)
    return Head(int(match[1]), match[2].decode()) if match else None


def read_nightwatch(data: bytes, keys: _Keys, head: Head | None) -> NightWatchLedger:
    """Given keys, the last record must be signed by one of them: it vouches for all the rest."""
    lines = all_lines(data)
    records: list[_Record] = []
    for seq, line in enumerate(lines):
        try:
            record = json.loads(line)
            fault = _fault(record, seq, records[-1]["hash"] if records else GENESIS)
        except (ValueError, OverflowError, KeyError, TypeError, RecursionError):
            fault = Fault.UNREADABLE
        if not fault and keys and ("sig" in record or seq == len(lines) - 1):
            fault = _signature_fault(record, keys)
        if fault:
            return NightWatchLedger(
                ChainReport(ChainState.BROKEN, len(lines), damage=Damage(fault, seq))
            )
        records.append(record)
    if head and head.seq >= len(records):
        cut = Damage(Fault.CUT, len(records), head.seq + 1 - len(records))
        return NightWatchLedger(ChainReport(ChainState.TRUNCATED, len(lines), damage=cut))
    if head and records[head.seq]["hash"] != head.hash:
        damage = Damage(Fault.REWRITTEN, head.seq)
        return NightWatchLedger(ChainReport(ChainState.BROKEN, len(lines), damage=damage))
    claims = [claim for record in records for claim in record.get("claims", ())]
    # For a shell command, `path` holds the command's text.
    edits = (c for c in claims if c["type"] == "file_change" and c.get("via") != "Bash")
    outcomes = [claim.get("outcome") for claim in claims if claim["type"] == "test_run"]
    return NightWatchLedger(
        ChainReport(ChainState.INTACT, len(lines), signed=bool(keys)),
        frozenset(str(claim.get("path")) for claim in edits),
        outcomes[-1:] == ["failed"],
    )


def _fault(record: _Record, seq: int, previous: str) -> Fault | None:
    if record["v"] != 1 or not all(claim["type"] for claim in record.get("claims", ())):
        return Fault.UNREADABLE
    if record["seq"] != seq:
        return Fault.MISPLACED
    if record["prev"] != previous:
        return Fault.REWRITTEN
    # NightWatch drops unknown keys before it hashes. Here they count, so that none can be added.
    body = {name: value for name, value in record.items() if name not in ("hash", "sig")}
    digest = hashlib.sha256(_canonical(body, 0).encode()).hexdigest()
    return None if digest == record["hash"] else Fault.EDITED


def _signature_fault(record: _Record, keys: _Keys) -> Fault | None:
    if "sig" not in record:
        return Fault.UNSIGNED
    for key in keys:
        try:
            signature = base64.b64decode(str(record["sig"]), validate=True)
            key.verify(signature, bytes.fromhex(record["hash"]), ec.ECDSA(hashes.SHA256()))
        except (InvalidSignature, ValueError):
            continue
        return None
    return Fault.FOREIGN_KEY


def _canonical(value: object, depth: int) -> str:
    """RFC 8785, but with the lone surrogates that NightWatch leaves where it cuts an emoji."""
    if depth > _MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        names = sorted(value, key=lambda name: name.encode("utf-16-be", "surrogatepass"))
        pairs = (f"{_canonical(n, depth)}:{_canonical(value[n], depth + 1)}" for n in names)
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{','.join(_canonical(item, depth + 1) for item in value)}]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return rfc8785.dumps(float(value)).decode()
    text = json.dumps(value, ensure_ascii=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
