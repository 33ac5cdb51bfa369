"""Code actions on findings. Each is a command, so it works in any client."""

from collections.abc import Iterator

from lsprotocol import types

from nightledger.audit.findings import Code, Finding
from nightledger.claims.decisions import DecisionOutcome
from nightledger.lsp.core import DocumentPlace, LedgerServer
from nightledger.lsp.diagnostics import diagnostics_of
from nightledger.lsp.hunks import hunk_command, is_deletion, placed_hunks
from nightledger.lsp.positions import LineMap
from nightledger.lsp.wording import shortened
from nightledger.names import SETTINGS_FILE, short_name
from nightledger.review.hunks import DAMAGE_CODES, UNCLAIMED_CODES, ReviewHunk

_KIND = types.CodeActionKind.QuickFix
_COMMAND_CHARS = 50


def register(server: LedgerServer) -> None:
    options = types.CodeActionOptions(code_action_kinds=[_KIND])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        uri, only = params.text_document.uri, params.context.only
        place = server.place_of(uri)
        if place is None or (only and _KIND not in only):
            return []
        picture, codec = place.folder.picture, server.workspace.position_codec
        findings = [f for f in picture.drawn if (f.path or SETTINGS_FILE) == place.path]
        lines = LineMap.of(place, server.text_of(uri)) if findings else LineMap(None, None)
        hunks = [h for h, spot in placed_hunks(server, place, uri) if _meet(spot, params.range)]
        actions: dict[str, types.CodeAction] = {}
        for finding in findings:
            marks = [
                d for d in diagnostics_of(finding, lines, codec) if _meet(d.range, params.range)
            ]
            near = hunks if finding.path else place.folder.hunks
            hunk = next((it for it in near if finding in it.findings), None)
            for command in _commands(place, hunk, finding) if marks and hunk else ():
                action = types.CodeAction(title=command.title, kind=_KIND, command=command)
                action = actions.setdefault(command.title, action)
                action.diagnostics = [*(action.diagnostics or ()), *marks]
        documents = server.client_capabilities.text_document
        if (
            documents
            and documents.code_action
            and documents.code_action.code_action_literal_support
        ):
            return list(actions.values())
        return [action.command for action in actions.values() if action.command]


def _commands(place: DocumentPlace, hunk: ReviewHunk, finding: Finding) -> Iterator[types.Command]:
    session = finding.session
    if finding.code in (Code.DECISION_DUE, Code.BASELINE_MISMATCH):
        yield from _settling(place, finding)
        return
    if hunk.can_accept and finding.path:
        yield from _on_a_file(place, hunk, finding)
    elif hunk.can_accept:
        title = f"Accept {finding.code} at record {finding.seq}"
        yield hunk_command(place, title, "acceptHunk", hunk)
    if not (hunk.can_accept and finding.path):
        yield place.command("Open the debrief", "debrief", path=None)
    if finding.code in DAMAGE_CODES and place.folder.picture.chain.damage:
        yield place.command("Start a new ledger", "startAnew", path=None)
    elif hunk.debrief and session and finding.code is not Code.NOT_COVERED:
        title = f"Mark session {short_name(session)} as reviewed"
        yield place.command(title, "accept", path=None, all=True, session=session)


def _on_a_file(place: DocumentPlace, hunk: ReviewHunk, finding: Finding) -> Iterator[types.Command]:
    session, is_gone = finding.session, is_deletion(hunk)
    yield hunk_command(place, "Accept this change", "acceptHunk", hunk)
    if hunk.can_revert:
        title = "Revert these lines" if hunk.lines else "Revert this change"
        yield hunk_command(place, "Restore this file" if is_gone else title, "revertHunk", hunk)
    if hunk.change:
        yield place.command("Show the diff", "showDiff", session=session)
    yield place.command("Accept all changes in this file", "accept", session=session)
    steps = [it for it in hunk.debrief.steps if it.seq in finding.calls] if hunk.debrief else []
    is_one_command = len(steps) == 1 and steps[0].is_command
    if is_one_command:
        title = f"Accept all that `{shortened(steps[0].preview, _COMMAND_CHARS)}` did"
        yield place.command(title, "accept", path=None, seq=steps[0].seq, session=session)
    if hunk.can_revert:
        title = "Revert the agent's changes to this file"
        yield place.command(title, "rollback", session=session, apply=True, offerForce=True)
    if finding.code is Code.OUT_OF_SCOPE:
        yield place.command("Add this path to the scope", "addToScope")
    if finding.code in UNCLAIMED_CODES:
        yield place.command("Always treat this file as generated", "treatAsGenerated")
    if finding.params.get("named"):
        title = "Always trust a command that names the file it writes (shell_writes: named)"
        yield place.command(title, "trustNamedWrites", path=None)


def _settling(place: DocumentPlace, finding: Finding) -> Iterator[types.Command]:
    """For a finding that belongs to no session."""
    params = finding.params
    if finding.code is Code.DECISION_DUE:
        for outcome in DecisionOutcome:
            title = f"Record the {params['interval']}-day check: {outcome}"
            yield place.command(title, "decisionOutcome", path=None, outcome=outcome, **params)
    elif finding.key != "baseline.manifest":
        if not params["reason"]:
            title = "Pin this content as the baseline"
            yield place.command(title, "pin", optional=bool(params["optional"]))
        yield place.command("Accept this difference from the baseline", "accept")


def _meet(one: types.Range, other: types.Range) -> bool:
    return one.start.line <= other.end.line and other.start.line <= one.end.line
