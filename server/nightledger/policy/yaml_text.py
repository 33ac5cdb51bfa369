"""Read a YAML file into a model. Every error names its line."""

import difflib
import re
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, NodeEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from nightledger.errors import NightledgerError
from nightledger.policy.rules import COMPILING, RepeatedIdError
from nightledger.text import decode as decode_text

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000
MAX_DEPTH = 20

_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_WORDING = {
    "tuple_type": "must be a list",
    "model_type": "must be a set of `key: value` pairs",
    "dict_type": "must be a set of `key: value` pairs",
    "string_type": "must be text: put it in quotes",
    "too_short": "must not be empty",
    "missing": "is missing",
}
_Model = TypeVar("_Model", bound=BaseModel)


class SettingsError(NightledgerError):
    """Its text has the first of the `mistakes`, each of which is a line and what is wrong there."""

    def __init__(self, name: str, mistakes: list[tuple[int, str]]) -> None:
        super().__init__("{}:{}: {}".format(name, *mistakes[0]))
        self.name, self.mistakes = name, mistakes


class _UnreadableError(Exception):
    """Its arguments are a line and what is wrong there."""


def parse(data: bytes, model: type[_Model], name: str) -> _Model:
    try:
        root, values = _load(decode(data))
    except _UnreadableError as error:
        raise SettingsError(name, [error.args]) from None
    try:
        return model.model_validate(values, context=COMPILING)
    except ValidationError as error:
        errors = _worth_telling(error.errors())
        mistakes = [(_line_of(root, _place(it)), _explain(it, model)) for it in errors]
        raise SettingsError(name, mistakes) from None


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise _UnreadableError(1, f"the file is over {MAX_BYTES // 1024} kB; shorten it")
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _UnreadableError(line, "this is not UTF-8; save the file as UTF-8") from None


def _load(text: str) -> tuple[Node, object]:
    try:
        # It takes a long file to have so many, and reading all of one takes seconds.
        if len(text) > MAX_VALUES:
            _check_written_size(text)
        root = YAML(typ="safe", pure=True).compose(text)
        if root is None:
            raise _UnreadableError(1, "the file is empty; start it with `version: 1`")
        _check_size(root)
        return root, YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except RecursionError:
        raise _UnreadableError(1, _TOO_DEEP) from None
    except (YAMLError, ValueError, TypeError, AssertionError, LookupError, OverflowError) as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        said = "" if isinstance(error, LookupError) else str(error).partition("\n")[0]
        problem = said or "a value does not fit its !! tag"
        raise _UnreadableError(line, f"this is not valid YAML: {problem}") from None


def _syntax_error(error: MarkedYAMLError, text: str) -> _UnreadableError:
    # A bracket or quote that is never closed is noticed lines later; its start is what helps.
    unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    mark = (error.context_mark if unclosed else error.problem_mark) or error.problem_mark
    lines = text.split("\n")
    line = min(mark.line if mark else 0, len(lines) - 1)
    problem = error.problem or "unknown error"
    if "alias" in f"{problem} {error.context}":
        problem = "a value that starts with * must be in quotes"
    elif "\t" in lines[line]:
        problem = "it has a tab; use spaces"
    return _UnreadableError(line + 1, f"this is not valid YAML: {problem}")


def _check_limits(line: int, depth: int, count: int) -> None:
    if depth > MAX_DEPTH:
        raise _UnreadableError(line, _TOO_DEEP)
    if count > MAX_VALUES:
        raise _UnreadableError(line, f"the file has more than {MAX_VALUES} values")


def _check_written_size(text: str) -> None:
    depth = count = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        count += isinstance(event, NodeEvent)
        _check_limits(event.start_mark.line + 1, depth, count)


def _check_size(root: Node) -> None:
    """Aliases count each time that they are used, so a small file cannot unfold into a huge one."""
    pending, count = [(root, 1)], 0
    while pending:
        node, depth = pending.pop()
        count += 1
        _check_limits(_line(node), depth, count)
        if isinstance(node, MappingNode):
            pending += [(part, depth + 1) for pair in node.value for part in pair]
        elif isinstance(node, SequenceNode):
            pending += [(item, depth + 1) for item in node.value]


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _line_of(node: Node, location: tuple[int | str, ...]) -> int:
    line = _line(node)
    for step in location:
        if isinstance(node, MappingNode):
            pair = next((pair for pair in node.value if pair[0].value == str(step)), None)
            if pair:
                line, node = _line(pair[0]), pair[1]
        elif isinstance(node, SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = _line(node)
    return line


def _worth_telling(errors: list[ErrorDetails]) -> list[ErrorDetails]:
    """A list of wrong items also shows as an empty one, and a misspelt key as a missing one."""
    lists = {error["loc"][:-1] for error in errors}
    real = (it for it in errors if not (it["type"] == "too_short" and it["loc"] in lists))
    return sorted(real, key=lambda it: it["type"] != "extra_forbidden")


def _place(error: ErrorDetails) -> tuple[int | str, ...]:
    cause = error.get("ctx", {}).get("error")
    return (*error["loc"], cause.index) if isinstance(cause, RepeatedIdError) else error["loc"]


def _explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    names = [step for step in error["loc"] if isinstance(step, str)]
    name = f"`{names[-1]}`" if names else "the file"
    if error["type"] == "extra_forbidden":
        for section in names[:-1]:
            model = _model_in(model.model_fields[section].annotation) or model
        known = list(model.model_fields)
        close = difflib.get_close_matches(names[-1].lower(), known, n=1)
        hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(known)}"
        return f"unknown key {name}; {hint}"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if names == ["version"]:
        return "`version` must be the number 1; a later one needs a later Nightledger"
    wording = _WORDING.get(error["type"]) or re.sub(r"^\w+ should", "must", error["msg"])
    return f"{name} {wording}"


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
