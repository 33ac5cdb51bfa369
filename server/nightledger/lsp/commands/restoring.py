"""Commands that go back."""

from dataclasses import replace

from nightledger.errors import NightledgerError, RefusedError
from nightledger.history import points
from nightledger.history import rollback as rolling
from nightledger.history.rollback_views import rollback_json
from nightledger.lsp.commands.call import CommandCall
from nightledger.report.as_json import Json
from nightledger.store.store import Store

_MAX_NAMED = 3


async def rollback(call: CommandCall) -> Json:
    request = _request(call)
    result = await (_apply if request.apply else _run)(call, request)
    if result["files"] and not request.apply:
        call.show("rollback.diff", result["diff"])
    is_possible = result["files"] and (request.force or not result["conflicts"])
    if call.options.apply is None and is_possible:
        action = "Undo the rollback" if request.undo else "Roll back"
        if not await call.confirm(f"This changes {_named(result['files'])}. {action}?", action):
            return result
        if (await _run(call, request))["diff"] != result["diff"]:
            raise RefusedError("The files changed after the preview. Look at a new one.")
        result = await _apply(call, request)
    call.say(_summary(result, request), warn=bool(result["conflicts"]))
    return result


async def checkpoint(call: CommandCall) -> Json:
    message = call.options.message
    seq, label = await call.folder.work(lambda it: points.make_checkpoint(it.project, message))
    call.say(f"Checkpoint #{seq}: {label}")
    return {"seq": seq, "label": label}


async def checkpoints(call: CommandCall) -> Json:
    found = await call.folder.work(lambda it: points.list_checkpoints(it, call.options.session))
    call.show_document("checkpoints", points.checkpoints_document(found))
    return points.checkpoints_json(found)


def _request(call: CommandCall) -> rolling.RollbackRequest:
    options = call.options
    options.refuse_unknown()
    if len(options.seqs) > 1:
        raise NightledgerError("`seq` takes one point to go back to.")
    return rolling.RollbackRequest(
        session=options.session,
        to=options.seqs[0] if options.seqs else None,
        paths=[call.path] if options.lines else call.paths,
        lines=options.lines,
        only=options.only,
        unclaimed=options.unclaimed,
        undo=options.undo,
        apply=bool(options.apply),
        force=options.force,
    )


async def _apply(call: CommandCall, request: rolling.RollbackRequest) -> Json:
    """A person who is being asked anyway can overrule a refusal, though not a conflict."""
    try:
        return await _run(call, replace(request, apply=True))
    except RefusedError as refusal:
        if call.options.apply and not call.options.offer_force:
            raise
        reason = str(refusal).partition(". ")[0]
        if not await call.confirm(f"{reason}.", "Roll back anyway"):
            raise
    preview = await _run(call, replace(request, apply=False))
    if preview["conflicts"]:
        return preview
    return await _run(call, replace(request, apply=True, force=True))


async def _run(call: CommandCall, request: rolling.RollbackRequest) -> Json:
    def run(store: Store) -> Json:
        return rollback_json(rolling.rollback(store, request), store.contents.get)

    async with call.progress("Rolling back" if request.apply else "Planning the rollback"):
        return await call.folder.work(run)


def _summary(result: Json, request: rolling.RollbackRequest) -> str:
    if result["applied"] and request.undo:
        return "The rollback is undone."
    if result["applied"]:
        return f"Rolled back {_named(result['files'])}. A rollback with `undo` brings it back."
    if conflicts := result["conflicts"]:
        return f"Nothing was written. Conflicts in {_named(conflicts)}: {conflicts[0]['message']}."
    if result["files"]:
        return f"A rollback would change {_named(result['files'])}. Nothing was written."
    return "There is nothing to roll back."


def _named(files: list[Json]) -> str:
    names = ", ".join(file["path"] for file in files[:_MAX_NAMED])
    return f"{names} and {len(files) - _MAX_NAMED} more" if len(files) > _MAX_NAMED else names
