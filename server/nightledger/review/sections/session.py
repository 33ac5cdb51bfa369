"""Which agent ran, for how long, and under which settings."""

from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Document, Line, Table, plain, span
from nightledger.report.findings import chain_line
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief

RANK = 60


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return [Table(_summary(debrief, words))]


def fields(debrief: Debrief, words: Catalogue) -> Json:
    within, scoped = debrief.scope_ratio
    notice = settings_notice(debrief.pin, words) if debrief.pin else None
    return {
        "goal": debrief.goal,
        "agent": debrief.agent,
        "model": debrief.models[-1] if debrief.models else None,
        "started": time_json(debrief.started),
        "duration_seconds": debrief.seconds,
        "running": debrief.running,
        "turns": debrief.turns,
        "calls": len(debrief.steps),
        "scope": {"globs": list(debrief.scope), "within": within, "files": scoped},
        "settings_notice": plain(notice) if notice else None,
    }


def _summary(debrief: Debrief, words: Catalogue) -> list[list[Line]]:
    within, scoped = debrief.scope_ratio
    scope = words.line("scope.ratio", scope=", ".join(debrief.scope), within=within, count=scoped)
    rows: dict[str, Line | None] = {
        "session": (debrief.session and span(debrief.session)) or None,
        "goal": span(debrief.goal) if debrief.goal else None,
        "agent": span(", ".join((debrief.agent, *debrief.models))) if debrief.agent else None,
        "duration": words.line(
            "span.running" if debrief.running else "span",
            duration=words.duration(debrief.seconds),
            start=date_and_time(debrief.started),
            turns=words.text("count.turns", count=debrief.turns),
            calls=words.text("count.calls", count=len(debrief.steps)),
        )
        if debrief.started
        else None,
        "scope": (scope if debrief.scope else words.line("scope.none"))
        if debrief.started
        else None,
        "chain": chain_line(debrief.chain, words),
    }
    return [[span(words.text(f"label.{name}"), "dim"), line] for name, line in rows.items() if line]
