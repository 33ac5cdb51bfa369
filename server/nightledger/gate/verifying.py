"""Check a chain and its signatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nightledger.audit.findings import Finding
from nightledger.audit.record_findings import chain_findings, handover_findings
from nightledger.errors import NightledgerError, RefusedError
from nightledger.gate.anchors import check_against
from nightledger.gate.prune_notes import pruning_notes
from nightledger.ledger import nightwatch, receipt_file
from nightledger.ledger.chain import (
    ChainReport,
    ChainState,
    Damage,
    Fault,
    Head,
    PublicKeys,
    check_chain,
)
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import known_public_keys, read_public_key
from nightledger.ledger.reader import Reader
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Line
from nightledger.system.files import read_regular
from nightledger.worktree.project import Project

MAX_LEDGER_BYTES = 2**30
_SNIFFED_BYTES = 65_536


@dataclass(frozen=True)
class Verification:
    """`notes` say what "intact" does not cover."""

    chain: ChainReport
    findings: Sequence[Finding]
    notes: Sequence[Line]


def verify_ledger(
    project: Project, words: Catalogue, pubkey: Path | None, remote: str | None
) -> Verification:
    chain = verify_project(project, pubkey)
    chain = check_against(project, remote, chain) if remote else chain
    findings = [*chain_findings(chain), *handover_findings(chain)]
    return Verification(chain, findings, pruning_notes(project, words))


def verify_copy(path: Path, words: Catalogue, pubkey: Path | None) -> Verification:
    chain = verify_files(path, pubkey)
    return Verification(chain, chain_findings(chain), [*map(words.line, caveats(path, pubkey))])


def verify_project(project: Project, pubkey: Path | None = None) -> ChainReport:
    reader = Reader(project.root, project.ledger)
    reader.refresh(read_public_key(pubkey) if pubkey else known_public_keys())
    if not (reader.chain.records or reader.chain.damage):
        raise NightledgerError("Nothing has been recorded here yet. Run `nightledger init`.")
    return reader.chain.strictly() if pubkey else reader.chain


def verify_files(path: Path, pubkey: Path | None = None) -> ChainReport:
    """A ledger file or a folder of them, a receipt, or a ledger of NightWatch's, from anywhere."""
    given = read_public_key(pubkey) if pubkey else {}
    files = []
    for file in ledger_files(path) if path.is_dir() else [path]:
        if file.is_file() and file.stat().st_size > MAX_LEDGER_BYTES:
            raise NightledgerError(f"{file} is over the limit of 1 GB for one ledger file.")
        data = read_given(file, MAX_LEDGER_BYTES)
        is_receipt = receipt_file.looks_like_receipt(data)
        if is_receipt or nightwatch.looks_like_nightwatch(data):
            if path.is_dir():
                raise NightledgerError(f"{file} is a chain of its own. Give --ledger one file.")
            if is_receipt:
                return _verify_receipt(data, given)
            return nightwatch.read_nightwatch(data, given.values(), head_beside(file)).chain
        files.append(receipt_file.all_lines(data))
    if not any(files):
        raise NightledgerError(
            f"{path} holds no records. Give --ledger a .jsonl file or its folder."
        )
    return check_chain(files, given or known_public_keys(), None, whole=False)


def caveats(path: Path, pubkey: Path | None = None) -> list[str]:
    """The catalogue's keys for what `verify_files` cannot tell about this file."""
    start = read_regular(path, _SNIFFED_BYTES) or b""
    no_key = [] if pubkey else ["verify.no-key"]
    if receipt_file.looks_like_receipt(start):
        return no_key
    if nightwatch.looks_like_nightwatch(start):
        return ["gate.nightwatch", *no_key, *([] if head_beside(path) else ["verify.no-tip"])]
    return ["verify.no-tip"]


def read_given(path: Path, limit: int) -> bytes:
    """At most one byte more than the limit."""
    data = read_regular(path, limit)
    if data is None:
        raise NightledgerError(f"There is no file {path}. Give --ledger a .jsonl file.")
    return data


def head_beside(ledger: Path) -> Head | None:
    """NightWatch's note of a ledger's last record: next to a copy, or in its own store."""
    in_store = ledger.absolute().parent.parent / "heads" / f"{ledger.stem}.json"
    notes = (read_regular(path, 200) for path in (ledger.with_suffix(".head.json"), in_store))
    return next(filter(None, (nightwatch.parse_head(note or b"") for note in notes)), None)


def _verify_receipt(data: bytes, keys: PublicKeys) -> ChainReport:
    opened = receipt_file.open_receipt(data)
    if opened.oversized:
        raise RefusedError(
            f"A receipt is limited to {receipt_file.LIMITS}, "
            "and this one has more. Write it again with `nightledger receipt`."
        )
    if keys and opened.signer and opened.signer not in keys.values():
        return ChainReport(
            ChainState.BROKEN, opened.chain.records, damage=Damage(Fault.FOREIGN_KEY, 0)
        )
    return opened.chain
