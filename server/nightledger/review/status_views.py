"""The result of `status`, as JSON and as a document."""

from nightledger.ledger.records import PinnedTask
from nightledger.report.as_json import Json, chain_json
from nightledger.report.catalogue import Catalogue, size
from nightledger.report.document import (
    Document,
    Line,
    Span,
    Table,
    plain,
    span,
)
from nightledger.report.findings import chain_line, verdict_line
from nightledger.report.notices import settings_notice
from nightledger.review.status import ProjectStatus
from nightledger.vault.status import vault_status


def status_json(status: ProjectStatus) -> Json:
    recorder, night = status.recorder, status.night
    notice = settings_notice(status.pin, Catalogue()) if status.pin else None
    return {
        "project": str(status.project.root),
        "recording": status.recording,
        "agents": [{"name": name, "installed": hooked} for name, hooked in status.agents.items()],
        "recorder": {"running": recorder is not None, "pid": recorder and recorder.pid},
        "chain": chain_json(status.chain),
        "past_damage": status.past_damage,
        "public_key": status.public_key,
        "vault": vault_status().as_json(),
        "settings_notice": plain(notice) if notice else None,
        "waiting_events": status.waiting,
        "store": {"path": str(status.project.store), "bytes": status.store_bytes},
        "sessions": status.sessions,
        "session": night.chosen and night.chosen.session,
        "verdict": night.verdict if night.sessions else None,
        "findings": night.counts,
    }


def status_document(status: ProjectStatus) -> Document:
    words, recorder, night = Catalogue(), status.recorder, status.night
    hooked = ", ".join(name for name, installed in status.agents.items() if installed)
    through = f", in sessions that start in {status.hooked_in}" if status.hooked_in else ""
    pinned = status.pin.task if status.pin else PinnedTask()
    vault = vault_status()
    rows: dict[str, Line | None] = {
        "Project": span(status.project.root),
        "Recording": [Span("on", "good"), Span(f" for {hooked}{through}")]
        if status.recording
        else [Span("off", "error"), Span("; `nightledger doctor` says why")],
        "Recorder": span(
            f"running, process {recorder.pid}" if recorder else "starts with the next event"
        ),
        "Chain": chain_line(status.chain, words),
        "Earlier": span(status.past_damage, "warning") if status.past_damage else None,
        "Goal": span(pinned.goal) if pinned.goal else None,
        "Scope": span(", ".join(pinned.scope)) if pinned.scope else words.line("scope.none"),
        "Settings": settings_notice(status.pin, words) if status.pin else None,
        "Spool": span(f"{status.waiting} events wait to be appended", "warning")
        if status.waiting
        else None,
        "Store": span(f"{status.project.store}, {size(status.store_bytes)}"),
        "Vault": span(vault.summary, "" if vault.keeps_text or vault.off else "warning"),
        "Public key": span(status.public_key) if status.public_key else None,
        "Sessions": span(status.sessions),
        "The night": verdict_line(night.findings, words) if night.sessions else None,
    }
    return [Table([[span(label, "dim"), line] for label, line in rows.items() if line])]
