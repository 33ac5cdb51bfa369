"""A command's options are its keyword parameters, named as on the command line."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, PositiveInt, ValidationError, create_model

from nightledger.errors import NightledgerError
from nightledger.report.as_json import Json

_SYNONYMS = {"paths": "path", "agents": "agent", "point": "seq", "to": "seq", "m": "message"}
_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
_model = functools.cache(lambda name, **fields: create_model(name, __config__=_CONFIG, **fields))


def _as_range(value: object) -> object:
    """Takes 3, "3-5", [3, 5] and, as in a finding, [[3, 5]]."""
    if isinstance(value, str):
        value = re.split("[-,:]", value)
    parts = value if isinstance(value, list) else [value]
    if len(parts) == 1:
        return _as_range(parts[0]) if isinstance(parts[0], list) else parts * 2
    return parts


_AS_LIST = BeforeValidator(lambda it: it if isinstance(it, list) else [it])
Text = str | None
Strings = Annotated[tuple[str, ...], _AS_LIST]
Numbers = Annotated[tuple[int, ...], _AS_LIST]
One = Annotated[str, BeforeValidator(lambda it: it[0] if type(it) is list and len(it) == 1 else it)]
LinesOption = Annotated[tuple[PositiveInt, PositiveInt], BeforeValidator(_as_range)] | None


def given_in(arguments: Sequence[Any]) -> Json:
    """The one object that a client sends, with each key in its usual spelling."""
    given = [argument for argument in arguments if argument not in (None, [])]
    if len(given) > 1 or not all(isinstance(argument, dict) for argument in given):
        raise NightledgerError('Give no argument, or one object such as {"session": "ab12"}.')
    values = {_snake(k): v for argument in given for k, v in argument.items() if v is not None}
    return {_SYNONYMS.get(key, key): value for key, value in values.items() if key != "json"}


def options_for(run: Callable[..., object], given: Json) -> Json:
    """Any other key is refused: a misspelt limit would let a command loose on everything."""
    fields = {
        it.name: (it.annotation, ... if it.default is it.empty else it.default)
        for it in inspect.signature(run).parameters.values()
        if it.kind is it.KEYWORD_ONLY
    }
    if unknown := given.keys() - fields.keys():
        known = ", ".join(fields) or "none"
        raise NightledgerError(f"There is no option `{min(unknown)}` here. It takes: {known}.")
    try:
        return dict(_model(run.__name__, **fields).model_validate(given))
    except ValidationError as error:
        first = error.errors()[0]
        raise NightledgerError(f"`{first['loc'][0]}` is wrong: {first['msg']}.") from None


def _snake(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.lstrip("-")).lower()
