"""Check that recording works here, and say how to fix what does not."""

import os
import re
import stat
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from nightledger.agents.adapter import HookedAdapter
from nightledger.agents.registry import HOOKED, PROBE
from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainState
from nightledger.ledger.keys import has_usable_key, signing_path
from nightledger.recorder import hook_lines, remote
from nightledger.recorder.launcher import may_be_resident
from nightledger.recorder.log import log_path
from nightledger.recorder.recorder import PROBE_REPLY
from nightledger.recorder.spool import Spool
from nightledger.report.as_json import Json
from nightledger.report.catalogue import size
from nightledger.report.document import Document, Item, Span, span
from nightledger.rules import check_project
from nightledger.setup import agent_hooks
from nightledger.store.store import Store
from nightledger.system.abilities import HAS_MODES, SHELL
from nightledger.system.files import size_of
from nightledger.vault.status import lost_key, vault_status
from nightledger.worktree.project import Project

OLDEST_GIT = (2, 30)
_HOOK_SECONDS = 60
_REINSTALL = "Run `nightledger init`, then restart the agent."


@dataclass(frozen=True)
class Diagnosis:
    """A check that failed has a `fix`."""

    name: str
    detail: str
    fix: str | None = None


def examine(store: Store) -> list[Diagnosis]:
    project = store.project
    was_running = remote.ping(project) is not None
    checks = [_git(project), _settings(project), _key(), _vault()]
    try:
        hooks = [check for adapter in HOOKED.values() for check in _hooks(project, adapter)]
        checks += hooks or [Diagnosis("hooks", "no agent's hooks are installed", _REINSTALL)]
        if hooks and not any(check.fix for check in hooks):
            checks.append(_recorder(project))
    finally:
        if not was_running:
            remote.stop(project)
    store.refresh()
    return [*checks, _store(store)]


def _git(project: Project) -> Diagnosis:
    version = project.git().ask("--version") or ""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return Diagnosis(
            "git", version or "git does not run", "Install git {}.{} or later.".format(*OLDEST_GIT)
        )
    return Diagnosis(
        "git", version if project.repository else f"{version}; this folder is in no repository"
    )


def _settings(project: Project) -> Diagnosis:
    if not project.settings_file.is_file():
        fix = "Restore it, or run `nightledger init`."
        return Diagnosis("settings", f"{project.settings_file} is missing", fix)
    rules, mistakes = check_project(project)
    if mistakes:
        fix = "Correct that line. Until then, the last good settings hold."
        return Diagnosis("settings", "; ".join(mistakes), fix)
    return Diagnosis("settings", f"{project.settings_file.name} is valid, with {rules} rules")


def _key() -> Diagnosis:
    path = signing_path()
    if not has_usable_key():
        return Diagnosis("key", f"{path} is missing, empty or damaged", "Run `nightledger keygen`.")
    if HAS_MODES and stat.S_IMODE(path.stat().st_mode) & 0o077:
        return Diagnosis("key", f"other users can read {path}", f"Run `chmod 600 {path}`.")
    return Diagnosis("key", str(path))


def _vault() -> Diagnosis:
    """To keep no text is a choice, and no fault."""
    now = vault_status()
    problem = now.problem or lost_key()
    return Diagnosis("vault", "its key cannot be used" if problem else now.summary, problem)


def _hooks(project: Project, adapter: HookedAdapter) -> Iterator[Diagnosis]:
    hooks, name, root = adapter.hooks, f"{adapter.name} hooks", project.root
    files = {
        file: path for file, path in hooks.settings(root).items() if path in hooks.places(root)
    }
    lines: dict[tuple[str, str], list[str]] = {}
    for file, path in files.items():
        try:
            for event, line in hooks.installed(path).items():
                lines.setdefault((file, line), []).append(event)
        except NightledgerError as error:
            if agent_hooks.may_hold_hooks(path):
                yield Diagnosis(name, str(error), f"Correct {file}. {_REINSTALL}")
    if not lines:
        return
    problems = [Diagnosis(name, *obstacle) for obstacle in agent_hooks.obstacles(adapter, root)]
    hooked = {event for events in lines.values() for event in events}
    if missing := [event for event in hooks.events if event not in hooked]:
        problems.append(Diagnosis(name, f"there is no hook for {', '.join(missing)}", _REINSTALL))
    for (file, line), events in lines.items():
        if problem := _probe(project, adapter.name, line, is_users=file == hooks.user.name):
            fix = (
                _REINSTALL.replace("init", "init --user") if file == hooks.user.name else _REINSTALL
            )
            if line == hook_lines.portable_line(adapter.name):
                fix += " Put `nightledger` on the agent's PATH."
            detail = f"the {events[0]} hook in {file} {problem}"
            problems.append(Diagnosis(name, detail, f"Fix what it names. {fix}"))
            break
    yield from problems or [Diagnosis(name, f"all {len(hooked)} reach the recorder")]


def _probe(project: Project, agent: str, line: str, *, is_users: bool) -> str | None:
    """What goes wrong when the line is run the way that the agent runs it."""
    # A project from elsewhere must not get its own commands run by passing them off as hooks.
    if not (is_users or line in (hook_lines.local_line(agent), hook_lines.portable_line(agent))):
        return "is not a line that this installation wrote, so it was not run"
    try:
        done = subprocess.run(
            [SHELL, "-c", line],
            input=PROBE,
            capture_output=True,
            cwd=project.root,
            env=os.environ | {"CLAUDE_PROJECT_DIR": str(project.root)},
            timeout=_HOOK_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"did not finish in {_HOOK_SECONDS} seconds"
    said = (done.stdout or done.stderr).decode(errors="replace").strip()
    return None if PROBE_REPLY in said else f"answered: {said[:400] or 'nothing'}"


def _recorder(project: Project) -> Diagnosis:
    answer = remote.ping(project)
    if answer is None and not may_be_resident():
        return Diagnosis(
            "recorder",
            "off (NIGHTLEDGER_RESIDENT=0, or Windows), so each hook does the work itself",
        )
    if answer is None:
        fix = f"Make sure that XDG_STATE_HOME can hold a socket, and read {log_path(project)}."
        return Diagnosis(
            "recorder", "it does not start, so each hook does the work itself, slowly", fix
        )
    if not answer.watching:
        fix = (
            "Raise fs.inotify.max_user_watches and max_user_instances, then run `nightledger stop`."
        )
        return Diagnosis("recorder", "it cannot watch the files, so each hook scans them all", fix)
    return Diagnosis("recorder", f"version {answer.version} starts and watches the files")


def _store(store: Store) -> Diagnosis:
    project, chain = store.project, store.chain
    if chain.damage:
        return Diagnosis(
            "store",
            f"the chain is {chain.state}",
            "Run `nightledger verify`, which names the damage.",
        )
    if chain.state is not ChainState.INTACT:
        return Diagnosis("store", "there is no ledger, or no tip for it", "Run `nightledger init`.")
    if HAS_MODES and stat.S_IMODE(project.store.stat().st_mode) & 0o077:
        return Diagnosis(
            "store", f"other users can enter {project.store}", f"Run `chmod 700 {project.store}`."
        )
    if waiting := Spool(project).read()[0]:
        detail = f"{len(waiting)} events could not be appended: {waiting[-1].reason}"
        return Diagnosis("store", detail, f"Fix that cause. {log_path(project)} has more.")
    return Diagnosis(
        "store", f"{project.store}, {size(size_of(project.store))}, {chain.records} records, intact"
    )


def checks_json(checks: Sequence[Diagnosis]) -> Json:
    listed = [asdict(check) | {"ok": check.fix is None} for check in checks]
    return {"ok": all(check["ok"] for check in listed), "checks": listed}


def checks_document(checks: Sequence[Diagnosis]) -> Document:
    return [
        Item(
            [
                Span("FAIL", "error") if check.fix else Span("ok  ", "good"),
                Span(f"  {check.name}: {check.detail}"),
            ],
            [span(f"    → {check.fix}")] if check.fix else [],
        )
        for check in checks
    ]
