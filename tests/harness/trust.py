"""Write what an agent stores when its user trusts a folder and its hooks."""

import json
from pathlib import Path

from nightledger.agents.codex import Codex
from nightledger.agents.codex_trust import trust_key, trusted_hash
from tests.harness.launches import LAUNCHES


def trust(agent: str, home: Path, root: Path) -> None:
    LAUNCHES[agent].set_up(home)
    if agent == "copilot":
        (home / ".copilot").mkdir(exist_ok=True)
        config = json.dumps({"trustedFolders": [str(root)]})
        (home / ".copilot/config.json").write_text(f"// This file is managed.\n{config}")
    elif agent == "openclaw":
        file = home / ".openclaw/openclaw.json"
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        plugins = {"plugins": {"entries": {"nightledger": entry}}}
        file.write_text(json.dumps(json.loads(file.read_text()) | plugins))
    elif agent == "codex":
        with (home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n')
            for file in Codex.hooks.places(root):
                for placed in Codex.hooks.ours(file):
                    config.write(f"[hooks.state.{json.dumps(trust_key(file, placed))}]\n")
                    config.write(f'trusted_hash = "{trusted_hash(placed)}"\n')
