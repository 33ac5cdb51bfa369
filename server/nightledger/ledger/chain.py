"""Records as signed lines, and the check of a chain of them. No I/O.

`prev` is the SHA-256 of the previous line's exact bytes, and `sig` covers the rest of its own line.
So the last signature vouches for everything before it, and checking needs no JSON parser.
"""

import base64
import binascii
import hashlib
import json
import re
from dataclasses import dataclass
from enum import StrEnum

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

GENESIS = "0" * 64

PublicKeys = dict[str, ec.EllipticCurvePublicKey]

_ALGORITHM = ec.ECDSA(hashes.SHA256())
_START = re.compile(rb'\{"v":\d{1,6},"seq":(\d{1,15}),')
_END = re.compile(rb',"key":"([0-9a-f]{16})","prev":"([0-9a-f]{64})"(,"sig":"([^"]*)")?\}\Z')
_END_BYTES = 256
_DIGEST_BYTES = 32
_PRUNE = re.compile(rb'\{[^{]*,"kind":"prune",.*"pruned":\{"records_from":(\d{1,15})')


class ChainState(StrEnum):
    INTACT = "intact"
    BROKEN = "broken"
    TRUNCATED = "truncated"
    UNKNOWN = "unknown"


class Fault(StrEnum):
    EDITED = "edited"
    MISPLACED = "misplaced"
    UNREADABLE = "unreadable"
    UNSIGNED = "unsigned"
    FOREIGN_KEY = "foreign-key"
    REWRITTEN = "rewritten"
    CUT = "cut"


@dataclass(frozen=True)
class Head:
    """The last record of a chain."""

    seq: int
    hash: str


@dataclass(frozen=True)
class Damage:
    """The first record that cannot be trusted. A cut also says how many records are missing."""

    fault: Fault
    seq: int
    missing: int = 0


@dataclass(frozen=True)
class ChainReport:
    state: ChainState
    records: int
    signed: bool = False
    damage: Damage | None = None


def key_id(key: ec.EllipticCurvePublicKey) -> str:
    der = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return hashlib.sha256(der).hexdigest()[:16]


def line_hash(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def signed_line(fields: dict[str, object], key: ec.EllipticCurvePrivateKey) -> bytes:
    """`fields` must start with `v` and `seq`, and end with `key` and `prev`."""
    body = json.dumps(fields, separators=(",", ":")).encode()
    return b'%s,"sig":"%s"}' % (body[:-1], base64.b64encode(key.sign(body, _ALGORITHM)))


def head_of(line: bytes) -> Head | None:
    start = _START.match(line)
    return Head(int(start[1]), line_hash(line)) if start and _end_of(line) else None


def signature_fault(line: bytes, keys: PublicKeys) -> Fault | None:
    end = _end_of(line)
    if end is None:
        return Fault.UNREADABLE
    if not end[4]:
        return Fault.UNSIGNED
    key = keys.get(end[1].decode())
    if key is None:
        return Fault.FOREIGN_KEY
    try:
        key.verify(base64.b64decode(end[4], validate=True), line[: end.start(3)] + b"}", _ALGORITHM)
    except (InvalidSignature, binascii.Error):
        return Fault.EDITED
    return None


def _end_of(line: bytes) -> re.Match[bytes] | None:
    return _END.match(line, line.rfind(b',"key":"', -_END_BYTES))


def check_chain(
    files: list[list[bytes]], keys: PublicKeys, tip: Head | None, *, whole: bool = True
) -> ChainReport:
    check = ChainCheck(keys)
    for lines in files:
        check.start_file()
        check.extend(lines)
    return check.report(tip, whole=whole)


class ChainCheck:
    """Follows a chain line by line, so that a reader of a growing ledger checks each line once."""

    def __init__(self, keys: PublicKeys) -> None:
        self.keys = keys
        self._digests = bytearray()
        self._prev = b""
        self._first = self._next = 0
        self._pruned_to = 0
        self._last = b""
        self._records = 0
        self._new_file = True
        self._named_first: int | None = None
        self._damage: Damage | None = None

    def start_file(self, first: int | None = None) -> None:
        """`first` is the record that the file's name says it starts with."""
        self._named_first = first
        # A writer that finds a bad last signature starts a new file, so each file's end counts.
        self._damage = self._damage or self._last_signature()
        self._new_file = True

    def extend(self, lines: list[bytes]) -> None:
        self._records += len(lines)
        for line in lines:
            if self._damage:
                return
            self._damage = self._link(line)

    def report(self, tip: Head | None, *, whole: bool = True) -> ChainReport:
        """`whole` is False for a single file, which may start and end anywhere in its chain."""
        damage = self._damage or self._last_signature() or (self._ends(tip) if whole else None)
        if damage:
            state = ChainState.TRUNCATED if damage.fault is Fault.CUT else ChainState.BROKEN
            return ChainReport(state, self._records, damage=damage)
        state = ChainState.INTACT if self._records and (tip or not whole) else ChainState.UNKNOWN
        return ChainReport(state, self._records, signed=self._records > 0)

    def _link(self, line: bytes) -> Damage | None:
        start, end = _START.match(line), _end_of(line)
        if not (start and end):
            return Damage(Fault.UNREADABLE, self._next)
        seq = int(start[1])
        if self._new_file and self._named_first == self._next < seq:
            return Damage(Fault.MISPLACED, self._next)
        if not self._prev:
            self._first = self._next = seq
        if not end[4]:
            return Damage(Fault.UNSIGNED, self._next)
        if seq > self._next and self._new_file:
            return Damage(Fault.CUT, self._next, seq - self._next)
        if seq != self._next:
            return Damage(Fault.MISPLACED, self._next)
        if self._prev and end[2] != self._prev:
            # The signatures tell which of the two neighbours was changed.
            return self._last_signature() or Damage(
                signature_fault(line, self.keys) or Fault.REWRITTEN, seq
            )
        if self._first and (pruned := _PRUNE.match(line)):
            self._pruned_to = int(pruned[1])
        digest = hashlib.sha256(line).digest()
        self._digests += digest
        self._prev, self._next = binascii.hexlify(digest), seq + 1
        self._last, self._new_file = line, False
        return None

    def _last_signature(self) -> Damage | None:
        fault = signature_fault(self._last, self.keys) if self._last else None
        return Damage(fault, self._next - 1) if fault else None

    def _ends(self, tip: Head | None) -> Damage | None:
        if self._first > self._pruned_to:
            return Damage(Fault.CUT, self._pruned_to, self._first - self._pruned_to)
        if tip is None:
            return None
        if tip.seq >= self._next:
            return Damage(Fault.CUT, self._next, tip.seq + 1 - self._next)
        at = (tip.seq - self._first) * _DIGEST_BYTES
        if at >= 0 and self._digests[at : at + _DIGEST_BYTES].hex() != tip.hash:
            return Damage(Fault.REWRITTEN, tip.seq)
        return None
