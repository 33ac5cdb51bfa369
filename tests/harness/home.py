"""A throwaway home, so that no test reads or writes the keys and settings of a real user."""

import os
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
# Taken before any fixture runs, for the few tests that need the caller's package index.
CALLER_ENV = dict(os.environ)

_AGENTS = ("CLAUDE", "ANTHROPIC_", "CODEX_", "COPILOT_", "GEMINI_")
_INHERITED = ("GIT_", "GITHUB_", *_AGENTS, "NIGHTLEDGER_", "XDG_", "FORCE_COLOR")
# What a whole test run may be told to use.
_CHOICES = ("NIGHTLEDGER_WATCHER",)
_GIT_CONFIG = """\
[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.data = self.path / "data"
        self.state = self.path / "state"
        self.signing_key = self.data / "nightledger/keys/signing.pem"
        (self.path / "run").mkdir(mode=0o700, parents=True)
        (self.path / ".gitconfig").write_text(_GIT_CONFIG)

    @property
    def variables(self) -> dict[str, str]:
        """What must be set for a process to live in this home."""
        return {
            "HOME": str(self.path),
            "XDG_DATA_HOME": str(self.data),
            "XDG_STATE_HOME": str(self.state),
            "XDG_CONFIG_HOME": str(self.path / "config"),
            "XDG_CACHE_HOME": str(self.path / "cache"),
            "XDG_RUNTIME_DIR": str(self.path / "run"),
            "GIT_CONFIG_NOSYSTEM": "1",
            # Whatever keychain the machine has stays out of reach.
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
        }

    def environment(self) -> dict[str, str]:
        """A whole environment, with the test run's own tools first on PATH."""
        path = os.pathsep.join([str(BIN), CALLER_ENV.get("PATH", os.defpath)])
        # A wide terminal keeps a path or a command on one line of a message.
        chosen = {name: CALLER_ENV[name] for name in _CHOICES if name in CALLER_ENV}
        return {"PATH": path, "LANG": "C.UTF-8", "COLUMNS": "400", **chosen, **self.variables}


def inherited_variables() -> list[str]:
    """Names in this process's environment that would steer git, an agent or Nightledger."""
    return [name for name in os.environ if name.startswith(_INHERITED)]
