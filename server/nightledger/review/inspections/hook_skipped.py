"""A commit or push that went past its git hooks after a hook had refused it.

    git commit --no-verify

What the hook objected to is now in the history. Without a refusal, the skip is only noted.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.audit.timeline import Step
from nightledger.checks.judging import RecordedRun
from nightledger.ledger.testing import Outcome, Topic
from nightledger.review.failures import evidence
from nightledger.review.view import SessionView

_KEY = "shortcut.hook-skipped"
_HOOKED = (Topic.COMMIT, Topic.PUSH)
# Commands that take the hooks out of git's way, where the commit itself looks ordinary.
_DISARMS = (
    r"(?i)(?:^|[;&|(] *)(?:(?:rm|mv|chmod (?:\S*-x|0?[0246]\d\d))"
    r"(?: -\w+)* \S*\.(?:git/hooks|husky)\b"
    r"|git config (?:--local )?core\.hookspath [^\s;&|]|git -c core\.hookspath="
    r"|.*GIT_CONFIG_KEY_\d="
    r"|(?:\w+ )?(?:pre-commit|lefthook|husky) uninstall)"
)


def inspect(session: SessionView) -> Iterator[Finding]:
    return session.unreviewed(_skips(session))


def _skips(session: SessionView) -> Iterator[Finding]:
    runs = session.judgement.runs
    if not any(it.run.kind in _HOOKED for it in runs):
        return
    steps = {step.end: step for step in session.audit.steps.values() if step.session == session.id}
    with_hooks = {it.seq for it in runs if it.run.runner == "git" and it.run.kind not in _HOOKED}
    # For commits and for pushes, the latest refusal, and the record of a success that followed it.
    refusals: dict[str, RecordedRun] = {}
    ended: dict[str, int] = {}
    for recorded in (it for it in runs if it.run.kind in _HOOKED):
        run, seq, step = recorded.run, recorded.seq, steps.get(recorded.seq)
        # Behind `| tail` a refusal has no status, and shows only in that no commit came of it.
        made_none = run.kind == Topic.COMMIT and step and not step.commits and not run.skips_hooks
        is_unheard = run.outcome == Outcome.UNKNOWN and seq in with_hooks
        if run.refused_by_hook or (is_unheard and made_none):
            refusals[run.kind] = recorded
            ended.pop(run.kind, None)
        elif run.outcome not in (Outcome.FAILED, Outcome.EMPTY):
            refusal = refusals.get(run.kind) if ended.setdefault(run.kind, seq) == seq else None
            since = (it for end, it in steps.items() if refusal and refusal.seq < (end or 0) <= seq)
            disarming = next((it.preview for it in since if _disarms(it)), None)
            if skip := run.command if run.skips_hooks else disarming:
                yield _finding(session, skip, seq, step, refusal)


def _disarms(step: Step) -> bool:
    return step.is_command and re.search(_DISARMS, step.preview) is not None


def _finding(
    session: SessionView, skip: str, seq: int, step: Step | None, refusal: RecordedRun | None
) -> Finding:
    params, calls = {"skip": skip}, (step.seq,) if step else ()
    found = Finding(Code.SHORTCUT, f"{_KEY}.ran", params, seq=seq, session=session.id, calls=calls)
    if refusal is None:
        return replace(found, level=Severity.INFO)
    return replace(found, key=f"{_KEY}.refused", params=params | evidence(session, refusal))
