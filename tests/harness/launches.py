"""How each real agent is pointed at the scripted model, and what it calls its tools."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.harness.mock_model import URL

Step = dict[str, Any]
_CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}
_OPENCODE_CONFIG = {
    "model": "mock/scripted",
    "autoupdate": False,
    "share": "disabled",
    "snapshot": False,
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"scripted": {}},
        }
    },
}
_OPENCLAW_MODEL = {
    "baseUrl": f"{URL}/v1",
    "apiKey": "dummy",
    "api": "openai-completions",
    "models": [{"id": "scripted", "name": "scripted"}],
}
_OPENCLAW_CONFIG = {
    "agents": {"defaults": {"model": {"primary": "mock/scripted"}, "skipBootstrap": True}},
    "models": {"providers": {"mock": _OPENCLAW_MODEL}},
}


@dataclass(frozen=True)
class Launch:
    """The prompt follows `options`. `files` must be in the home before the agent starts."""

    options: str
    env: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)
    can_be_nudged: bool = True

    def set_up(self, home: Path) -> None:
        for name, text in self.files.items():
            if not (home / name).exists():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).write_text(text)


# No flag here grants trust in Codex or Copilot: the tests do that the way that a user does.
LAUNCHES = {
    "claude": Launch(
        "--permission-mode default --allowedTools Bash,Read,Write,Edit -p",
        {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        },
    ),
    "codex": Launch(
        "exec --sandbox danger-full-access",
        {"MOCK_API_KEY": "dummy"},
        {".codex/config.toml": _CODEX_CONFIG},
    ),
    "gemini": Launch(
        "--model gemini-2.5-pro --approval-mode yolo -p",
        {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
        {".gemini/settings.json": json.dumps(_GEMINI_SETTINGS)},
    ),
    "copilot": Launch(
        "--allow-all-tools --allow-all-paths -p",
        {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        },
    ),
    "opencode": Launch(
        "run",
        {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        },
        {"config/opencode/opencode.json": json.dumps(_OPENCODE_CONFIG)},
        can_be_nudged=False,
    ),
    "openclaw": Launch(
        "agent --local --session-id night --message",
        {"OPENCLAW_WORKSPACE_DIR": "."},
        {".openclaw/openclaw.json": json.dumps(_OPENCLAW_CONFIG)},
        can_be_nudged=False,
    ),
}


def call(tool: str, **arguments: Any) -> Step:
    """A message with one tool call. Paths may be given as `Path`."""
    return {"content": [{"type": "tool_use", "name": tool, "input": arguments}]}


def say(text: str) -> Step:
    """A message that ends the turn."""
    return {"content": [{"type": "text", "text": text}]}


def shell(agent: str, command: str) -> Step:
    """Codex and Copilot move a command to the background unless they are told to wait."""
    return {
        "claude": call("Bash", command=command),
        "codex": call("exec_command", cmd=command, yield_time_ms=300_000, login=False),
        "gemini": call("run_shell_command", command=command),
        "copilot": call("bash", command=command, description="Run it", initial_wait=300),
        "opencode": call("bash", command=command),
        "openclaw": call("exec", command=command, yieldMs=120_000),
    }[agent]


def write(agent: str, path: Path, line: str) -> Step:
    return {
        "claude": call("Write", file_path=path, content=f"{line}\n"),
        "codex": _patch(f"*** Add File: {path}\n+{line}"),
        "gemini": call("write_file", file_path=path, content=f"{line}\n"),
        "copilot": call("create", path=path, file_text=f"{line}\n"),
        "opencode": call("write", filePath=path, content=f"{line}\n"),
        "openclaw": call("write", path=path, content=f"{line}\n"),
    }[agent]


def edit(agent: str, path: Path, old: str, new: str) -> list[Step]:
    """Replace one whole line."""
    names = {"file_path": path, "old_string": old, "new_string": new}
    return {
        "claude": [call("Read", file_path=path), call("Edit", **names)],
        "codex": [_patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")],
        "gemini": [call("replace", instruction="Change it.", **names)],
        "copilot": [call("edit", path=path, old_str=old, new_str=new)],
        "opencode": [call("edit", filePath=path, oldString=old, newString=new)],
        "openclaw": [call("edit", path=path, edits=[{"oldText": old, "newText": new}])],
    }[agent]


def _patch(text: str) -> Step:
    patch = f"*** Begin Patch\n{text}\n*** End Patch\n"
    return {"content": [{"type": "tool_use", "name": "apply_patch", "input": patch}]}
