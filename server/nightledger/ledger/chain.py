"""Records as signed lines, and the check of a chain of them. No I/O.

`prev` is the SHA-256 of the previous line's exact bytes, and `sig` covers the rest of its own line.
So the last signature vouches for everything before it, and checking needs no JSON parser.
"""

import base64
import binascii
import hashlib
import json
import re
from dataclasses import dataclass, replace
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
_TAKES_OVER = re.compile(rb',"follows":"[0-9a-f]{16}","key":"[0-9a-f]{16}","prev":"')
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
    """`unchecked` has the first and last record of each stretch that an unknown key signed.

    `lost_end` says that the last records never reached the disk, as after a power cut.
    """

    state: ChainState
    records: int
    signed: bool = False
    damage: Damage | None = None
    unchecked: tuple[tuple[int, int], ...] = ()
    lost_end: bool = False

    def vouches_for(self, seq: int) -> bool:
        """Whether this user's own key signed the record, so that its command may be run."""
        is_unchecked = any(first <= seq <= last for first, last in self.unchecked)
        return self.state is ChainState.INTACT and not is_unchecked

    def strictly(self) -> "ChainReport":
        """For when the given keys are the only ones that may have signed."""
        if not self.unchecked:
            return self
        damage = Damage(Fault.FOREIGN_KEY, self.unchecked[0][1])
        return ChainReport(ChainState.BROKEN, self.records, damage=damage)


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


def signer_of(line: bytes) -> str | None:
    end = _end_of(line)
    return end[1].decode() if end else None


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
        signature = base64.b64decode(end[4], validate=True)
        key.verify(signature, line[: end.start(3)] + b"}", _ALGORITHM)
    except (InvalidSignature, binascii.Error):
        return Fault.EDITED
    # Base64's last letter has spare bits, which decoding ignores.
    return None if base64.b64encode(signature) == end[4] else Fault.EDITED


def _end_of(line: bytes) -> re.Match[bytes] | None:
    return _END.match(line, line.rfind(b',"key":"', -_END_BYTES))


def check_chain(
    files: list[list[bytes]], keys: PublicKeys, tip: Head | None, *, whole: bool = True
) -> ChainReport:
    check = ChainCheck(keys)
    for lines in files:
        check.start_file()
        check.extend(lines)
    return check.report(tip, whole=whole).strictly()


class ChainCheck:
    """Follows a chain line by line, so that a reader of a growing ledger checks each line once.

    A key that is not known may have signed whole files, in another home folder. That is no damage
    if the links hold, and a file that follows a known key's says that it takes over.
    """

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
        self._unchecked: tuple[tuple[int, int], ...] = ()
        # The present file's first record, if an unknown key may have signed that file.
        self._foreign_from: int | None = None
        self._has_hole = False

    def start_file(self, first: int | None = None) -> None:
        """`first` is the record that the file's name says it starts with."""
        self._named_first = first
        # A writer that finds a bad last signature starts a new file, so each file's end counts.
        self._damage = self._damage or self._last_signature()
        self._unchecked, self._new_file = self._with_this_file(), True

    def extend(self, lines: list[bytes]) -> None:
        self._records += len(lines)
        for line in lines:
            if self._damage:
                return
            self._damage = self._link(line)

    def report(self, tip: Head | None, *, whole: bool = True) -> ChainReport:
        """`whole` is False for a single file, which may start and end anywhere in its chain."""
        return self._report(self._damage, tip, whole)

    def report_after_crash(self, on_disk: Head) -> ChainReport:
        """Only the records up to `on_disk` had been flushed. Later ones may be gone, or zeros."""
        is_hole = self._has_hole and self._next > on_disk.seq
        report = self._report(None if is_hole else self._damage, on_disk, whole=True)
        return replace(report, lost_end=report.damage is None)

    def _report(self, damage: Damage | None, tip: Head | None, whole: bool) -> ChainReport:
        damage, is_foreign = damage or self._last_signature(), self._ends_unchecked()
        if not damage and whole and (damage := self._ends(tip)) and is_foreign:
            damage = Damage(Fault.FOREIGN_KEY, self._next - 1)
        if damage:
            state = ChainState.TRUNCATED if damage.fault is Fault.CUT else ChainState.BROKEN
            return ChainReport(state, self._records, damage=damage)
        signed = self._records > 0 and not is_foreign
        state = ChainState.INTACT if signed and (tip or not whole) else ChainState.UNKNOWN
        return ChainReport(state, self._records, signed, unchecked=self._with_this_file())

    def _ends_unchecked(self) -> bool:
        return self._foreign_from is not None and signer_of(self._last) not in self.keys

    def _with_this_file(self) -> tuple[tuple[int, int], ...]:
        if self._foreign_from is None or not self._ends_unchecked():
            return self._unchecked
        earlier, first = self._unchecked, self._foreign_from
        if earlier and earlier[-1][1] + 1 >= first:
            earlier, first = earlier[:-1], earlier[-1][0]
        return (*earlier, (first, self._next - 1))

    def _link(self, line: bytes) -> Damage | None:
        start, end = _START.match(line), _end_of(line)
        self._has_hole = b"\0" in line
        if self._has_hole or not (start and end):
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
            if self._ends_unchecked():
                return Damage(Fault.EDITED, seq - 1)
            return self._last_signature() or Damage(
                signature_fault(line, self.keys) or Fault.REWRITTEN, seq
            )
        if self._first and (pruned := _PRUNE.match(line)):
            self._pruned_to = int(pruned[1])
        if self._new_file:
            may_differ = not self._last or self._ends_unchecked() or _TAKES_OVER.search(line)
            self._foreign_from = seq if may_differ and end[1].decode() not in self.keys else None
        digest = hashlib.sha256(line).digest()
        self._digests += digest
        self._prev, self._next = binascii.hexlify(digest), seq + 1
        self._last, self._new_file = line, False
        return None

    def _last_signature(self) -> Damage | None:
        fault = signature_fault(self._last, self.keys) if self._last else None
        return Damage(fault, self._next - 1) if fault and not self._ends_unchecked() else None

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
