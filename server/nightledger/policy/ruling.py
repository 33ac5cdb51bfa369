"""Decide what becomes of a subject, given what the detectors found. The strictest rule wins."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from nightledger.errors import NightledgerError, describe
from nightledger.ledger.records import Hit, HitOutcome
from nightledger.policy.detection import Detection, replaced
from nightledger.policy.rulebook import Listed
from nightledger.policy.rules import Rule, RuleAction, Use
from nightledger.policy.subject import Subject, TextSpan

# No brackets: the shell and curl would both read them as a pattern.
DEFAULT_PLACEHOLDER = "REDACTED"
_SHELL_SYNTAX = re.compile(r"[^\w\[\].:+=@%,-]")

# Keeps an original, and gives the id under which it can be had back.
Keep = Callable[[str], str]


@dataclass(frozen=True)
class Ruling:
    """`rewritten` has the new form of each text that changes. For a prompt, that is an offer."""

    hits: tuple[Hit, ...] = ()
    rewritten: dict[str, str] = field(default_factory=dict)


def rule_on(subject: Subject, found: Sequence[Detection], keep: Keep) -> Ruling:
    hits = [hit_of(it.listed, *_outcome(it, subject)) for it in found]
    outcomes = [hit.outcome for hit in hits]
    if HitOutcome.BLOCKED in outcomes:
        return Ruling(as_refused(hits))
    redacting = [it for it, was in zip(found, outcomes, strict=True) if was == HitOutcome.REDACTED]
    try:
        rewritten = _rewritten(subject, redacting, keep)
    except (OSError, NightledgerError) as error:
        return Ruling(as_refused(hits, f"the original could not be kept: {describe(error)}"))
    is_offer = rewritten and subject.use is Use.PROMPT
    return Ruling(as_refused(hits) if is_offer else tuple(hits), rewritten)


def as_refused(hits: Sequence[Hit], note: str | None = None) -> tuple[Hit, ...]:
    """Nothing went on, so no hit may say that it did."""
    changes: dict[str, dict[str, str | None]] = {
        HitOutcome.REDACTED: {"outcome": HitOutcome.BLOCKED.value, "note": note},
        HitOutcome.WARNED: {"outcome": HitOutcome.LOGGED.value},
    }
    checked = (hit for hit in hits if hit.outcome != HitOutcome.UNCHECKED)
    return tuple(hit.model_copy(update=changes.get(hit.outcome)) for hit in checked)


def hit_of(listed: Listed, outcome: HitOutcome, note: str | None) -> Hit:
    source, rule = listed
    return Hit(
        rule=rule.id,
        source=source,
        detector=rule.detect.kind,
        action=rule.action.value,
        severity=rule.severity,
        outcome=outcome.value,
        note=note,
    )


def _outcome(detection: Detection, subject: Subject) -> tuple[HitOutcome, str | None]:
    rule = detection.listed.rule
    if detection.trouble:
        closed = rule.detect.llm.when_down == "block" if rule.detect.llm else rule.stops
        return HitOutcome.BLOCKED if closed else HitOutcome.UNCHECKED, detection.trouble
    if not rule.stops:
        return HitOutcome.WARNED if rule.action is RuleAction.WARN else HitOutcome.LOGGED, None
    if rule.action is RuleAction.BLOCK:
        return HitOutcome.BLOCKED, None
    if not detection.spans:
        return HitOutcome.BLOCKED, "this match is no piece of text that could be replaced"
    if subject.use is Use.READ:
        # A search sends nothing out, and with a placeholder it would find the wrong thing.
        return HitOutcome.LOGGED, None
    matches = {text[start:end] for text, spans in detection.spans.items() for start, end in spans}
    if subject.use is Use.WRITE or any(m in text for text in subject.written() for m in matches):
        return HitOutcome.BLOCKED, "a placeholder would corrupt the file that is being written"
    if subject.use is Use.COMMAND and any(m.count(quote) % 2 for m in matches for quote in "'\"`"):
        return HitOutcome.BLOCKED, "the match has a quote, so replacing it would alter the command"
    return HitOutcome.REDACTED, None


def _rewritten(subject: Subject, found: Sequence[Detection], keep: Keep) -> dict[str, str]:
    replacements: dict[str, list[tuple[TextSpan, str]]] = {}
    for detection in found:
        for text, spans in detection.spans.items():
            for start, end in spans:
                new = _placeholder(detection.listed.rule, text[start:end], keep)
                if subject.use is Use.COMMAND:
                    new = _SHELL_SYNTAX.sub("_", new)
                replacements.setdefault(text, []).append(((start, end), new))
    return {text: replaced(text, parts) for text, parts in replacements.items()}


def _placeholder(rule: Rule, original: str, keep: Keep) -> str:
    if rule.action is RuleAction.REDACT:
        return rule.placeholder or DEFAULT_PLACEHOLDER
    return f"{re.sub(r'[^A-Za-z0-9]', '', rule.placeholder or '') or 'HIDDEN'}_{keep(original)}"
