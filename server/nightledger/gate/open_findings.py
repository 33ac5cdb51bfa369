"""What the debriefs of a branch's sessions say, as far as a receipt needs it."""

from collections.abc import Collection, Iterable, Sequence

from nightledger.audit.findings import Finding, Severity
from nightledger.ledger.receipt import OpenFinding
from nightledger.review import debrief_of
from nightledger.store.store import Store


def open_findings(
    stores: Iterable[Store], sessions: Collection[str], paths: Collection[str]
) -> tuple[OpenFinding, ...]:
    """Of work on other branches, only what concerns the `paths` that this one changes."""
    findings: list[Finding] = []
    for store in stores:
        names: Sequence[str] = [name for name in store.sessions() if name in sessions]
        store.fold(names)
        findings += (finding for name in names for finding in debrief_of(store, name).findings)
    serious = (finding for finding in findings if finding.severity is not Severity.INFO)
    return tuple(dict.fromkeys(_carried(f) for f in serious if not f.branch or f.path in paths))


def _carried(finding: Finding) -> OpenFinding:
    """Without its message, which may quote a command or a reply: a receipt is published."""
    return OpenFinding(
        code=finding.code,
        kind=finding.kind or str(finding.params.get("rule", "")) or None,
        path=finding.path,
        lines=finding.lines,
        session=finding.session,
        record=finding.seq,
    )
