"""The options that a file gives to linters, type checkers and coverage tools, in one form."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nightledger.checks.configs.documents import Document, document, strings, table
from nightledger.checks.configs.names import CHOOSE_TESTS, SHARED, tool_set_by

_TOOLS = (
    "ruff|flake8|pycodestyle|pylint|mypy|pyright|basedpyright|ty|coverage|pytest|bandit"
    "|eslint|xo|jest|nyc|c8|ts-node"
)
_SAME_TOOL = {"eslintConfig": "eslint", "c8": "nyc", "basedpyright": "pyright"}
# Levels of nesting that only say how a file is laid out.
_LAYOUT = (
    r"|lint|ini_options|overrides|compilerOptions|report|run|test|linter|workspace"
    r"|(?i:messages.control)"
)
# What an entry of a list of overrides applies to.
_LABELS = ("module", "files", "include", "includes", "path", "root", "name")
_HAS_RULES = ("rules", "lints")
_LEVEL_FLAGS = {"-D": "deny", "-W": "warn", "-A": "allow", "-F": "forbid"}
_CRATE_LEVEL = r"(?m)^#!\[(deny|forbid|warn)\(([^\]]*)\)\]"


class ToolOption(NamedTuple):
    """One value, or one entry of a list. `scope` has the keys above its `name`.

    `command` has the task and the program that it is given to, if it is on a command line.
    """

    path: str
    tool: str
    scope: tuple[str, ...]
    name: str
    value: str
    command: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, tuple[str, ...], str]:
        """What is the same however the option is spelled, and wherever it is set."""
        return self.tool, self.scope, self.name.lower().replace("-", "_").removeprefix("extend_")


def options_in(path: str, text: str) -> Iterator[ToolOption]:
    for name, flags in re.findall(r"(?im)^[^#\n]*\b(rust(?:doc)?flags)\b(.*)", text):
        given = options_of(path, "clippy", re.findall(r"[\w:-]+", flags), ())
        yield from (it._replace(scope=(name.lower(), *it.scope)) for it in given)
    if path.endswith(".rs"):
        for level, rules in re.findall(_CRATE_LEVEL, text):
            for rule in re.findall(r"[\w:]+", rules):
                yield _rust_level(path, rule, level)
    elif (tool := tool_set_by(path)) and tool not in CHOOSE_TESTS:
        content = document(path, text)
        sections = _sections(path, content) if tool in SHARED else [(tool, (), content)]
        for name, scope, section in sections:
            yield from _flattened(path, name, scope, section)


def options_of(
    path: str, tool: str, argv: Sequence[str], command: tuple[str, ...]
) -> Iterator[ToolOption]:
    """The options on a command line."""
    tool = _SAME_TOOL.get(tool, tool)
    for word, following in pairwise([*argv, "-"]):
        flag, equals, value = word.partition("=")
        if tool in ("clippy", "cargo") and word[:2] in _LEVEL_FLAGS:
            yield _rust_level(path, word[2:] or following, _LEVEL_FLAGS[word[:2]], command)
        elif flag.startswith("--") and flag != "--":
            value = value if equals else "true" if following.startswith("-") else following
            if flag == "--cov-fail-under":
                yield ToolOption(path, "coverage", (), "fail-under", value, command)
            else:
                yield from (ToolOption(path, tool, (), flag[2:], v, command) for v in _split(value))


def _rust_level(path: str, rule: str, level: str, command: tuple[str, ...] = ()) -> ToolOption:
    return ToolOption(path, "clippy", ("rules",), rule.rpartition("::")[2], level, command)


def _sections(path: str, content: Document) -> Iterator[tuple[str, tuple[str, ...], object]]:
    """Each tool's part of a file that several share."""
    if path.endswith("Cargo.toml"):
        for holder in (content, table(content, "workspace")):
            for group in ("rust", "clippy", "rustdoc"):
                yield "clippy", ("rules",), table(holder, "lints", group)
        return
    for name, section in (table(content, "tool") or content).items():
        if name == "eslintIgnore":
            yield "eslint", (), {"ignores": section}
        elif known := re.fullmatch(rf"(?:tool:)?({_TOOLS}|eslintConfig)(?:-(.+)|[:.].+)?", name):
            scope = (known[2],) if known[2] and known[1] == "mypy" else ()
            if scope or not known[2]:
                yield _SAME_TOOL.get(known[1], known[1]), scope, section


def _flattened(path: str, tool: str, keys: tuple[str, ...], value: object) -> Iterator[ToolOption]:
    is_rule = len(keys) > 1 and keys[-2] in _HAS_RULES
    if is_rule and isinstance(value, list) and value and isinstance(value[0], str):
        value = value[0]
    elif isinstance(value, dict) and "level" in value:
        value = value["level"]
    elif isinstance(value, dict) and "name" in value and keys[-2:] == ("revive", "rules"):
        is_off = value.get("disabled") == "true"
        keys, value = (*keys, str(value["name"])), "off" if is_off else "error"
    if isinstance(value, dict):
        for key, inner in value.items():
            is_layout = re.fullmatch(_LAYOUT, key) and not isinstance(inner, str)
            is_section = tool == "pylint" and not keys and isinstance(inner, dict)
            yield from _flattened(
                path, tool, keys if is_layout or is_section else (*keys, key), inner
            )
    elif isinstance(value, list):
        for item in value:
            label = next((table(item)[key] for key in _LABELS if key in table(item)), None)
            for name in strings(label) if label and tool == "mypy" else [",".join(strings(label))]:
                yield from _flattened(path, tool, (*keys, name) if name else keys, item)
    elif keys and keys[-1] == "addopts":
        yield from options_of(path, tool, str(value).split(), ())
    else:
        name = keys[-1] if keys else "extends"
        name = "ignore" if name == "checks" and str(value).startswith("-") else name
        entries = [str(value)] if path.endswith(("json", "js", "ts", "ml")) else _split(str(value))
        yield from (ToolOption(path, tool, keys[:-1], name, entry) for entry in entries)


def _split(value: str) -> list[str]:
    """A list as INI files and command lines write it."""
    entries = re.split(r"[,\n]", re.sub(r"(?m)(?:^|\s)[#;].*", "", value))
    return [entry.strip() for entry in entries if entry.strip()] or [""]
