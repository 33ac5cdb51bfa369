"""Code actions on findings. Each is a command, so it works in any client."""

from collections.abc import Iterator

from lsprotocol import types

from nightledger.audit.findings import Code, Finding, LineRange
from nightledger.claims.decisions import DecisionOutcome
from nightledger.lsp.core import DocumentPlace, LedgerServer
from nightledger.lsp.diagnostics import diagnostics_of
from nightledger.lsp.positions import LineMap
from nightledger.names import SETTINGS_FILE
from nightledger.report.document import printable
from nightledger.review.debrief import Debrief

_KIND = types.CodeActionKind.QuickFix
_UNCLAIMED = (Code.UNCLAIMED_CHANGE, Code.DECLARED_CHANGE)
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
        actions: dict[str, types.CodeAction] = {}
        for finding in findings:
            marks = [
                d for d in diagnostics_of(finding, lines, codec) if _meet(d.range, params.range)
            ]
            spans = (
                span
                for span in finding.lines
                if any(_meet(spot, params.range) for spot in lines.ranges(span, codec))
            )
            debrief = next((d for d in picture.shown if d.session == finding.session), None)
            for command in _commands(place, debrief, finding, next(spans, None)) if marks else ():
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


def _commands(
    place: DocumentPlace, debrief: Debrief | None, finding: Finding, lines: LineRange | None
) -> Iterator[types.Command]:
    session = finding.session
    if finding.code in (Code.DECISION_DUE, Code.BASELINE_MISMATCH):
        yield from _settling(place, finding)
        return
    if debrief is None or finding.code is Code.NOT_COVERED or not finding.path:
        yield place.command("Open the debrief", "debrief", path=None, session=session)
    if debrief is None or finding.code is Code.NOT_COVERED:
        return
    if finding.path:
        yield from _accepting(place, debrief, finding, lines)
    elif finding.seq is not None:
        title = f"Accept {finding.code} at record {finding.seq}"
        yield place.command(title, "accept", path=None, seq=finding.seq, session=session)
    if finding.path and any(c.path == finding.path for c in debrief.changes):
        yield from _reverting(place, finding, lines)
        yield place.command("Show the diff", "showDiff", session=session)
    if finding.path and finding.code is Code.OUT_OF_SCOPE:
        yield place.command("Add this path to the scope", "addToScope")
    if finding.path and finding.code in _UNCLAIMED:
        yield place.command("Always treat this file as generated", "treatAsGenerated")
    title = f"Mark session {(session or '')[:8]} as reviewed"
    yield place.command(title, "accept", path=None, all=True, session=session)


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


def _accepting(
    place: DocumentPlace, debrief: Debrief, finding: Finding, lines: LineRange | None
) -> Iterator[types.Command]:
    session = finding.session
    yield place.command("Accept this change", "accept", lines=lines or (1, 1), session=session)
    yield place.command("Accept all changes in this file", "accept", session=session)
    steps = [step for step in debrief.steps if step.seq in finding.calls]
    if len(steps) == 1 and steps[0].is_command:
        title = f"Accept all that `{_shortened(steps[0].preview)}` did"
        yield place.command(title, "accept", path=None, seq=steps[0].seq, session=session)


def _reverting(
    place: DocumentPlace, finding: Finding, lines: LineRange | None
) -> Iterator[types.Command]:
    options = {"session": finding.session, "apply": True, "offerForce": True}
    if lines:
        unclaimed = finding.code is Code.UNCLAIMED_CHANGE
        yield place.command(
            "Revert these lines", "rollback", lines=lines, unclaimed=unclaimed, **options
        )
    yield place.command("Revert the agent's changes to this file", "rollback", **options)


def _meet(one: types.Range, other: types.Range) -> bool:
    return one.start.line <= other.end.line and other.start.line <= one.end.line


def _shortened(command: str) -> str:
    text = printable(command)
    return text if len(text) <= _COMMAND_CHARS else f"{text[: _COMMAND_CHARS - 1]}…"
