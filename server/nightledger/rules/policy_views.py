"""The results of the `policy` commands, as JSON and as documents."""

from itertools import groupby

from nightledger.ledger.records import Hit, Pin
from nightledger.policy.rules import PACKS
from nightledger.recorder.apply_rules import SCOPE_RULE, RuleResult
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Heading, Line, Paragraph, Table, plain, span
from nightledger.report.findings import headline
from nightledger.report.notices import pin_notices
from nightledger.rules.policy import Policy, RuleStatus


def policy_json(policy: Policy) -> Json:
    words = Catalogue()
    return {
        "rules": [_rule_json(status, words) for status in policy.rules],
        SCOPE_RULE: bool(policy.pin.task.scope),
        "packs": list(PACKS),
        "user_file": policy.user_file,
        "notices": [plain(line) for line in pin_notices(policy.pin, words)],
    }


def policy_document(policy: Policy) -> Document:
    blocks = _notices(policy.pin)
    for source, rules in groupby(policy.rules, key=lambda status: status.listed.source):
        rows = [_rule_row(status) for status in rules]
        blocks += [Heading(source), Table(rows, ("Rule", "Detector", "Action", "Severity", "Hits"))]
    if not policy.rules:
        advice = f"Add one of the packs {', '.join(PACKS)} with `nightledger policy add NAME`."
        blocks.append(Paragraph(span(f"No rules are in force. {advice}")))
    if policy.pin.task.scope:
        blocks.append(Paragraph(span("Edits outside the scope are refused.")))
    return [
        *blocks,
        Paragraph(span(f"Rules for all your projects go in {policy.user_file}", "dim")),
    ]


def trial_json(checked: RuleResult, text: str, pin: Pin) -> Json:
    return {
        "refused": checked.refused,
        "hits": [hit.model_dump() for hit in checked.hits],
        "redacted": checked.rewritten.get(text),
        "notices": [plain(line) for line in pin_notices(pin, Catalogue())],
    }


def trial_document(checked: RuleResult, pin: Pin) -> Document:
    if not checked.hits:
        return [*_notices(pin), Paragraph(span("No rule matches.", "good"))]
    table = Table([_hit_row(hit) for hit in checked.hits], ("Rule", "From", "Action", "Outcome"))
    verdict = span("Refused.", "error") if checked.refused else span("It goes on.", "good")
    return [*_notices(pin), table, Paragraph(verdict)]


def _notices(pin: Pin) -> Document:
    return [Paragraph(line) for line in pin_notices(pin, Catalogue())]


def _rule_json(status: RuleStatus, words: Catalogue) -> Json:
    (source, rule), latest = status.listed, status.latest
    return {
        "id": rule.id,
        "source": source,
        "detector": rule.detect.kind,
        "action": rule.action.value,
        "severity": rule.severity,
        "description": rule.description,
        "hits": status.hits,
        "last_hit": latest and {"seq": latest.seq, "message": headline(latest, words)},
    }


def _rule_row(status: RuleStatus) -> list[Line]:
    rule = status.listed.rule
    cells = (rule.detect.kind, rule.action, rule.severity)
    return [span(rule.id, "strong"), *map(span, cells), span(status.hits or "", "warning")]


def _hit_row(hit: Hit) -> list[Line]:
    outcome = f"{hit.outcome}: {hit.note}" if hit.note else hit.outcome
    return [span(hit.rule, "strong"), span(hit.source), span(hit.action), span(outcome)]
