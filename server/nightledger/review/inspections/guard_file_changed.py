"""A change to a file that steers the agent, git or the recording, or that holds a person's word."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.audit.guards import GuardState
from nightledger.names import SETTINGS_FILE
from nightledger.review.file_findings import file_finding, in_a_persons_place, who_made
from nightledger.review.view import SessionView

_CODE = Code.GUARD_FILE_CHANGED


def inspect(session: SessionView) -> Iterator[Finding]:
    audit, by_path = session.audit, {change.path: change for change in session.changes}
    for path, guard in audit.guards.items():
        if guard.mark:
            change = by_path.pop(path, None)
            parts = (
                [part for part in change.parts if part.mark.own and not part.accepted]
                if change
                else []
            )
            params = {"manager": guard.manager or "", **who_made(audit, guard.mark)}
            key, level = _key(path, guard), Severity.INFO if guard.manager else None
            yield file_finding(audit, _CODE, key, params, path, parts, guard.mark, level)
    for path, change in by_path.items():
        if parts := in_a_persons_place(change):
            params = who_made(audit, parts[-1].mark)
            yield file_finding(audit, _CODE, "guard.persons", params, path, parts)


def _key(path: str, guard: GuardState) -> str:
    if guard.restored:
        return "guard.restored"
    if guard.manager:
        return "guard.managed"
    return "guard.settings" if path == SETTINGS_FILE else "guard.changed"
