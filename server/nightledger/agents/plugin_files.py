"""For an agent that has plugins and no hook commands: a plugin that runs the hook line."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nightledger.agents import payloads, settings_files
from nightledger.agents.hook_files import HookFiles
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.payloads import text
from nightledger.agents.plugin_events import MOMENTS
from nightledger.agents.settings_files import UnreadableHooksError
from nightledger.system.files import rewrite

_MARK = b"// Nightledger's plugin."
_LINE = re.compile(r"^const LINE = (.*);$", re.MULTILINE)


@dataclass(kw_only=True, eq=False, repr=False)
class PluginFiles(HookFiles):
    """The source is `plugins/AGENT.js`. `beside` has the other files that its folder needs.

    `earlier` has the `_digest` of each source that was installed once, and still works.
    """

    events: tuple[str, ...] = tuple(MOMENTS)
    # What Node's `shell` option starts.
    runner: HookRunner = field(default_factory=lambda: HookRunner(HookShell.SH, HookShell.CMD))
    beside: dict[str, str] = field(default_factory=dict)
    earlier: tuple[str, ...] = ()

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
        is_ours = source == self._source(line) or _digest(source) in self.earlier
        is_whole = is_ours and all(map(Path.exists, self._others(path)))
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
        folder = Path(__file__).with_name("plugins")
        parts = ((folder / f"{name}.js").read_text("utf-8") for name in ("send", self.agent))
        return _LINE.sub(lambda _: f"const LINE = {json.dumps(line._asdict())};", "\n".join(parts))


def _digest(source: str) -> str:
    return hashlib.sha256(_LINE.sub("", source, count=1).encode()).hexdigest()[:32]
