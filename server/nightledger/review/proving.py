"""Take a session's source changes back in a scratch copy, and see whether its tests notice."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nightledger.audit.changes import net_changes
from nightledger.errors import NightledgerError
from nightledger.ledger.own_runs import ProofResult, Proved, ProvedChange
from nightledger.ledger.records import Facts
from nightledger.policy.redaction import preview
from nightledger.review.proof import Piece, how_noticed, narrow_down, pieces_of, without
from nightledger.review.rerunning import environment_for, record
from nightledger.store.scratch_runs import Progress, require_sound, run_in, scratch_copy
from nightledger.store.store import Store
from nightledger.store.trees import present_tree
from nightledger.system.child import Finished


@dataclass(frozen=True)
class ProofCommand:
    argv: Sequence[str]
    folder: str
    env: Mapping[str, str]


@dataclass(frozen=True)
class Proving:
    """`failure` is the first run, if the command fails even with every change in place."""

    proved: Proved
    runs: int = 0
    failure: Finished | None = None
    left_out: Sequence[str] = ()


def prove(
    store: Store,
    prefix: str | None,
    command: ProofCommand | None,
    max_runs: int,
    progress: Progress,
) -> Proving:
    require_sound(store)
    session = store.find_session(prefix)
    chosen = command or _recorded_command(store, session)
    pieces = list(pieces_of(net_changes(store.audit(session)), store.contents.get))

    def proved(found: Mapping[Piece, str | None]) -> Proved:
        changes = tuple(_outcome(piece, found) for piece in pieces)
        return Proved(session=session, command=preview(shlex.join(chosen.argv)), changes=changes)

    if not pieces:
        return Proving(proved({}))
    present, limit, runs = present_tree(store), store.settings().tests.timeout_seconds, 0
    with (
        scratch_copy(store, present, progress) as scratch,
        progress("Running the tests", min(max_runs, 2 * len(pieces))) as advanced,
    ):

        def run_without(group: Sequence[Piece]) -> Finished:
            nonlocal runs
            tree, texts = without(group, present, store.contents.get)
            scratch.set_to(tree)
            for path, text in texts.items():
                scratch.overwrite(path, text)
            runs += 1
            advanced(1)
            return run_in(
                scratch, chosen.argv, chosen.folder, limit, must_start=not group, env=chosen.env
            )

        def notice(group: Sequence[Piece]) -> str | None:
            finished = run_without(group)
            return how_noticed(finished.status, finished.output)

        if (first := run_without(())).status != 0:
            return Proving(proved({}), runs, first, scratch.left_out)
        result = proved(narrow_down(pieces, notice, max_runs - 1))
    store.catch_up()
    # The results are about the files as they were when the runs began.
    if present_tree(store) == present:
        record(store, Facts(proved=result))
    return Proving(result, runs, None, scratch.left_out)


def _recorded_command(store: Store, session: str) -> ProofCommand:
    """The last run of all tests, else the last of some."""
    recorded = store.audit(session).tests.reruns()
    runs = [it.run for it in recorded if it.run.invocation and store.chain.vouches_for(it.seq)]
    run = max(reversed(runs), key=lambda run: run.subset is None, default=None)
    if not (run and run.invocation):
        raise NightledgerError(
            "This session has no recorded test command that can be run here. "
            "Name one, as in `nightledger prove -- pytest -q`."
        )
    return ProofCommand(
        run.invocation.argv, run.folder, environment_for(store.project.root, run.invocation)
    )


def _outcome(piece: Piece, found: Mapping[Piece, str | None]) -> ProvedChange:
    result = ProofResult.NOT_RUN
    if piece in found:
        result = ProofResult.NOTICED if found[piece] else ProofResult.UNNOTICED
    return ProvedChange(
        path=piece.change.path, lines=piece.lines, result=result, how=found.get(piece)
    )
