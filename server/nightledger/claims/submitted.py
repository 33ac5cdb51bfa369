"""A candidate that is handed in as JSON."""

import json
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from nightledger.claims.entries import (
    Candidate,
    Category,
    Claimant,
    EntryStatus,
    Evidence,
    normalised,
)
from nightledger.errors import NightledgerError, RefusedError
from nightledger.evidence import json_text
from nightledger.evidence.predicates import Predicate, make_predicate
from nightledger.policy.fields import as_list

MAX_BYTES = 64 * 1024
MAX_REFS = 20

# What only the register's writer may say.
_RESERVED = ("id", "status", "receipt", "resolution", "finding")


def _as_word(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "_".join(value.lower().replace("-", " ").split()).replace("judgement", "judgment")


class _Predicate(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    type: str
    path: str | None = None
    field: str | None = None
    expected: Any = None
    commit: str | None = None

    def checked(self) -> Predicate:
        expected = self.expected
        if "expected" in self.model_fields_set and not isinstance(expected, str):
            expected = json.dumps(expected) if self.field else None
        arguments = {"path": self.path, "field": self.field, "commit": self.commit}
        return make_predicate(self.type, "`predicate.{}`", expected=expected, **arguments)


class _Submitted(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    category: Annotated[Category, BeforeValidator(_as_word)] = Field(
        validation_alias=AliasChoices("category", "ledger", "kind")
    )
    claim: str = Field(validation_alias=AliasChoices("claim", "text"))
    claimant: str | None = None
    model: str | None = None
    source_refs: Annotated[tuple[str, ...], BeforeValidator(as_list)] = Field(
        (), max_length=MAX_REFS, validation_alias=AliasChoices("source_refs", "sources")
    )
    evidence_class: Annotated[Evidence | None, BeforeValidator(_as_word)] = None
    predicate: _Predicate | None = None


def parse_candidate(text: str) -> Candidate:
    """Unless it says otherwise, it is mechanical if it has a predicate."""
    try:
        fields = json_text.load(text)
        given = json_text.validate(_Submitted, _without_reserved(fields))
    except ValueError as error:
        raise NightledgerError(
            f"The candidate {error}. `nightledger claims stage --help` has an example."
        ) from None
    if not normalised(given.claim):
        raise NightledgerError("The candidate's `claim` is empty. Give the words that were said.")
    if given.evidence_class is Evidence.MECHANICAL and given.predicate is None:
        raise NightledgerError(
            "A mechanical claim needs a `predicate`. Add one, or call it judgment."
        )
    return Candidate(
        given.category,
        given.claim,
        Claimant(name=(given.claimant or "").strip() or "person", model=given.model),
        given.source_refs,
        given.evidence_class or (Evidence.MECHANICAL if given.predicate else Evidence.JUDGMENT),
        given.predicate.checked() if given.predicate else None,
    )


def _without_reserved(fields: object) -> object:
    """Such a field may be there if it says nothing: null, or the status `staged`."""
    if not isinstance(fields, dict):
        return fields
    reserved = [key for key in fields if key.rpartition("_")[2] in _RESERVED]
    for key in reserved:
        if fields[key] not in (None, EntryStatus.STAGED):
            raise RefusedError(
                f"A candidate cannot bring its own `{key}`: the register gives ids and statuses, "
                "and runs predicates itself. Leave the field out."
            )
    return {key: value for key, value in fields.items() if key not in reserved}
