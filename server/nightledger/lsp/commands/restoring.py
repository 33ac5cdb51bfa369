"""Commands that go back."""

from dataclasses import replace

from nightledger.errors import RefusedError
from nightledger.history import points
from nightledger.history import rollback as rolling
from nightledger.history.rollback_views import rollback_json
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import LinesOption, One, Strings, Text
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
    only: int | None = None,
    unclaimed: bool = False,
    undo: bool = False,
    apply: bool | None = None,
    force: bool = False,
    offer_force: bool = False,
) -> Json:
    paths = call.relative(path)
    request = rolling.RollbackRequest(
        session,
        seq,
        paths,
        lines,
        () if only is None else [str(only)],
        unclaimed,
        undo,
        bool(apply),
        force,
    )
    result = await (_apply(call, request, offer_force) if apply else _run(call, request))
    if result["files"] and not request.apply:
        call.show("rollback.diff", result["diff"])
    is_possible = result["files"] and (request.force or not result["conflicts"])
    if apply is None and is_possible:
        action = "Undo the rollback" if request.undo else "Roll back"
        if not await call.confirm(f"This changes {_named(result['files'])}. {action}?", action):
            return result
        if (await _run(call, request))["diff"] != result["diff"]:
            raise RefusedError("The files changed after the preview. Look at a new one.")
        result = await _apply(call, request, offer_force=True)
    call.say(_summary(result, request), warn=bool(result["conflicts"]))
    return result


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
    try:
        return await _run(call, replace(request, apply=True))
    except RefusedError as refusal:
        if not offer_force:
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
