"""The one object that a command takes. Its keys mirror the command line's options."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
)

from nightledger.errors import NightledgerError
from nightledger.ledger.records import Role


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_range(value: object) -> object:
    """Takes 3, "3-5", [3, 5] and, as in a finding, [[3, 5]]."""
    if isinstance(value, str):
        value = re.split("[-,:]", value)
    parts = value if isinstance(value, list) else [value]
    if len(parts) == 1:
        return _as_range(parts[0]) if isinstance(parts[0], list) else parts * 2
    return parts


Strings = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    folder: str | None = None
    quiet: bool = False
    session: str | None = None
    since: str | None = None
    lang: str = "en"
    verify: bool = False
    last_n: PositiveInt | None = None
    md: str | None = None
    markdown: bool = False
    html: str | None = None
    ledger: str | None = None
    pubkey: str | None = None
    message: str | None = Field(None, validation_alias=AliasChoices("message", "m"))
    paths: Strings = Field((), validation_alias=AliasChoices("paths", "path"))
    seqs: Strings = Field((), validation_alias=AliasChoices("seq", "point", "to"))
    lines: Annotated[tuple[PositiveInt, PositiveInt], BeforeValidator(_as_range)] | None = None
    all: bool = False
    only: int | None = None
    unclaimed: bool = False
    undo: bool = False
    apply: bool | None = None
    force: bool = False
    offer_force: bool = False
    goal: str | None = None
    scope: Strings = ()
    agents: Strings = Field((), validation_alias=AliasChoices("agents", "agent"))
    shared: bool = False
    pack: str | None = None
    sha256: str | None = None
    date: str | None = None
    title: str | None = None
    interval: int | None = None
    outcome: str | None = None
    as_of: str | None = None
    source: str | None = None
    expected_file_sha: str | None = None
    optional: bool = False
    text: str | None = None
    role: Role = Role.PROMPT
    storage: Literal["keychain", "passphrase", "off"] | None = None
    passphrase: str | None = None
    new_passphrase: str | None = None

    @classmethod
    def parse(cls, arguments: Sequence[Any]) -> "Options":
        given = [argument for argument in arguments if argument not in (None, [])]
        if len(given) > 1 or not all(isinstance(argument, dict) for argument in given):
            raise NightledgerError('Give no argument, or one object such as {"session": "ab12"}.')
        values = {_snake(k): v for argument in given for k, v in argument.items() if v is not None}
        values.pop("json", None)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            raise NightledgerError(f"`{first['loc'][0]}` is wrong: {first['msg']}.") from None

    def refuse_unknown(self) -> None:
        """For a command that a misspelt limit would let loose on everything."""
        if self.model_extra:
            raise NightledgerError(f"There is no option `{next(iter(self.model_extra))}`.")


def _snake(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.lstrip("-")).lower()
