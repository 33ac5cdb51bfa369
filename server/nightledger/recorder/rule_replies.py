"""Rules and their hits in words."""

from collections.abc import Mapping, Sequence

from nightledger.ledger.records import Hit, HitOutcome
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import printable

MAX_OFFER_CHARS = 8000
_MAX_NAMED = 10


def hook_text(
    hits: Sequence[Hit], reasons: Mapping[tuple[str, str], str | None], tool: str | None
) -> str:
    """What the agent and the person are told. `reasons` has the rules' descriptions."""
    blocked = [hit for hit in hits if hit.outcome == HitOutcome.BLOCKED]
    shown = blocked or [hit for hit in hits if hit.outcome != HitOutcome.LOGGED]
    if not shown:
        return ""
    words, lines = Catalogue(), []
    for hit in shown[:_MAX_NAMED]:
        key = f"policy.{hit.outcome}.{'call' if tool else 'prompt'}"
        said = words.text(key, rule=hit.rule, call=tool, note=f" ({hit.note})" if hit.note else "")
        reason = printable((reasons.get((hit.source, hit.rule)) or "").strip())
        lines.append(f"Nightledger: {said} {reason}".rstrip())
    if blocked and tool:
        lines.append(words.text("policy.ask"))
    return "\n".join(lines)


def offer(redacted: str) -> str:
    words = Catalogue()
    if len(redacted) > MAX_OFFER_CHARS:
        return f"\n{words.text('policy.offer.long')}"
    return f"\n{words.text('policy.offer')}\n\n{redacted}"


def too_large(rule: str) -> str:
    return f"Nightledger: {Catalogue().text('policy.too-large', rule=rule)}"
