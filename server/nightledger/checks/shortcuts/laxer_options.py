"""Options that ask less of the code than they did: a lower threshold, or a rule that went off."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from nightledger.checks.configs.options import ToolOption

_LINTERS = "ruff|flake8|pycodestyle|pylint|bandit|eslint|xo|biome|oxlint|golangci-lint|clippy"
_TYPES = "mypy|pyright|ty|tsc"

# Each is matched against `tool scope name`, with the name in lower case and underscores.
_FLOOR = (
    r".* (?:cov_)?fail_under(?:_\w+)?|codecov .* target|go-test-coverage threshold \w+"
    r"|(?:nyc|jest|vitest) (?!watermarks).* (?:lines|branches|functions|statements)"
)
_CEILING = (
    rf"(?:{_LINTERS}) .* (?:max_(?!issues|same)\w+|line_length|min_complexity|\w+_threshold)"
    r"|codecov .* threshold"
)
_STRICT_IF_ON = (
    r"mypy .* (?:strict\w*|disallow_\w+|warn_(?!unused_configs)\w+|check_untyped_defs"
    r"|no_implicit_\w+)"
    r"|tsc  (?:strict\w*|no(?:implicit|unused|unchecked|fallthrough|property|emitonerror)\w*"
    r"|exactoptional\w+|alwaysstrict|checkjs|useunknownin\w+)"
    r"|coverage  branch|nyc  (?:check_coverage|100)|vitest .* 100"
    r"|pytest  (?:xfail_strict|strict\w*)"
    r"|biome (?:rules.*)? (?:enabled|recommended)|golangci-lint linters enable_all"
)
_LAX_IF_ON = (
    r"mypy .* (?:ignore_errors|allow_(?!redef)\w+|implicit_optional|no_strict_\w+|no_warn_\w+)"
    r"|mypy  ignore_missing_imports|tsc  (?:nocheck|allowun\w+|suppress\w+)"
    r"|next .* ignore(?:builderrors|duringbuilds)|codecov .* informational"
    r"|golangci-lint linters disable_all|pytest  no_cov"
)
_LEVEL = (
    r"(?:eslint|xo|biome|oxlint|clippy|ty) (?:.*/)?rules\S* \S+|pyright .* (?:report\w+"
    r"|typecheckingmode)"
    r"|golangci-lint .*revive/rules\S* \S+|golangci-lint linters default|eslint .* reportunused\w+"
)
_RULES_OFF = (
    r"(?:ruff|flake8|pycodestyle)  (?:ignore|per_file_ignores)|ruff (?:extend-)?per-file-ignores .+"
    r"|pylint  disable|bandit  skips?|mypy .* disable_error_code|golangci-lint (?:linters)? disable"
    r"|golangci-lint \S*(?:exclude-rules|exclusions/rules)\S* (?:linters|text)"
    r"|golangci-lint \S*gosec excludes|(?:staticcheck |golangci-lint \S*staticcheck) ignore"
)
_FILES_OFF = (
    rf"(?:{_LINTERS}|{_TYPES}|nyc|codecov|tarpaulin) (?:files|issues|run)? "
    r"(?:exclude(?:_dirs|_files)?|ignore(?:s|_?patterns?|_paths)?|skip_(?:dirs|files))"
    r"|golangci-lint linters/exclusions paths|coverage  omit"
    r"|jest  coveragepathignorepatterns|vitest coverage exclude"
)
_RULES_ON = (
    r"(?:ruff|flake8)  select|pylint  enable|mypy  enable_error_code|eslint  extends"
    r"|golangci-lint (?:linters)? enable"
)
_SELECTED_BY_DEFAULT = {"flake8": ("E", "F", "W"), "ruff": ("F",)}
_GROUPS = {"pedantic", "nursery", "all", "recommended"}
_RANKS = {
    word: rank
    for rank, words in enumerate(
        ("off 0 allow none false ignore", "warn 1 warning information basic fast", "standard",
         "error 2 deny forbid true strict all")
    )
    for word in words.split()
}  # fmt: skip
# What no check is meant to read anyway.
_NOT_SOURCE = (
    r"(?i)(?:^|[^a-z])(?:node_modules|dist|build|out|target|coverage|vendor(?:ed)?|third.party|venv"
    r"|gen(?:erated)?|pb2?|migrations|fixtures?|testdata|mocks?|examples?|docs?|bench\w*|te?mp"
    r"|config|pycache|min\.js|d\.ts|snap\w*)(?:[^a-z]|$)|(?:^|/)\.\w|^!"
)
_TESTS = r"(?i)test|spec"


class Laxity(StrEnum):
    THRESHOLD = "threshold"
    LIMIT = "limit"
    OPTION = "option"
    OPTION_GONE = "option-gone"
    RULE_OFF = "rule-off"
    FILES_OFF = "files-off"


class LaxerOption(NamedTuple):
    """`option` is the present one, or the earlier one if it `is_gone`."""

    how: Laxity
    option: ToolOption
    was: str = ""
    is_gone: bool = False


class _State:
    """All the options of one tool, on one side of the change."""

    def __init__(self, options: Iterable[ToolOption]) -> None:
        self.by_key: dict[object, list[ToolOption]] = defaultdict(list)
        for option in options:
            self.by_key[option.key].append(option)
        self.options = [option for alike in self.by_key.values() for option in alike]
        self.is_strict = "true" in map(str.lower, self.values(r".* strict"))

    def like(self, option: ToolOption) -> list[ToolOption]:
        """The same option in the same file, or else in any: settings move between files."""
        alike = self.by_key.get(option.key, [])
        return [it for it in alike if it.path == option.path] or alike

    def values(self, pattern: str) -> set[str]:
        return {option.value for option in self.options if _is(option, pattern)}


def laxer_options(old: Sequence[ToolOption], new: Sequence[ToolOption]) -> Iterator[LaxerOption]:
    for tool in dict.fromkeys(option.tool for option in (*old, *new)):
        before, after = (_State(it for it in side if it.tool == tool) for side in (old, new))
        # Who brings in a tool, or its strict mode, may leave some rules out from the start.
        is_first = not before.options and any(map(_asks_something, after.options))
        if not (is_first or (after.is_strict and not before.is_strict)):
            yield from filter(None, (_set_laxer(it, before, after) for it in after.options))
        yield from filter(None, (_dropped(it, before, after) for it in before.options))


def _is(option: ToolOption, pattern: str) -> bool:
    tool, scope, name = option.key
    return re.fullmatch(pattern, f"{tool} {'/'.join(scope)} {name}") is not None


def _asks_something(option: ToolOption) -> bool:
    if _is(option, _LEVEL):
        return bool(_RANKS.get(option.value))
    is_strict = _is(option, _STRICT_IF_ON) and option.value.lower() != "false"
    return is_strict or _is(option, f"{_RULES_ON}|{_FLOOR}")


def _set_laxer(option: ToolOption, before: _State, after: _State) -> LaxerOption | None:
    earlier = [it.value.lower() for it in before.like(option)]
    value, was = option.value.lower(), next(iter(earlier), "")
    if value in earlier:
        return None
    if _is(option, _FLOOR):
        is_lowered = _is_less("0" if value in ("", "null") else value, was)
        return LaxerOption(Laxity.THRESHOLD, option, was) if is_lowered else None
    if _is(option, _CEILING) and not _is(option, _LEVEL):
        is_raised = _is_less(was, value) or (value == "-1" and bool(was))
        return LaxerOption(Laxity.LIMIT, option, was) if is_raised else None
    if _is(option, _STRICT_IF_ON):
        # Without an earlier value, `strict` or a preset may have had it on.
        was_on = was or before.is_strict or before.values(r".* extends") or option.tool == "biome"
        return LaxerOption(Laxity.OPTION, option) if value == "false" and was_on else None
    if _is(option, _LAX_IF_ON):
        is_on = value != "false" and (value == "true" or option.command)
        return LaxerOption(Laxity.OPTION, option) if is_on else None
    gone = (it for it in before.options if it.value not in (o.value for o in after.like(it)))
    # What only the newly chosen rules would have reported was never checked.
    gained = after.values(_RULES_ON) - before.values(_RULES_ON)
    if _is(option, _LEVEL):
        rank, earlier_rank = _RANKS.get(value), _RANKS.get(was)
        fresh = [it.name for it in _lacking(after, before) if _RANKS.get(it.value)]
        # A plugin's rule may take over from the one of the same name.
        if rank is None or any(f"/{it}".endswith(f"/{option.name}") for it in fresh):
            return None
        if earlier_rank is not None:
            return LaxerOption(Laxity.OPTION, option) if rank < earlier_rank else None
        is_moved = any(it.name == option.name and it.value == value for it in gone)
        # From a whole group of rules that came on, single ones may be excepted.
        has_more = gained or len(fresh) > 2 or not _GROUPS.isdisjoint(fresh)
        return None if rank or is_moved or has_more else LaxerOption(Laxity.OPTION, option)
    if _is(option, _RULES_OFF):
        rule = _rule_of(option)
        known = _covers((it.value for it in before.like(option)), rule)
        is_new_rule = _covers(gained, rule) and not _covers(before.values(_RULES_ON), rule)
        # The files that it is off for may have a new name.
        is_moved = any(_is(it, _RULES_OFF) and _rule_of(it) == rule for it in gone)
        return None if known or is_new_rule or is_moved else LaxerOption(Laxity.RULE_OFF, option)
    if _is(option, _FILES_OFF) and value not in ("", "true", "false"):
        # Tests are seldom measured or compiled, but they are linted.
        is_usual = re.search(_TESTS, value) and not re.fullmatch(_LINTERS, option.tool)
        stems = {_stem(it) for it in before.values(_FILES_OFF)}
        if not (is_usual or gained or re.search(_NOT_SOURCE, value) or _stem(value) in stems):
            return LaxerOption(Laxity.FILES_OFF, option)
    return None


def _dropped(option: ToolOption, before: _State, after: _State) -> LaxerOption | None:
    present, value = after.like(option), option.value.lower()
    gained = after.values(_RULES_ON) - before.values(_RULES_ON)
    if _is(option, _RULES_ON):
        is_swapped = gained and option.tool in ("eslint", "golangci-lint")
        # Prettier's preset only turns rules off, and a variable of the script is no preset.
        is_idle = re.search(r"prettier|^-|^\.\.\.\w+$|^$", value)
        has_own = any(it.name == "select" for it in after.options)
        defaults = () if has_own else _SELECTED_BY_DEFAULT.get(option.tool, ())
        if is_swapped or is_idle or _covers((*after.values(_RULES_ON), *defaults), option.value):
            return None
        return LaxerOption(Laxity.RULE_OFF, option, is_gone=True)
    if _is(option, "pytest  filterwarnings") and value == "error":
        is_kept = any(it.value == "error" for it in present)
        return None if is_kept else LaxerOption(Laxity.OPTION_GONE, option, is_gone=True)
    if present or any(it.key[2] == option.key[2] for it in _lacking(after, before)):
        return None
    # `strict`, or a preset that is new, may now ask for it.
    takes_over = gained or after.values(r".* extends") - before.values(r".* extends")
    is_implied = option.key[2] != "strict" and after.is_strict
    if option.tool == "tsc" and not re.match("strict|noimplicit(?:any|this)|always", option.key[2]):
        is_implied = False
    was_asked = (
        (_is(option, _FLOOR) and _is_less("0", value))
        or _is(option, r".* max_(?:warnings|complexity)")
        or (_is(option, _STRICT_IF_ON) and value != "false" and not is_implied)
        or (_is(option, _LEVEL) and _RANKS.get(value) == _RANKS["error"])
    )
    return (
        LaxerOption(Laxity.OPTION_GONE, option, is_gone=True)
        if was_asked and not takes_over
        else None
    )


def _lacking(these: _State, others: _State) -> list[ToolOption]:
    """Those of `these` whose key the `others` lack."""
    return [it for it in these.options if it.key not in others.by_key]


def _rule_of(option: ToolOption) -> str:
    """An entry may have its files before it, as in `src/a.py: F401`."""
    rule = option.value.rpartition(":")[2].strip()
    # Ruff has renamed this group.
    return re.sub(r"^TCH", "TC", rule)


def _covers(selectors: Iterable[str], rule: str) -> bool:
    """`E` selects `E501`, and not `ERA001`."""
    return any(
        selector in (rule, "ALL", "all") or re.fullmatch(rf"{re.escape(selector)}\d+", rule)
        for selector in selectors
    )


def _stem(pattern: str) -> str:
    return pattern.lower().strip("*/.^$")


def _is_less(one: str, other: str) -> bool:
    numbers = [re.fullmatch(r"(-?\d+(?:\.\d+)?)%?", it) for it in (one, other)]
    return bool(numbers[0] and numbers[1] and float(numbers[0][1]) < float(numbers[1][1]))
