"""Read JSON that a person or an agent wrote. Each error names its cause."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

_Model = TypeVar("_Model", bound=BaseModel)


def load(text: str) -> Any:
    """Raises ValueError, whose text completes a sentence about the input and quotes none of it."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(f"is not JSON, at line {error.lineno}: {error.msg}") from None
    except RecursionError:
        raise ValueError("is nested too deeply") from None


def validate(model: type[_Model], value: object) -> _Model:
    """Raises ValueError, like `load`."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # A misspelt field is also a missing one, and is the better clue.
        first = min(error.errors(), key=lambda it: it["type"] != "extra_forbidden")
    place = ".".join(map(str, first["loc"]))
    problems = {
        "extra_forbidden": f"has the unknown field `{place}`",
        "missing": f"lacks the field `{place}`",
    }
    if first["type"] == "model_type":
        raise ValueError(f"needs a JSON object for `{place}`" if place else "is no JSON object")
    said = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    raise ValueError(problems.get(first["type"], f"has a wrong `{place}`: {said}"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Programs differ on which of the two counts."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("has the same key twice in one object")
    return fields
