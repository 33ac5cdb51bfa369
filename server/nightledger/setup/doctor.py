"""Check that recording works here, and say how to fix what does not."""

import contextlib
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from nightledger.agents.adapter import HookedAdapter
from nightledger.agents.registry import HOOKED
from nightledger.ledger.chain import ChainState
from nightledger.ledger.keys import has_usable_key, signing_path
from nightledger.recorder import remote
from nightledger.recorder.launcher import may_be_resident
from nightledger.recorder.log import log_path
from nightledger.recorder.recorder import Recorder
from nightledger.recorder.spool import Spool
from nightledger.recorder.update_hooks import update_hooks
from nightledger.report.as_json import Json
from nightledger.report.catalogue import count_of, size
from nightledger.report.document import Document, Item, Span, span
from nightledger.rules import check_project
from nightledger.setup import trailers
from nightledger.setup.hook_checks import REINSTALL, check_hooks
from nightledger.setup.scope_check import scope_warning
from nightledger.store.damage import check_contents
from nightledger.store.store import Store
from nightledger.system.abilities import CAN_WATCH, HAS_MODES
from nightledger.system.files import size_of
from nightledger.vault.status import lost_key, vault_status
from nightledger.worktree.project import Project

# The first with `safe.bareRepository`, which every git command here relies on.
OLDEST_GIT = (2, 38)


@dataclass(frozen=True)
class Diagnosis:
    """A check that failed has a `fix`."""

    name: str
    detail: str
    fix: str | None = None


def examine(store: Store) -> list[Diagnosis]:
    project = store.project
    was_running = remote.ping(project) is not None
    # The contents come first, as a recorder that starts after a crash repairs some in silence.
    checks = [_git(project), _settings(project), _key(), _vault(), *_contents(store)]
    with contextlib.closing(Recorder(project.root)) as recorder:
        update_hooks(recorder)
    try:
        hooks = [check for adapter in HOOKED.values() for check in _hooks(project, adapter)]
        checks += hooks or [Diagnosis("hooks", "no agent's hooks are installed", REINSTALL)]
        if hooks and not any(check.fix for check in hooks):
            checks.append(_recorder(project))
    finally:
        if not was_running:
            remote.stop(project)
    store.refresh()
    checks += (Diagnosis("trailers", *check) for check in trailers.check(project))
    return [*checks, *_scope(store), _store(store)]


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
    counted = count_of(rules, "rule")
    return Diagnosis("settings", f"{project.settings_file.name} is valid, with {counted}")


def _scope(store: Store) -> list[Diagnosis]:
    """It is no fault, as the agent may be about to make those files."""
    listed = store.project.git().ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    warning = scope_warning(store.pin_in_force().task.scope, (listed or "").split("\0"))
    return [Diagnosis("scope", warning)] if warning else []


def _key() -> Diagnosis:
    path = signing_path()
    if not path.parent.exists():
        return Diagnosis("key", f"{path} will be made with the first event")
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


def _hooks(project: Project, adapter: HookedAdapter) -> list[Diagnosis]:
    return [Diagnosis(f"{adapter.name} hooks", *check) for check in check_hooks(project, adapter)]


def _recorder(project: Project) -> Diagnosis:
    answer = remote.ping(project)
    if answer is None and not may_be_resident():
        return Diagnosis(
            "recorder",
            "off (NIGHTLEDGER_RESIDENT=0), so each hook does the work itself",
        )
    if answer is None:
        fix = f"Make sure that XDG_STATE_HOME can hold a socket, and read {log_path(project)}."
        return Diagnosis(
            "recorder", "it does not start, so each hook does the work itself, slowly", fix
        )
    if not CAN_WATCH:
        return Diagnosis("recorder", f"version {answer.version} starts, and scans at each hook")
    if not answer.watching:
        fix = (
            "Raise fs.inotify.max_user_watches and max_user_instances, then run `nightledger stop`."
        )
        return Diagnosis("recorder", "it cannot watch the files, so each hook scans them all", fix)
    return Diagnosis("recorder", f"version {answer.version} starts and watches the files")


def _contents(store: Store) -> Iterator[Diagnosis]:
    store.refresh()
    found = check_contents(store)
    if found.lost:
        fix = (
            "A rollback leaves these files out where it needs that version. Restore the store from "
            "a backup, or give up the restore points with `nightledger prune --all`."
        )
        yield Diagnosis("contents", f"a stored version is damaged: {_some(found.lost)}", fix)
    elif found.repaired:
        detail = f"a stored version was damaged, and has been repaired: {_some(found.repaired)}"
        yield Diagnosis("contents", detail, "Check the disk, then run `nightledger doctor` again.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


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
