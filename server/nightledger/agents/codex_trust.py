"""Find out whether Codex would run the hooks. It skips untrusted ones without a word."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from nightledger.agents.adapter import Obstacle
from nightledger.agents.hook_shells import HookLine
from nightledger.agents.json_hooks import JsonHooks, Placed
from nightledger.agents.payloads import Payload, section
from nightledger.agents.settings_files import MAX_BYTES
from nightledger.errors import NightledgerError, describe
from nightledger.system.files import read_regular
from nightledger.system.project_root import in_main_worktree, repository_top

_REVIEW = "Start Codex, run `/hooks`, and trust and enable each of Nightledger's hooks."


def obstacles(hooks: JsonHooks, root: Path, files: Sequence[Path]) -> Iterator[Obstacle]:
    own, projects = hooks.user.folder / "config.toml", root / ".codex/config.toml"
    configs = {}
    for path in (projects, own):
        try:
            configs[path] = tomllib.loads(
                (read_regular(path, MAX_BYTES) or b"").decode("utf-8-sig")
            )
        except (OSError, ValueError, RecursionError) as error:
            yield Obstacle(f"{path} cannot be read: {describe(error)}", "Correct that file.")
            return
    switches = (
        (path, name, section(config, "features").get(name))
        for path, config in configs.items()
        for name in ("hooks", "codex_hooks")
    )
    path, name, is_on = next((s for s in switches if s[2] is not None), (own, "", True))
    if not is_on:
        yield Obstacle(f"{path} switches all hooks off", f"Remove `features.{name}` from it.")
    try:
        found = [list(_distrust(hooks, root, file, configs[own])) for file in files]
    except NightledgerError as error:
        found = [[Obstacle(str(error), "Correct that file.")]]
    # One set of hooks that runs is enough.
    yield from min(found, key=len, default=())


def trusted_hash(placed: Placed) -> str:
    """What Codex stores when the user trusts a hook. Any change to the hook voids it."""
    hook = {"async": False, "timeout": 600, **placed.hook}
    hook["command"] = HookLine(hook.get("command"), hook.pop("commandWindows", None)).here
    identity = {"event_name": _label(placed.event), "hooks": [hook]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"


def trust_key(file: Path, placed: Placed) -> str:
    return f"{file}:{_label(placed.event)}:{placed.group}:{placed.position}"


def _distrust(hooks: JsonHooks, root: Path, file: Path, config: Payload) -> Iterator[Obstacle]:
    if file != hooks.user.path:
        top, main = _checkouts(root)
        if not _trusts(config, root, top, main):
            fix = "Start Codex in this folder, and answer that you trust it."
            yield Obstacle("Codex does not trust this folder, so it skips the hooks", fix)
        file = main / file.relative_to(top)
        if main != top and not hooks.covers([file]):
            detail = f"Codex takes a linked worktree's hooks from {file}, which lacks them"
            yield Obstacle(detail, "Run `nightledger init --user`, which covers every worktree.")
    states = section(section(config, "hooks"), "state")
    skipped = [
        placed.event
        for placed in hooks.ours(file)
        if (state := section(states, trust_key(file, placed))).get("enabled") is False
        or state.get("trusted_hash") != trusted_hash(placed)
    ]
    if skipped:
        which = "them" if len(skipped) == len(hooks.events) else ", ".join(skipped)
        yield Obstacle(f"Codex skips {which}, as they are not trusted or are disabled", _REVIEW)


def _trusts(config: Payload, *folders: Path) -> bool:
    """By the first of the folders that Codex has asked about."""
    levels = (section(section(config, "projects"), str(it)).get("trust_level") for it in folders)
    return next(filter(None, levels), None) == "trusted"


def _checkouts(root: Path) -> tuple[Path, Path]:
    """The top of this worktree, and that of the repository's main one."""
    top = Path(repository_top(str(root)) or root)
    return top, in_main_worktree(top) or top


def _label(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
