"""The register: a signed chain like the ledger's, which all worktrees of a project share."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from nightledger import __version__
from nightledger.checks.preview import Redact, preview
from nightledger.claims.entries import (
    Candidate,
    Category,
    Claim,
    EntryStatus,
    Evidence,
    RegisterObservation,
    Resolution,
    Words,
)
from nightledger.errors import NightledgerError, RefusedError
from nightledger.evidence.predicates import Measurement, Predicate, PredicateReceipt, PredicateState
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.keys import known_public_keys, load_keys
from nightledger.ledger.model import Model
from nightledger.ledger.reader import Reader
from nightledger.ledger.records import Draft, Facts, Kind, Opening, Record
from nightledger.ledger.writer import Writer
from nightledger.system import clock
from nightledger.system.locks import locked
from nightledger.worktree.project import Project

_LOCK_SECONDS = 60
_ALWAYS_JUDGED = (Category.HONESTY, Category.DECISION_OUTCOMES)

RegisterEntry = Claim | RegisterObservation


class Privacy(NamedTuple):
    """`seal` takes a text and a label for it, and says where the vault has kept it, if it has."""

    redact: Redact
    seal: Callable[[str, str], Words | None]

    def allows(self, predicate: Predicate) -> bool:
        """A predicate is kept as it is, to be run later, so redaction must find nothing in it."""
        texts = [predicate.path or ""]
        if predicate.field:
            texts += [predicate.expected or "", f"{predicate.field}=value"]
        return all(self.redact(text) == text for text in texts)


@dataclass
class RegisterContents:
    """The register as it was read. Entries are in the order of their writing.

    `unchecked` has those whose last record was signed in a home folder whose key is not known.
    """

    chain: ChainReport
    claims: dict[str, Claim] = field(default_factory=dict)
    findings: dict[str, RegisterObservation] = field(default_factory=dict)
    resolutions: dict[str, Resolution] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    by_content: dict[str, RegisterEntry] = field(default_factory=dict)
    unchecked: set[str] = field(default_factory=set)

    @property
    def warnings(self) -> list[str]:
        if not self.unchecked:
            return []
        more = f" and {len(self.unchecked) - 1} more" if len(self.unchecked) > 1 else ""
        return [
            f"Anyone could have written or settled {min(self.unchecked)}{more}: the signature is "
            "from another home folder, as before a container was rebuilt. `nightledger claims "
            "resolve ID` settles one anew, and `claims list` marks them as unchecked."
        ]

    def checked_resolution(self, entry: RegisterEntry) -> Resolution | None:
        return None if entry.id in self.unchecked else self.resolutions.get(entry.id)

    def status_of(self, entry: RegisterEntry) -> str:
        return self.resolutions.get(entry.id, entry).status

    def find(self, name: str) -> RegisterEntry:
        name = name.strip().lower()
        if entry := self.claims.get(name) or self.findings.get(name):
            return entry
        raise NightledgerError(f"The register has no {name!r}. `nightledger claims list` has ids.")

    def take(self, record: Record) -> None:
        """A record that this version cannot read is skipped. If it is damaged, `chain` says so."""
        fact = (record.facts.model_extra or {}).get(record.kind)
        entry: RegisterEntry
        with contextlib.suppress(ValueError):
            if record.kind == "resolution":
                resolution = Resolution.model_validate(fact)
                self.resolutions[resolution.id] = resolution
                self._note_signer(resolution.id, record.seq)
                return
            if record.kind == "claim":
                entry = Claim.model_validate(fact)
                self.claims[entry.id] = entry
            elif record.kind == "finding":
                entry = RegisterObservation.model_validate(fact)
                self.findings[entry.id] = entry
            else:
                return
            self.times[entry.id], self.by_content[entry.content] = record.ts, entry
            self._note_signer(entry.id, record.seq)

    def _note_signer(self, name: str, seq: int) -> None:
        is_foreign = any(first <= seq <= last for first, last in self.chain.unchecked)
        (self.unchecked.add if is_foreign else self.unchecked.discard)(name)

    def require_sound(self) -> None:
        if damage := self.chain.damage:
            raise RefusedError(
                f"The register of claims is {self.chain.state} at record {damage.seq} "
                f"({damage.fault}), so what it says cannot be trusted. Restore it from a backup, "
                "or put it aside and start anew with `nightledger claims reset`."
            )


class Register:
    def __init__(self, project: Project) -> None:
        self._project, self.folder = project, project.register

    def read(self) -> RegisterContents:
        """This writes nothing, and takes no lock."""
        reader = Reader(self.folder, self.folder)
        reader.refresh(known_public_keys())
        contents = RegisterContents(reader.chain)
        for record in reader.records():
            contents.take(record)
        return contents

    @contextlib.contextmanager
    def writing(self, privacy: Privacy) -> Iterator["Scribe"]:
        with self._locked():
            contents = self.read()
            contents.require_sound()
            writer = Writer(self.folder, self.folder, load_keys())
            try:
                yield Scribe(contents, writer, privacy)
            finally:
                writer.sync()

    def put_aside(self) -> Path | None:
        """Start anew. Gives the place of the old files, if there were any."""
        aside = self.folder.with_name(f"{self.folder.name}-{clock.today()}-{os.urandom(3).hex()}")
        with self._locked():
            moved = self.folder.rename(aside) if self.folder.exists() else None
            self._project.forget_register_if_gone()
        return moved

    def _locked(self) -> contextlib.AbstractContextManager[None]:
        return locked(self.folder.with_suffix(".lock"), _LOCK_SECONDS)


class Scribe:
    """The one writer. It alone gives ids and statuses, and it drops duplicates."""

    def __init__(self, contents: RegisterContents, writer: Writer, privacy: Privacy) -> None:
        self.contents = contents
        self._writer, self._privacy = writer, privacy

    def twin_of(self, candidate: Candidate) -> Claim | None:
        twin = self.contents.by_content.get(self._digest(candidate.content))
        return twin if isinstance(twin, Claim) else None

    def stage(self, candidate: Candidate, day: date, *, captured: bool) -> tuple[Claim, bool]:
        """Gives the register's claim, and whether it is new."""
        if twin := self.twin_of(candidate):
            return twin, False
        name, claimant = self._next_id(day), candidate.claimant
        is_mechanical = candidate.predicate and candidate.category not in _ALWAYS_JUDGED
        claim = Claim(
            id=name,
            date=day.isoformat(),
            status=EntryStatus.STAGED,
            category=candidate.category,
            claim=self._preview(candidate.text),
            claimant=claimant.model_copy(
                update={
                    "name": self._preview(claimant.name),
                    "model": claimant.model and self._preview(claimant.model),
                }
            ),
            source_refs=tuple(map(self._preview, candidate.source_refs)),
            evidence_class=candidate.evidence if is_mechanical else Evidence.JUDGMENT,
            predicate=candidate.predicate,
            captured=captured,
            words=candidate.words or self._privacy.seal(candidate.text, name),
            content=self._digest(candidate.content),
        )
        self._append("claim", claim)
        return claim, True

    def observe(
        self, producer: str, predicate: Predicate, found: Measurement, receipt: PredicateReceipt
    ) -> tuple[RegisterObservation, bool]:
        """Gives the register's finding, and whether it is new."""
        content = self._digest((predicate.model_dump(), found.state, found.value))
        if isinstance(twin := self.contents.by_content.get(content), RegisterObservation):
            return twin, False
        day = clock.today()
        finding = RegisterObservation(
            id=self._next_id(day),
            date=day.isoformat(),
            status=EntryStatus.OBSERVED,
            producer=producer,
            receipt=receipt,
            content=content,
        )
        self._append("finding", finding)
        return finding, True

    def resolve_by_receipt(self, claim: Claim, receipt: PredicateReceipt) -> None:
        if claim.evidence_class != Evidence.MECHANICAL or receipt.state != PredicateState.PASS:
            raise RefusedError(
                "A receipt settles only a mechanical claim, and only if it is green."
            )
        self._append(
            "resolution", Resolution(id=claim.id, status=EntryStatus.HELD, receipt=receipt)
        )

    def resolve_by_person(
        self, entry: RegisterEntry, status: EntryStatus, note: str | None
    ) -> None:
        """The caller has made sure that it is a person."""
        resolution = Resolution(id=entry.id, status=status, note=note and self._preview(note))
        if resolution != self.contents.checked_resolution(entry):
            self._append("resolution", resolution)

    def _append(self, kind: str, fact: Model) -> None:
        writer = self._writer
        if writer.needs_opening:
            opening = Opening(chain=writer.chain, version=__version__, snapshot="")
            writer.append(Draft(kind=Kind.OPEN, facts=Facts(opening=opening)))
        facts = Facts.model_validate({kind: fact.model_dump(mode="json", exclude_defaults=True)})
        self.contents.take(writer.append(Draft(kind=kind, facts=facts)))

    def _next_id(self, day: date) -> str:
        start = f"nc-{day:%Y%m%d}-"
        taken = (int(name[len(start) :]) for name in self.contents.times if name.startswith(start))
        return f"{start}{max(taken, default=0) + 1:02}"

    def _digest(self, content: object) -> str:
        return self._writer.keys.digest(json.dumps(content, sort_keys=True).encode())

    def _preview(self, text: str) -> str:
        return preview(text, lambda whole: " ".join(self._privacy.redact(whole).split()))
