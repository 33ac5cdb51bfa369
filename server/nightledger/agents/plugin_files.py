"""For an agent that has plugins and no hook commands: a plugin that runs the hook line.

The plugin sends events with Claude Code's names and fields, and takes the reply of `emit`.
"""

import json
import re
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path, PurePosixPath

from nightledger.agents import payloads, settings_files
from nightledger.agents.events import Event, Moment
from nightledger.agents.hook_files import HookFiles
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.payloads import Payload, text
from nightledger.agents.settings_files import UnreadableHooksError
from nightledger.system.files import rewrite

MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "Stop": Moment.TURN_END,
    "SessionEnd": Moment.SESSION_END,
}
_MARK = b"// Nightledger's plugin."
_LINE = re.compile(r"^const LINE = (.*);$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class PluginFiles(HookFiles):
    """The source is `plugins/AGENT.js`. `beside` has the other files that its folder needs."""

    events: tuple[str, ...] = tuple(MOMENTS)
    # What Node's `shell` option starts.
    runner: HookRunner = field(default_factory=lambda: HookRunner(HookShell.SH, HookShell.CMD))
    beside: dict[str, str] = field(default_factory=dict)

    @property
    def local_files(self) -> tuple[str, ...]:
        return (self.local, *(str(PurePosixPath(self.local).with_name(it)) for it in self.beside))

    def check(self, path: Path) -> None:
        if (data := settings_files.read(path)).strip() and _MARK not in data:
            raise UnreadableHooksError(path, "it is not Nightledger's plugin")

    def installed(self, path: Path) -> dict[str, str]:
        """None at all if the plugin has been changed, as it may then do anything."""
        source = settings_files.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if not (found := _LINE.search(source)):
            return {}
        try:
            forms = payloads.load(found[1].encode())
        except ValueError:
            return {}
        line = HookLine(text(forms, "unix"), text(forms, "windows"))
        is_whole = source == self._source(line) and all(map(Path.exists, self._others(path)))
        return dict.fromkeys(self.events, line.here) if is_whole else {}

    def command_for(self, line: HookLine) -> str:
        return line.here

    def install(self, path: Path, line: HookLine) -> None:
        for file, content in {path: self._source(line), **self._others(path)}.items():
            if settings_files.read(file) != content.encode():
                rewrite(file, content.encode())

    def remove(self, path: Path) -> bool:
        if _MARK not in settings_files.read(path):
            return False
        for file in (path, *self._others(path)):
            file.unlink(missing_ok=True)
        return True

    def _others(self, path: Path) -> dict[Path, str]:
        return {path.with_name(name): content for name, content in self.beside.items()}

    def _source(self, line: HookLine) -> str:
        folder = resources.files(__package__) / "plugins"
        parts = ((folder / f"{name}.js").read_text("utf-8") for name in ("send", self.agent))
        return _LINE.sub(lambda _: f"const LINE = {json.dumps(line._asdict())};", "\n".join(parts))


def plugins_event(payload: Payload, moment: Moment) -> Event:
    """All of an event but its call. At the end of a turn, the agent cannot be sent back."""
    return Event(
        moment,
        payloads.session(payload, "session_id"),
        cwd=text(payload, "cwd"),
        model=text(payload, "model"),
        subagent=text(payload, "agent_id"),
        text=text(payload, "prompt", "last_assistant_message") or "",
        continues=moment is Moment.TURN_END,
        failure=text(payload, "failure"),
    )
