"""What reached beyond the project's files. Repeats of one command are one line."""

from nightledger.ledger.actions import ActionOutcome, ActionTaken
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Line, Span
from nightledger.review.debrief import Debrief

RANK = 20
_MAX_LINES_PER_KIND = 3
_PREVIEW_CHARS = 90


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    kinds: dict[str, list[tuple[int, ActionTaken]]] = {}
    for seq, action in _actions(debrief):
        kinds.setdefault(action.kind, []).append((seq, action))
    return [_item(kind, actions, words) for kind, actions in kinds.items()]


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {
        "actions": [
            {"kind": it.kind, "seq": seq, "preview": it.preview, "outcome": it.outcome}
            for seq, it in _actions(debrief)
        ]
    }


def _actions(debrief: Debrief) -> list[tuple[int, ActionTaken]]:
    return [(step.number, action) for step in debrief.steps for action in step.actions]


def _item(kind: str, actions: list[tuple[int, ActionTaken]], words: Catalogue) -> Item:
    latest = {action: seq for seq, action in actions}
    first = sorted(latest, key=lambda action: (action.risk is None, -latest[action]))
    shown = sorted(first[:_MAX_LINES_PER_KIND], key=latest.__getitem__)
    lines = [_line(latest[action], action, words) for action in shown]
    if more := len(latest) - len(shown):
        lines.append(words.line("more.json", count=more))
    return Item(
        [Span(words.word("reach", kind), "strong"), Span(f" ({len(actions)})", "dim")], lines
    )


def _line(seq: int, action: ActionTaken, words: Catalogue) -> Line:
    text = action.preview
    text = text if len(text) <= _PREVIEW_CHARS else text[: _PREVIEW_CHARS - 1] + "…"
    note = f"  ({words.text('step.failed')})" if action.outcome == ActionOutcome.FAILED else ""
    return [Span(f"#{seq} ", "dim"), Span(text, "code"), Span(note, "dim")]
