"""Pin the files of rules that lie beside the settings: the included ones and the user's own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nightledger.errors import NightledgerError, describe
from nightledger.ledger.files import ledger_files, parse_record
from nightledger.ledger.records import PERSONAL, Cause, GuardChange, Origin, Pin
from nightledger.policy.redaction import redact
from nightledger.policy.rulebook import USER_FILE, USER_FOLDER, rule_files_of
from nightledger.policy.rules import RuleFile, UserRuleFile
from nightledger.recorder import pins
from nightledger.recorder.pins import review_covers
from nightledger.recorder.state import RecorderState
from nightledger.system.files import read_regular
from nightledger.worktree.project import Project

MAX_READ_BYTES = 2**20
_NOTHING = Pin(settings={})


def user_file() -> Path:
    named = os.environ.get("XDG_CONFIG_HOME", "")
    config = Path(named) if os.path.isabs(named) else Path.home() / ".config"
    return config / USER_FILE.removeprefix("~/.config/")


def by_agent(guard: GuardChange) -> bool:
    return guard.cause.origin not in PERSONAL and guard.cause.origin != Origin.ROLLBACK


class RuleFiles:
    def __init__(self, project: Project) -> None:
        self._project, self._user_folder = project, user_file().parent

    def location(self, name: str) -> str:
        if name.startswith(USER_FOLDER):
            return f"{self._user_folder}/{name.removeprefix(USER_FOLDER)}"
        return f"{self._project.root}/{name}"

    def locations(self, pin: Pin | None) -> dict[str, str]:
        return {name: self.location(name) for name in (USER_FILE, *(pin or _NOTHING).included)}

    def read(self, name: str) -> dict[str, Any]:
        """What a file holds now, in the form in which it is pinned."""
        location = self.location(name)
        if name == USER_FILE and not os.path.lexists(location):
            return {}
        is_users = name.startswith(USER_FOLDER)
        if not is_users and self._project.relative(location, follow=True) is None:
            raise NightledgerError(f"{name} is a link that leaves the project; include a copy")
        shown = location if is_users else name
        try:
            data = read_regular(location, MAX_READ_BYTES)
        except OSError as error:
            raise NightledgerError(f"{shown} cannot be read: {describe(error)}") from None
        if data is None:
            raise NightledgerError(f"{shown} is missing; restore it, or take it out of `include`")
        from nightledger.policy.yaml_text import parse

        return parse(data, UserRuleFile if name == USER_FILE else RuleFile, shown).pinned()

    def pin_after(self, state: RecorderState, found: Mapping[str, Any]) -> Pin:
        """The pin once these facts are recorded."""
        pin: Pin = found.get("pin") or state.pin or _NOTHING
        included = dict((state.pin or _NOTHING).included)
        for name in {USER_FILE, *included}:
            if changed := self._changed(name, included.get(name, _NOTHING), state, found):
                included[name] = changed
        return self._completed(pin, included)

    def on_disk(self) -> Pin:
        """The pin that the files would give, whoever has written them."""
        try:
            data = read_regular(self._project.settings_file, MAX_READ_BYTES)
        except OSError:
            data = None
        return self._completed(pins.first_pin(data), {})

    def last_recorded(self) -> Pin | None:
        """Read with no lock and no key, for when the ledger cannot be written."""
        try:
            for path in reversed(ledger_files(self._project.ledger)):
                for line in reversed(path.read_bytes().splitlines()):
                    if b'"pin":' in line and (record := parse_record(line)) and record.facts.pin:
                        return record.facts.pin
        except OSError:
            pass
        return None

    def _changed(
        self, name: str, pin: Pin, state: RecorderState, found: Mapping[str, Any]
    ) -> Pin | None:
        for guard in found.get("guards", ()):
            if guard.path == name:
                return self._next(name, pin, guard.after, by_person=not by_agent(guard))
        seq, before = state.rule_file_changes.get(name, (None, None))
        review = found.get("review")
        if review and review.accepted and review_covers(review, name, seq):
            return self._next(name, pin, None, by_person=True, accepted=True)
        for amendment in found.get("amendments", ()):
            is_this = amendment.seq == seq and amendment.path in (None, name)
            if is_this and amendment.now.origin in PERSONAL:
                return self._next(name, before or _NOTHING, state.guards.get(name), by_person=True)
        return None

    def _next(
        self, name: str, pin: Pin, digest: str | None, *, by_person: bool, accepted: bool = False
    ) -> Pin:
        try:
            offered = self.read(name)
        except NightledgerError as error:
            return pin.model_copy(update={"problem": redact(str(error))})
        return pins.offer(pin, offered, digest, by_person=by_person, accepted=accepted)

    def _completed(self, pin: Pin, included: dict[str, Pin]) -> Pin:
        """A file is taken as it is when it is first included: that was a person's decision."""
        if USER_FILE not in included:
            included[USER_FILE] = self._next(USER_FILE, _NOTHING, None, by_person=True)
        wanted = {
            name: included.get(name) or self._next(name, _NOTHING, None, by_person=True)
            for name in rule_files_of(pin.settings, included)
        }
        if wanted[USER_FILE] == _NOTHING:
            del wanted[USER_FILE]
        return pin if wanted == pin.included else pin.model_copy(update={"included": wanted})


def cause_for(name: str, suspected: Cause) -> Cause:
    """A person edits their own files while agents work in any project. Only a call is suspect."""
    is_unexplained = name.startswith("~/") and not suspected.calls
    return Cause(origin=Origin.HUMAN) if is_unexplained else suspected
