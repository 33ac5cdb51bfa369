"""TOML, INI, YAML, JSON and JavaScript settings as plain dictionaries, lists and strings."""

import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ast_grep_py import SgNode

from nightledger.checks.changed_file import UnparsedError
from nightledger.checks.trees import arguments, callee, parts, tree_of, unquoted

MAX_CHARS = 200_000
# YAML's aliases count each time that they are used.
MAX_VALUES = 50_000
MAX_DEPTH = 40

Document = dict[str, Any]


@lru_cache(maxsize=64)
def document(path: str, text: str) -> Document:
    """Every scalar is a string, and booleans are `true` and `false`."""
    if len(text) > MAX_CHARS:
        raise UnparsedError
    try:
        content = _plain(_load(path.rpartition("/")[2], text), iter(range(MAX_VALUES)), MAX_DEPTH)
    except (ValueError, configparser.Error, RecursionError) as error:
        raise UnparsedError from error
    return table(content)


def table(value: object, *keys: str) -> Document:
    """What lies under some keys. It is empty where that is missing, or is no table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A list, where a file may also give one item alone, or none."""
    return value if isinstance(value, list) else [value] if value else []


def strings(value: object) -> Iterator[str]:
    """All the texts in a value, however they are nested."""
    if isinstance(value, str):
        yield value
    else:
        for inner in value.values() if isinstance(value, dict) else items(value):
            yield from strings(inner)


def line_of(text: str, *steps: str) -> int:
    """Where a value is written: the line of the last step, seeking each after the one before."""
    at = 0
    for step in filter(None, steps):
        words = "[-_]".join(map(re.escape, re.split("[-_]", step[:200])))
        pattern = re.compile(rf"(?<!\w)(?<!\w-){words}(?![\w-])", re.IGNORECASE)
        for found in pattern.finditer(text, at):
            start = text.rfind("\n", 0, found.start()) + 1
            if not text[start : found.start()].lstrip().startswith(("#", "//", ";")):
                at = found.start()
                break
    return text.count("\n", 0, at) + 1


def _load(name: str, text: str) -> object:
    if name.endswith(".toml") or name in ("Pipfile", "staticcheck.conf"):
        return tomllib.loads(text)
    if name == "package.json":
        return json.loads(text or "{}")
    if re.search(r"\.[cm]?[jt]s$", name):
        return _script(text, "typescript")
    if re.search(r"\.json[5c]?$", name) or (name.endswith("rc") and re.match(r"\s*[{/]", text)):
        return _script(f"({text}\n)" if text.strip() else "", "javascript")
    if name.endswith((".yml", ".yaml", ".eslintrc", ".lintstagedrc")):
        return _yaml(text)
    if name.endswith("ignore"):
        return {"ignores": re.findall(r"(?m)^[^#\s]\S*", text)}
    ini = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    ini.read_string(text)
    return {section: dict(ini[section]) for section in ini.sections()}


def _yaml(text: str) -> object:
    # It takes a while to load, and few sessions change a YAML file.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        # This loader leaves `on` a word, and passes over tags such as GitLab's `!reference`.
        return [*YAML(typ="base", pure=True).load_all(text), {}][-2:][0]
    except (YAMLError, TypeError, AssertionError) as error:
        raise UnparsedError from error


def _script(text: str, grammar: str) -> object:
    """The script is not run: its objects and lists are read where they are written out."""
    tree = tree_of(text, grammar)
    if tree.is_broken:
        raise UnparsedError
    found = list(_outermost(tree.root))
    return found[0] if len(found) == 1 and isinstance(found[0], dict) else {"": found}


def _outermost(node: SgNode) -> Iterator[object]:
    for child in parts(node):
        if child.kind() in ("object", "array") or callee(child) == "globalIgnores":
            yield _value(child)
        elif child.kind() == "arguments":
            yield from _value(child)
        elif callee(child) != "require":
            yield from _outermost(child)


def _value(node: SgNode) -> Any:
    kind = node.kind()
    if kind == "object":
        pairs = (parts(pair) for pair in parts(node) if pair.kind() == "pair")
        return {unquoted(pair[0]): _value(pair[-1]) for pair in pairs}
    if kind in ("array", "arguments"):
        return [_value(item) for item in parts(node)]
    if callee(node) == "globalIgnores":
        return {"ignores": [_value(item) for item in arguments(node)[:1]]}
    if kind in ("string", "number", "true", "false"):
        return unquoted(node)
    return list(_outermost(node)) or node.text()


def _plain(value: object, allowance: Iterator[int], depth: int) -> object:
    if next(allowance, None) is None or not depth:
        raise UnparsedError
    if isinstance(value, dict):
        found = {str(key): _plain(inner, allowance, depth - 1) for key, inner in value.items()}
        merged = (table(base) for base in items(found.pop("<<", None)))
        return {key: inner for base in merged for key, inner in base.items()} | found
    if isinstance(value, list):
        return [_plain(inner, allowance, depth - 1) for inner in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
