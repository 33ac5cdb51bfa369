"""Run a session's recorded test commands again, and the person's own checks."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from nightledger.audit.writers import Writers, as_own_output
from nightledger.checks.runs import read_rerun
from nightledger.ledger.chain import ChainState
from nightledger.ledger.own_runs import OwnCheck, Repeat, Verified
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.ledger.testing import CheckRun, Invocation, Outcome
from nightledger.policy.redaction import preview, redact
from nightledger.policy.settings import Settings
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.recorder.rule_files import RuleFiles
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.repeats import NoResult, without_result
from nightledger.store.store import Store
from nightledger.system.abilities import SHELL
from nightledger.system.child import cleaning_up_on_signals, run_child
from nightledger.worktree.rerun_lock import rerunning


def rerun_tests(
    store: Store,
    debrief: Debrief,
    last_n: int | None,
    announce: Callable[[str, int, int], None],
) -> Debrief:
    """`announce` gets each command before it starts, with its number from 1 and the total."""
    if debrief.session is None:
        return debrief
    store.refresh()
    recorded = store.audit(debrief.session).tests.reruns(last_n)
    # A chain is intact only under this user's own keys and tip, so another machine's never is.
    if store.chain.state is not ChainState.INTACT:
        refused = tuple(without_result(it.run, NoResult.UNTRUSTED) for it in recorded)
        return replace(debrief, reruns=refused)
    settings, root = store.settings(), store.project.root
    own_checks = _own_checks(store)
    limit, numbers = settings.tests.timeout_seconds, itertools.count(1)
    total = sum(it.run.invocation is not None for it in recorded) + len(own_checks)
    repeats, checks = [], []
    with cleaning_up_on_signals(), rerunning(store.project):
        for earlier in recorded:
            run, again = earlier.run, without_result(earlier.run, NoResult.INEXACT)
            if not store.chain.vouches_for(earlier.seq):
                again = without_result(run, NoResult.UNTRUSTED)
            elif run.invocation:
                announce(_shown(run, run.invocation), next(numbers), total)
                with _own_writes(store):
                    again = _repeat(root, run, run.invocation, limit)
            repeats.append(Repeat(seq=earlier.seq, recorded=run, again=again))
        for command in own_checks:
            announce(preview(command), next(numbers), total)
            with _own_writes(store):
                status = run_child([SHELL, "-c", command], root, os.environ, limit).status
            checks.append(OwnCheck(command=preview(command), exit_code=status))
    if repeats or checks:
        verified = Verified(session=debrief.session, checks=tuple(checks), repeats=tuple(repeats))
        record(store, Facts(verified=verified))
    # Made anew, as an agent may have gone on meanwhile.
    return debrief_of(store, debrief.session)


def _own_checks(store: Store) -> tuple[str, ...]:
    """Settings that a lost key pinned could be anyone's, so the file must show the check too."""
    pinned = store.settings().checks
    if not store.chain.unchecked:
        return pinned
    shown = Settings.from_pin(RuleFiles(store.project).on_disk().settings).checks
    return tuple(command for command in pinned if command in shown)


def record(store: Store, facts: Facts) -> None:
    remote.send(store.project, RecorderCommand(draft=Draft(kind=Kind.OBSERVED, facts=facts)))
    store.refresh()


def _shown(run: CheckRun, invocation: Invocation) -> str:
    """With all that steers the command, as a variable can make a runner do anything."""
    variables = "".join(f"{name}={value} " for name, value in invocation.env.items())
    return variables + run.command + (f" (in {run.folder})" if run.folder else "")


def _repeat(root: Path, run: CheckRun, invocation: Invocation, limit: float) -> CheckRun:
    folder = (root / run.folder).resolve()
    if not (folder.is_dir() and folder.is_relative_to(root)):
        return without_result(run, NoResult.NO_FOLDER)
    try:
        finished = run_child(invocation.argv, folder, environment_for(root, invocation), limit)
    except (OSError, ValueError):
        return without_result(run, NoResult.NO_PROGRAM)
    again = read_rerun(run, output=finished.output, exit_code=finished.status, redact=redact)
    if finished.status is None and again.outcome != Outcome.FAILED:
        return without_result(run, NoResult.TIMED_OUT)
    return again


def environment_for(root: Path, invocation: Invocation) -> dict[str, str]:
    env = {**os.environ, **invocation.env}
    if invocation.venv:
        venv = root / invocation.venv
        env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{env.get('PATH', os.defpath)}"}
    return env


@contextmanager
def _own_writes(store: Store) -> Iterator[None]:
    """Recording goes on as ever. What it blamed on an agent by default is put right afterwards."""
    project = store.project
    first = remote.send(project, RecorderCommand()).seq + 1
    try:
        yield
    finally:
        last = remote.send(project, RecorderCommand()).seq
        store.refresh()
        records = list(store.records(store.start_of_file_with(first)))
        meanwhile = (record for record in records if first <= record.seq <= last)
        if amendments := tuple(as_own_output(meanwhile, Writers(records))):
            record(store, Facts(amendments=amendments))
