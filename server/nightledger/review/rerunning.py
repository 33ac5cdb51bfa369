"""Run a session's recorded test commands again."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nightledger.audit.writers import Writers, as_own_output
from nightledger.checks.runs import read_rerun
from nightledger.ledger.chain import ChainState
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.ledger.testing import Invocation, Outcome, TestRun
from nightledger.policy.redaction import redact
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.repeats import NoResult, Repeat, with_repeats, without_result
from nightledger.store.store import Store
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
        refused = [(r, without_result(r.run, NoResult.UNTRUSTED)) for r in recorded]
        return with_repeats(debrief, refused)
    limit = store.settings().tests.timeout_seconds
    runnable = [r for r in recorded if r.run.invocation]
    repeats: list[Repeat] = []
    with cleaning_up_on_signals(), rerunning(store.project):
        for earlier in recorded:
            run = earlier.run
            if run.invocation is None:
                repeats.append((earlier, without_result(run, NoResult.INEXACT)))
                continue
            announce(_shown(run, run.invocation), runnable.index(earlier) + 1, len(runnable))
            with _own_writes(store):
                repeats.append((earlier, _repeat(store.project.root, run, run.invocation, limit)))
    # Made anew, as an agent may have gone on meanwhile.
    return with_repeats(debrief_of(store, debrief.session), repeats)


def _shown(run: TestRun, invocation: Invocation) -> str:
    """With all that steers the command, as a variable can make a runner do anything."""
    variables = "".join(f"{name}={value} " for name, value in invocation.env.items())
    return variables + run.command + (f" (in {run.folder})" if run.folder else "")


def _repeat(root: Path, run: TestRun, invocation: Invocation, limit: float) -> TestRun:
    folder = (root / run.folder).resolve()
    if not (folder.is_dir() and folder.is_relative_to(root)):
        return without_result(run, NoResult.NO_FOLDER)
    env = {**os.environ, **invocation.env}
    if invocation.venv:
        venv = root / invocation.venv
        env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{env.get('PATH', os.defpath)}"}
    try:
        finished = run_child(invocation.argv, folder, env, limit)
    except (OSError, ValueError):
        return without_result(run, NoResult.NO_PROGRAM)
    again = read_rerun(run, output=finished.output, exit_code=finished.status, redact=redact)
    if finished.status is None and again.outcome != Outcome.FAILED:
        return without_result(run, NoResult.TIMED_OUT)
    return again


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
            draft = Draft(kind=Kind.OBSERVED, facts=Facts(amendments=amendments))
            remote.send(project, RecorderCommand(draft=draft))
            store.refresh()
