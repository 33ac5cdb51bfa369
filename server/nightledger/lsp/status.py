"""The `nightledger/status` notification: at start, and whenever it would say something else."""

from collections.abc import Iterable, Sequence

from lsprotocol import types

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.ledger.chain import ChainState
from nightledger.lsp.core import FOLDER_CHANGED, LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.report.as_json import Json
from nightledger.report.catalogue import count_of
from nightledger.review.night import counts_of

STATUS = "nightledger/status"
_WORST_FIRST = (ChainState.BROKEN, ChainState.TRUNCATED, ChainState.UNKNOWN, ChainState.INTACT)


def register(server: LedgerServer) -> None:
    sent: Json | None = None

    def notify(_: object) -> None:
        nonlocal sent
        folders = server.folders
        if not all(folder.ready.is_set() for folder in folders):
            return
        each = [{"folder": str(folder.path), **summary_of([folder])} for folder in folders]
        status = summary_of(folders) | {"folders": each}
        if status != sent:
            sent = status
            server.protocol.notify(STATUS, status)

    server.listen(types.INITIALIZED, notify)
    server.listen(FOLDER_CHANGED, notify)


def summary_of(folders: Sequence[Folder]) -> Json:
    """The worst or the sum of those that are set up. The others are no cause for alarm."""
    live = [folder for folder in folders if folder.set_up]
    chains = [folder.picture.chain for folder in live]
    status = {
        "chain": {
            "state": min(
                (c.state for c in chains), key=_WORST_FIRST.index, default=ChainState.UNKNOWN
            ),
            "records": sum(chain.records for chain in chains),
        },
        "recording": bool(live) and all(folder.picture.recording for folder in live),
        "recorder": bool(live) and all(folder.recorder_running for folder in live),
        "recorderDied": any(folder.recorder_died for folder in live),
        "setUp": bool(live),
        "problem": next((folder.problem for folder in folders if folder.problem), None),
        "findings": counts_of(_each_once(live)),
    }
    return status | {"text": _text(status)}


def _each_once(folders: Sequence[Folder]) -> Iterable[Finding]:
    """Two worktrees of one repository share a night. A decision's date is no part of it."""
    found: list[Finding] = []
    for index, folder in enumerate(folders):
        roots = {str(it.root) for it in folders}
        counted = {d.worktree for it in folders[:index] for d in it.picture.night.sessions}
        found += [
            f
            for f in folder.picture.findings
            if f.code is not Code.DECISION_DUE
            and (not f.worktree or f.worktree not in roots | counted)
        ]
    return found


def _text(status: Json) -> str:
    if status["problem"]:
        return "cannot read the ledger"
    if not status["setUp"]:
        return "not set up"
    state = status["chain"]["state"]
    count = status["findings"][Severity.ERROR] + status["findings"][Severity.WARNING]
    parts = {
        f"ledger {state}": state is not ChainState.INTACT,
        "not recording": not status["recording"],
        "recorder died": status["recorderDied"],
        count_of(count, "finding"): count,
    }
    return ", ".join(text for text, applies in parts.items() if applies) or "clean"
