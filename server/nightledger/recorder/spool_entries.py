"""What the spool keeps of a prompt or a call: its preview, its hits and its digests."""

from nightledger.agents.events import Event
from nightledger.ledger.records import Hit
from nightledger.policy.redaction import preview
from nightledger.recorder.apply_rules import RuleChecker, RuleResult
from nightledger.recorder.calls import call_preview
from nightledger.recorder.spool import Spilled
from nightledger.recorder.texts import late_message
from nightledger.shell import parse
from nightledger.worktree.project import Project


class _Screened(Spilled):
    hits: tuple[Hit, ...] = ()


def with_details(
    spilled: Spilled, event: Event, project: Project, checker: RuleChecker, checked: RuleResult
) -> Spilled:
    shown = None
    if tool := event.tool:
        script = None if tool.command is None else parse(tool.command, None)
        subject = "" if checked.hides_subject else call_preview(project, checker, tool, script)
        shown = preview(f"{tool.name}: {subject or '…'}")
    message = late_message(project, checker.book, event, spilled, refused=checked.refused)
    details = {"preview": shown, "hits": checked.hits, "message": message}
    return _Screened.model_validate(dict(spilled) | details)


def hits_of(spilled: Spilled) -> tuple[Hit, ...]:
    try:
        return _Screened.model_validate(dict(spilled)).hits
    except ValueError:
        return ()
