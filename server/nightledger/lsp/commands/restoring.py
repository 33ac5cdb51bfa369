"""Commands that go back."""

from dataclasses import replace

from nightledger.errors import NightledgerError, RefusedError
from nightledger.history import points
from nightledger.history import rollback as rolling
from nightledger.history.pruning import prune_all
from nightledger.history.rollback_views import rollback_json
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import LinesOption, One, Strings, Text
from nightledger.recorder.people import require_person
from nightledger.report.as_json import Json
from nightledger.store.store import Store

_MAX_NAMED = 3


async def rollback(
    call: CommandCall,
    *,
    seq: One | None = None,
    session: Text = None,
    path: Strings = (),
    lines: LinesOption = None,
    only: Strings = (),
    all_sessions: bool = False,
    unclaimed: bool = False,
    undo: bool = False,
    apply: bool | None = None,
    force: bool = False,
    offer_force: bool = False,
) -> Json:
    paths = call.relative(path)
    request = rolling.RollbackRequest(
        session, seq, paths, lines, only, unclaimed, undo, bool(apply), force, all_sessions
    )
    result = await (_apply(call, request, offer_force) if apply else _run(call, request))
    if result["files"] and not request.apply:
        call.show("rollback.diff", result["diff"])
    is_possible = result["files"] and (request.force or not result["conflicts"])
    if apply is None and is_possible:
        action = "Undo the rollback" if request.undo else "Roll back"
        question = f"This changes {_named(result['files'])}.{_caveats(result)} {action}?"
        if not await call.confirm(question, action):
            return result
        if (await _run(call, request))["diff"] != result["diff"]:
            raise RefusedError("The files changed after the preview. Look at a new one.")
        result = await _apply(call, request, offer_force=True)
    call.say(_summary(result, request) + _caveats(result), warn=bool(result["conflicts"]))
    return result


async def start_anew(call: CommandCall, *, apply: bool = False) -> Json:
    """The way on from a damaged ledger, as `prune --all`. What was wrong stays on record."""
    if not call.folder.picture.chain.damage:
        raise NightledgerError("The ledger is sound, so there is no need for a new one.")
    question = (
        "This drops all sessions and restore points for good. Review the files with git first."
    )
    if not (apply or await call.confirm(question, "Start a new ledger")):
        return {"applied": False}

    def prune(store: Store) -> None:
        require_person(store.project, "prune")
        prune_all(store)

    await call.folder.work(prune)
    call.say("A new ledger has begun. It keeps a note of what was wrong.")
    return {"applied": True}


async def checkpoint(call: CommandCall, *, message: Text = None) -> Json:
    seq, label = await call.folder.work(lambda it: points.make_checkpoint(it.project, message))
    call.say(f"Checkpoint #{seq}: {label}")
    return {"seq": seq, "label": label}


async def checkpoints(call: CommandCall, *, session: Text = None) -> Json:
    found = await call.folder.work(lambda it: points.list_checkpoints(it, session))
    call.show_document("checkpoints", points.checkpoints_document(found))
    return points.checkpoints_json(found)


async def _apply(call: CommandCall, request: rolling.RollbackRequest, offer_force: bool) -> Json:
    """A person who is being asked anyway can overrule a refusal, though not a conflict."""
    if call.server.unsaved:
        files = (await _run(call, replace(request, apply=False)))["files"]
        call.require_saved(call.folder.root / file["path"] for file in files)
    try:
        return await _run(call, replace(request, apply=True))
    except RefusedError as refusal:
        if not offer_force:
            raise
        reason = str(refusal).partition(". ")[0]
        if not await call.confirm(f"{reason}.", "Roll back anyway"):
            raise
    return await _run(call, replace(request, apply=True, despite_refusal=True))


async def _run(call: CommandCall, request: rolling.RollbackRequest) -> Json:
    def run(store: Store) -> Json:
        return rollback_json(rolling.rollback(store, request), store.contents.get)

    async with call.progress("Rolling back" if request.apply else "Planning the rollback"):
        return await call.folder.work(run)


def _summary(result: Json, request: rolling.RollbackRequest) -> str:
    if result["applied"] and request.undo:
        return "The rollback is undone."
    if result["applied"]:
        return f"Rolled back {_named(result['files'])}. “Undo the Last Rollback” brings it back."
    if conflicts := result["conflicts"]:
        return f"Nothing was written. Conflicts in {_named(conflicts)}: {conflicts[0]['message']}."
    if result["files"]:
        return f"A rollback would change {_named(result['files'])}. Nothing was written."
    return "There is nothing to roll back."


def _caveats(result: Json) -> str:
    kept, unsure, told = result["kept"], result["unsure"], ""
    if kept:
        told += f" It leaves {_named(kept)} as it is: {kept[0]['message']}."
    if unsure:
        told += f" Check {_named(unsure)}, which may hold your work too: {unsure[0]['message']}."
    return told


def _named(files: list[Json]) -> str:
    names = ", ".join(file["path"] for file in files[:_MAX_NAMED])
    return f"{names} and {len(files) - _MAX_NAMED} more" if len(files) > _MAX_NAMED else names
