"""A receipt as signed lines, and their check. No I/O.

Its lines are chained and signed like a ledger's. The first says how many there are, so a cut shows.
"""

import json
import re
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric import ec

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import (
    GENESIS,
    ChainReport,
    ChainState,
    Damage,
    Fault,
    check_chain,
    key_id,
    line_hash,
    signed_line,
)
from nightledger.ledger.files import split_lines
from nightledger.ledger.key_text import key_text, parse_key
from nightledger.ledger.receipt import Receipt, ReceiptFile, Summary

FORMAT_VERSION = 1
MAX_BYTES = 32 * 2**20
MAX_LINES = 50_000
LIMITS = f"{MAX_LINES:,} lines and {MAX_BYTES >> 20} MB"

_START = re.compile(rb'\{"v":(\d{1,6}),"seq":0,"kind":"receipt",')
_ANY_LINE = re.compile(rb'\{"v":\d{1,6},"seq":\d{1,15},"kind":"(receipt|file)",')
_FRAME = ("v", "seq", "kind", "key", "prev", "sig")


@dataclass(frozen=True)
class OpenedReceipt:
    """A sound receipt comes with the key that signed it. Who holds that key is not checked here."""

    chain: ChainReport
    receipt: Receipt | None = None
    signer: ec.EllipticCurvePublicKey | None = None
    oversized: bool = False


OVERSIZED = OpenedReceipt(
    ChainReport(ChainState.BROKEN, 0, damage=Damage(Fault.UNREADABLE, 0)), oversized=True
)


def looks_like_receipt(data: bytes) -> bool:
    return _ANY_LINE.search(data[:200]) is not None


def seal(receipt: Receipt, key: ec.EllipticCurvePrivateKey) -> bytes:
    public = key.public_key()
    first = {"records": len(receipt.files) + 1, "public_key": key_text(public)}
    bodies = [("receipt", first | receipt.summary.model_dump(exclude_defaults=True))]
    bodies += [("file", file.model_dump(exclude_defaults=True)) for file in receipt.files]
    lines, previous, signer = [], GENESIS, key_id(public)
    for seq, (kind, body) in enumerate(bodies):
        start = {"v": FORMAT_VERSION, "seq": seq, "kind": kind}
        lines.append(signed_line(start | body | {"key": signer, "prev": previous}, key))
        previous = line_hash(lines[-1])
    data = b"\n".join(lines) + b"\n"
    if _is_oversized(data):
        raise NightledgerError(
            f"A receipt is limited to {LIMITS}, and this branch "
            "needs more. Check --base, ignore build output, or split the branch."
        )
    return data


def open_receipt(data: bytes) -> OpenedReceipt:
    if _is_oversized(data):
        return OVERSIZED
    lines = all_lines(data)
    start = _START.match(lines[0]) if lines else None
    if start and int(start[1]) > FORMAT_VERSION:
        raise NightledgerError(
            f"The receipt has format version {int(start[1])}, and this Nightledger reads "
            f"version {FORMAT_VERSION}. Update Nightledger here."
        )
    try:
        first = _fields(lines[0]) if start else {}
        signer, count = parse_key(str(first.pop("public_key"))), int(str(first.pop("records")))
    except (ValueError, KeyError, RecursionError):
        return OpenedReceipt(_damaged(len(lines), Fault.UNREADABLE, 0))
    chain = check_chain([lines], {key_id(signer): signer}, None, whole=False)
    if chain.damage:
        return OpenedReceipt(chain)
    if len(lines) < count:
        cut = Damage(Fault.CUT, len(lines), count - len(lines))
        return OpenedReceipt(ChainReport(ChainState.TRUNCATED, len(lines), damage=cut))
    if len(lines) > count:
        return OpenedReceipt(_damaged(len(lines), Fault.MISPLACED, count))
    try:
        files = tuple(
            ReceiptFile.model_validate(_fields(line)) for line in lines[1:] if _is_file(line)
        )
        return OpenedReceipt(chain, Receipt(Summary.model_validate(first), files), signer)
    except (ValueError, RecursionError):
        return OpenedReceipt(_damaged(len(lines), Fault.UNREADABLE, 0))


def all_lines(data: bytes) -> list[bytes]:
    """In a file that is no longer being written, an unfinished line is damage, so it counts."""
    lines, rest = split_lines(data)
    return [*lines, rest.strip()] if rest.strip() else lines


def _is_oversized(data: bytes) -> bool:
    return len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES


def _is_file(line: bytes) -> bool:
    kind = _ANY_LINE.match(line)
    return kind is not None and kind[1] == b"file"


def _fields(line: bytes) -> dict[str, object]:
    return {name: value for name, value in json.loads(line).items() if name not in _FRAME}


def _damaged(records: int, fault: Fault, seq: int) -> ChainReport:
    return ChainReport(ChainState.BROKEN, records, damage=Damage(fault, seq))
