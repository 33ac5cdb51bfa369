"""All the rules that a pin puts in force. They only add up: none replaces another."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nightledger.ledger.records import Pin
from nightledger.names import SETTINGS_FILE
from nightledger.policy.packs import pack
from nightledger.policy.rules import COMPILING, PACK_PREFIX, PACKS, Rule

# The ledger names the user's files like this, wherever XDG_CONFIG_HOME really puts them.
USER_FOLDER = "~/.config/nightledger/"
USER_FILE = f"{USER_FOLDER}policy.yaml"


class Listed(NamedTuple):
    """A rule, and the file or pack that it is from."""

    source: str
    rule: Rule


@dataclass(frozen=True)
class Rulebook:
    rules: tuple[Listed, ...] = ()
    llm_hosts: tuple[str, ...] = ()


def rulebook_of(*pins: Pin) -> Rulebook:
    rules = (listed for pin in pins for listed in _rules_of(pin))
    hosts = _content(pins[0].included, USER_FILE).get("llm_hosts", ())
    return Rulebook(tuple(dict.fromkeys(rules)), tuple(host.lower() for host in hosts))


def sources_of(settings: Mapping[str, Any], included: Mapping[str, Pin]) -> list[str]:
    """The names of the files and packs that hold rules, the user's own first."""
    users = _content(included, USER_FILE).get("include", ())
    names = (
        USER_FILE,
        *(name if name.startswith(PACK_PREFIX) else USER_FOLDER + name for name in users),
        SETTINGS_FILE,
        *settings.get("include", ()),
    )
    return list(dict.fromkeys(names))


def rule_files_of(settings: Mapping[str, Any], included: Mapping[str, Pin]) -> list[str]:
    """Those of the sources that are pinned beside the settings."""
    sources = sources_of(settings, included)
    return [name for name in sources if name != SETTINGS_FILE and not name.startswith(PACK_PREFIX)]


def _rules_of(pin: Pin) -> Iterator[Listed]:
    for source in sources_of(pin.settings, pin.included):
        content = pin.settings if source == SETTINGS_FILE else _content(pin.included, source)
        context = None if source.startswith(PACK_PREFIX) else COMPILING
        for rule in content.get("rules", ()):
            # One that only a later version understands must not take the others with it.
            with contextlib.suppress(ValueError):
                yield Listed(source, Rule.model_validate(rule, context=context))


def _content(included: Mapping[str, Pin], source: str) -> Mapping[str, Any]:
    if (name := source.removeprefix(PACK_PREFIX)) in PACKS:
        return pack(name)
    return included[source].settings if source in included else {}
