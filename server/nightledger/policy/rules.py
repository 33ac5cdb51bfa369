"""The models of a rule, and of the files that hold rules."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from nightledger.names import SETTINGS_FILE
from nightledger.policy.fields import Globs, Names, Section, as_list
from nightledger.policy.languages import LANGUAGES, language_named

PACK_PREFIX = "pack:"
PACKS = ("secrets", "personal-data", "destructive-commands", "sensitive-paths")
# The context of a validation that also compiles the patterns, and so loads their engines.
COMPILING = {"compile": True}
MAX_LLM_SECONDS = 3

_DETECTORS = ("regex", "path_glob", "command", "runs", "ast", "llm")


class RuleAction(StrEnum):
    BLOCK = "block"
    REDACT = "redact"
    ENCRYPT = "encrypt-placeholder"
    WARN = "warn-and-allow"
    LOG = "log-only"


class Use(StrEnum):
    """What is being checked: a prompt, or a call that runs, writes, reads or sends something."""

    PROMPT = "prompt"
    COMMAND = "command"
    WRITE = "write"
    READ = "read"
    SEND = "send"


def _checked_regex(pattern: str, info: ValidationInfo) -> str:
    if info.context == COMPILING:
        from nightledger.policy.patterns import regex_problem

        if problem := regex_problem(pattern):
            raise ValueError(f"the pattern {problem}")
    return pattern


def _checked_include(name: str) -> str:
    if name.startswith(PACK_PREFIX):
        if name.removeprefix(PACK_PREFIX) not in PACKS:
            raise ValueError(f"there is no `{name}`; the packs are {', '.join(PACKS)}")
        return name
    if name in PACKS:
        raise ValueError(f"write `{PACK_PREFIX}{name}` for that pack")
    if "://" in name:
        raise ValueError("a URL cannot be included; use `nightledger policy add URL --sha256 HASH`")
    if "\\" in name or not name.isprintable():
        raise ValueError(f"the path {name!r} must be printable, with / between folders")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith(("/", "~")) or ".." in parts:
        raise ValueError(f"`{name}` is outside this file's folder; copy it in and include the copy")
    if not name.lower().endswith((".yaml", ".yml")) or parts[-1] == SETTINGS_FILE:
        raise ValueError(f"`{name}` must name a .yaml file of rules, or a pack like `pack:secrets`")
    return "/".join(parts)


def _checked_option(names: str) -> str:
    if not re.fullmatch(r"-[^\s|=]+(\|-[^\s|=]+)*", names):
        raise ValueError(f"`{names}` is no option; write it like `--force`, or `-f|--force`")
    return names


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, dict) else as_list(value)


Options = Annotated[
    tuple[Annotated[str, AfterValidator(_checked_option)], ...], BeforeValidator(as_list)
]
Regex = Annotated[str, Field(max_length=10_000), AfterValidator(_checked_regex)]
Includes = Annotated[
    tuple[Annotated[str, AfterValidator(_checked_include)], ...],
    BeforeValidator(as_list),
    Field(max_length=50),
]


class Runs(Section):
    """One way to use a program. All that is given must hold, and `a|b` means either."""

    command: str = Field(pattern=r"\S")
    options: Options = ()
    without: Options = ()
    operand: Regex | None = None
    path: Names = ()
    target: Names = ()
    input: Regex | None = None
    output: Regex | None = None


def _from_text(value: object) -> object:
    value = {"command": value} if isinstance(value, str) else value
    command = value.get("command") if isinstance(value, dict) else None
    if isinstance(command, str) and re.search(r"(^|\s)-", command):
        raise ValueError(f"`{command}` has an option; list those under `options`")
    return value


_Way = Annotated[Runs, BeforeValidator(_from_text, json_schema_input_type=Runs | str)]


class Ast(Section):
    """An ast-grep pattern, looked for in code that is being written or pasted."""

    language: str
    pattern: str

    @field_validator("language")
    @classmethod
    def _known(cls, name: str) -> str:
        if language := language_named(name):
            return language
        raise ValueError(f"there is no grammar for `{name}`; use one of {', '.join(LANGUAGES)}")

    @field_validator("pattern")
    @classmethod
    def _parses(cls, pattern: str, info: ValidationInfo) -> str:
        if info.context == COMPILING and (language := info.data.get("language")):
            from nightledger.policy.code import is_pattern

            if not is_pattern(pattern, language):
                raise ValueError(f"the pattern must be one whole piece of {language} code")
        return pattern


class Llm(Section):
    """A yes-or-no question about the text, put to a model in Ollama. Yes is a hit."""

    model: str
    prompt: str
    url: str = "http://127.0.0.1:11434"
    timeout_seconds: float = Field(default=2, gt=0, le=MAX_LLM_SECONDS)
    when_down: Literal["allow", "block"] = "allow"

    @field_validator("url")
    @classmethod
    def _is_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("`url` must look like http://127.0.0.1:11434, with no password in it")
        return url.rstrip("/")


class Detect(Section):
    """Exactly one detector. `unless`, `checksum` and `random` narrow what a `regex` matches.

    With `opened`, a `path_glob` passes over a path that is only named or listed.
    """

    regex: Regex | None = None
    unless: Regex | None = None
    checksum: Literal["luhn", "iban"] | None = None
    random: bool = False
    path_glob: Globs = ()
    opened: bool = False
    command: Regex | None = None
    runs: Annotated[tuple[_Way, ...], BeforeValidator(_one_or_more)] = ()
    ast: Ast | None = None
    llm: Llm | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if sum(bool(getattr(self, name)) for name in _DETECTORS) != 1:
            raise ValueError(f"`detect` needs exactly one of {', '.join(_DETECTORS)}")
        if (self.unless or self.checksum or self.random) and not self.regex:
            raise ValueError("`unless`, `checksum` and `random` go with `regex` only")
        if self.opened and not self.path_glob:
            raise ValueError("`opened` goes with `path_glob` only")
        return self

    @property
    def kind(self) -> str:
        return next(name for name in _DETECTORS if getattr(self, name))


class Rule(Section):
    """What to look for, and what to do about it. With no `applies_to`, it applies everywhere."""

    id: str = Field(min_length=1, max_length=100)
    detect: Detect
    action: RuleAction
    severity: Literal["info", "low", "medium", "high", "critical"] = "medium"
    applies_to: Annotated[tuple[Use, ...], BeforeValidator(as_list)] = ()
    placeholder: str | None = Field(default=None, max_length=100)
    description: str | None = Field(default=None, max_length=1000)

    @property
    def stops(self) -> bool:
        """Whether a match must not get through as it is."""
        return self.action not in (RuleAction.WARN, RuleAction.LOG)


class RepeatedIdError(ValueError):
    def __init__(self, index: int, name: str) -> None:
        super().__init__(f"two rules have the id `{name}`; rename one")
        self.index = index


def _distinct(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    seen = set()
    for index, rule in enumerate(rules):
        if rule.id in seen:
            raise RepeatedIdError(index, rule.id)
        seen.add(rule.id)
    return rules


Rules = Annotated[tuple[Rule, ...], BeforeValidator(as_list), AfterValidator(_distinct)]


class RuleFile(Section):
    """A pack, or any other file that is included."""

    version: Literal[1] = 1
    description: str | None = None
    rules: Rules = ()

    def pinned(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class UserRuleFile(RuleFile):
    """The rules for all of a user's projects. Only this file can allow a remote classifier."""

    include: Includes = ()
    llm_hosts: Names = ()
