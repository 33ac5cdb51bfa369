"""The gate's decision, for people and as JSON."""

from nightledger.audit.branches.gate import GateDecision
from nightledger.audit.findings import Finding, Severity
from nightledger.report.as_json import Json, verdict_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Heading, Line, Paragraph, span
from nightledger.report.findings import finding_blocks

# Warnings that say nothing against the agent's work.
_ROUTINE = ("gate.human", "gate.idle", "gate.key.unchecked")


def decision_json(decision: GateDecision, words: Catalogue) -> Json:
    return verdict_json(decision.chain, decision.findings, words) | {
        "verdict": decision.verdict,
        "passed": decision.passed,
        "strict": decision.strict,
        "evidence": decision.evidence,
        "base": decision.base,
        "head": decision.head,
        "changed": decision.changed,
    }


def decision_document(decision: GateDecision, words: Catalogue) -> Document:
    files = words.text("gate.files", count=decision.changed)
    if decision.base:
        files = words.text("gate.against", files=files, base=decision.base)
    worst_first = sorted(decision.findings, key=lambda it: it.severity is not Severity.ERROR)
    urgent = [finding for finding in worst_first if _is_urgent(finding)]
    rest = [finding for finding in worst_first if not _is_urgent(finding)]
    blocks: Document = [
        Paragraph(_outcome(decision, words)),
        Paragraph(words.line(f"gate.evidence.{decision.evidence}", files=files)),
    ]
    headings = ("gate.read-first", "gate.also" if urgent else "heading.findings")
    for key, findings in zip(headings, (urgent, rest), strict=True):
        blocks += [Heading(words.text(key)), *finding_blocks(findings, words)] if findings else []
    return blocks


def _is_urgent(finding: Finding) -> bool:
    return finding.severity is not Severity.INFO and finding.key not in _ROUTINE


def _outcome(decision: GateDecision, words: Catalogue) -> Line:
    errors, warnings = decision.count(Severity.ERROR), decision.count(Severity.WARNING)
    if decision.passed:
        title = span(words.text("gate.passed"), "warning" if warnings else "good")
        key = "gate.outcome.warnings" if warnings else "gate.outcome.clean"
    else:
        title = span(words.text("gate.refused"), "error")
        key = "gate.outcome.errors" if errors else "gate.outcome.strict"
    return words.line(key, outcome=title, count=errors or warnings)
