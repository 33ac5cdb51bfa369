"""A debrief as JSON. These fields are a public interface: add to them, and never change one."""

from collections.abc import Sequence

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import in_report_order
from nightledger.audit.timeline import Chapter, Step
from nightledger.checks.judging import Judged
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.testing import TestRun
from nightledger.report.as_json import Json, time_json, verdict_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief
from nightledger.review.own_run_views import checks_json, proof_json


def debrief_json(debrief: Debrief, words: Catalogue) -> Json:
    within, scoped = debrief.scope_ratio
    notice = settings_notice(debrief.pin, words) if debrief.pin else None
    return {
        "session": debrief.session,
        **verdict_json(debrief.chain, debrief.findings, words),
        "changes": [change_json(change) for change in debrief.changes],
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
        "statements": [_statement(judged) for judged in debrief.statements],
        "reruns": [_run(run) for run in debrief.reruns],
        "checks": checks_json(debrief.checks),
        "proof": proof_json(debrief.proof) if debrief.proof else None,
        "timeline": [_chapter(chapter) for chapter in debrief.chapters],
    }


def period_json(debriefs: Sequence[tuple[str, Debrief]], words: Catalogue) -> Json:
    """Several sessions, each with its worktree, under the same top-level fields as one."""
    chains = {worktree: debrief.chain for worktree, debrief in debriefs}.values()
    state = next(
        (chain.state for chain in chains if chain.state is not ChainState.INTACT), ChainState.INTACT
    )
    chain = ChainReport(state, sum(c.records for c in chains), all(c.signed for c in chains))
    findings = in_report_order(f for _, debrief in debriefs for f in debrief.findings)
    return {
        "session": debriefs[-1][1].session,
        **verdict_json(chain, findings, words),
        "changes": [
            change_json(c) | {"session": d.session} for _, d in debriefs for c in d.changes
        ],
        "sessions": [debrief_json(d, words) | {"worktree": worktree} for worktree, d in debriefs],
    }


def change_json(change: FileChange) -> Json:
    fields = {"path": change.path, "status": change.status, "origin": change.origin}
    return fields | ({"from": change.source} if change.source else {})


def step_json(step: Step) -> Json:
    return {
        "seq": step.number,
        "time": time_json(step.time),
        "tool": step.tool,
        "action": step.action,
        "preview": step.preview,
        "failed": step.failed,
        "paths": sorted(set(step.paths)),
    }


def _run(run: TestRun) -> Json:
    counts = run.counts and {
        "passed": run.counts.passed,
        "failed": run.counts.failed,
        "skipped": run.counts.skipped,
    }
    return {"command": run.command, "folder": run.folder, "outcome": run.outcome, "counts": counts}


def _statement(judged: Judged) -> Json:
    evidence = judged.evidence and {"seq": judged.evidence.seq, **_run(judged.evidence.run)}
    return {
        "seq": judged.seq,
        "text": judged.statement.text,
        "standing": judged.standing,
        "settled": judged.settled,
        "evidence": evidence,
    }


def _chapter(chapter: Chapter) -> Json:
    return {
        "start": time_json(chapter.start),
        "end": time_json(chapter.end),
        "actions": chapter.actions,
        "files": chapter.files,
        "highlights": [step_json(step) for step in chapter.highlights],
    }
