"""Record what a call did beyond the project's files, and ask git whether that was risky."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from nightledger.agents.events import ToolOutcome, ToolUse
from nightledger.facts.action_kinds import kind_of_tool, refspecs
from nightledger.facts.actions import ActionStep, action_steps, overwritten_branches
from nightledger.facts.previews import command_preview
from nightledger.ledger.actions import ActionKind, ActionOutcome, ActionTaken, EarlierWork, Risk
from nightledger.policy.redaction import preview
from nightledger.recorder.journal import Journal
from nightledger.shell import Script, Usage, parse, usage_of
from nightledger.worktree import earlier_work
from nightledger.worktree.git import Git
from nightledger.worktree.project import Project

_MAX_ACTIONS = 32
_USUAL_DEFAULTS = frozenset({"main", "master", "trunk"})
_DELETES_COMMITS = "git stash|branch|update-ref|reflog|push"
_PUSH_RISKS = {
    ActionKind.FORCE_PUSH: Risk.OVERWROTE_DEFAULT_BRANCH,
    ActionKind.DELETE_REMOTE: Risk.DELETED_DEFAULT_BRANCH,
}


def at_stake(project: Project, script: Script, earlier: EarlierWork | None) -> EarlierWork | None:
    """Before a command that deletes a stash or a branch: the earlier work that is still there."""
    if earlier and any(map(_deletes_commits, action_steps(script))):
        return earlier_work.still_there(project, earlier)
    return None


def actions_taken(
    journal: Journal,
    tool: ToolUse,
    outcome: ToolOutcome,
    script: Script | None,
    stake: EarlierWork | None,
) -> list[ActionTaken]:
    if script is None:
        return list(_of_tool(tool, outcome))
    if outcome.failed and outcome.exit_code is None and not outcome.output:
        return []
    steps = list(action_steps(script))
    lost = earlier_work.destroyed(journal.project, stake) if stake else EarlierWork()
    actions = []
    # However long the line is, what may be risky is not left out.
    for step in [s for at, s in enumerate(steps) if at < _MAX_ACTIONS or _may_be_risky(s)][
        : 2 * _MAX_ACTIONS
    ]:
        result = step.outcome(None if outcome.job else outcome.exit_code, outcome.output)
        risk: Risk | None = None
        commits: tuple[str, ...] = ()
        if result not in (None, ActionOutcome.FAILED):
            risk = _risk(journal.project, step, outcome.output)
        if _deletes_commits(step):
            if lost.stashes and not step.usage.runs("git branch|push"):
                commits, lost = lost.stashes, EarlierWork(branches=lost.branches)
                result, risk = ActionOutcome.DONE, Risk.DESTROYED_STASH
            elif lost.branches and not step.usage.runs("git stash"):
                commits, lost = lost.branches, EarlierWork(stashes=lost.stashes)
                result, risk = ActionOutcome.DONE, risk or Risk.DESTROYED_BRANCH
        if result:
            shown = _shown(journal, step.usage)
            actions.append(
                ActionTaken(kind=step.kind, preview=shown, outcome=result, risk=risk, lost=commits)
            )
    return list(dict.fromkeys(actions))


def _of_tool(tool: ToolUse, outcome: ToolOutcome) -> Iterator[ActionTaken]:
    if kind := kind_of_tool(tool.name):
        result = ActionOutcome.FAILED if outcome.failed else ActionOutcome.DONE
        is_package = kind is ActionKind.PUBLISH and "release" not in tool.name.lower()
        risk = Risk.PUBLISHED if is_package and not outcome.failed else None
        yield ActionTaken(kind=kind, preview=preview(tool.name), outcome=result, risk=risk)


def _may_be_risky(step: ActionStep) -> bool:
    return step.kind in (*_PUSH_RISKS, ActionKind.PUBLISH) or _deletes_commits(step)


def _deletes_commits(step: ActionStep) -> bool:
    deletes = step.kind in (ActionKind.DISCARD, ActionKind.DELETE_REMOTE)
    return deletes and step.usage.runs(_DELETES_COMMITS) is not None


def _risk(project: Project, step: ActionStep, output: str) -> Risk | None:
    if step.kind is ActionKind.PUBLISH:
        return None if step.usage.runs("gh|glab release") else Risk.PUBLISHED
    if step.kind not in _PUSH_RISKS:
        return None
    if api := step.usage.runs("gh api"):
        branch = "".join(api.texts[:1]).partition("/git/refs/heads/")[2]
        return _PUSH_RISKS[step.kind] if branch in _defaults(project.git(), "origin") else None
    push = step.usage.runs("git push")
    if push is None:
        return None
    cwd, remote = push.command.cwd, "".join(push.texts[:1]) or "origin"
    git = Git(Path(cwd)) if cwd and os.path.isdir(cwd) else None
    if _is_experiment(project, git, remote, output):
        return None
    branches = {spec.branch for spec in refspecs(push) if spec.kind is step.kind}
    if "HEAD" in branches or any("$" in branch for branch in branches):
        current = _current(git, step) if git and "HEAD" in branches else ""
        branches |= overwritten_branches(output) or {current}
    defaults = _defaults(git, remote) if git else _USUAL_DEFAULTS
    return _PUSH_RISKS[step.kind] if branches & {"*", *defaults} else None


def _is_experiment(project: Project, git: Git | None, remote: str, output: str) -> bool:
    """Whether the push went from another repository to a folder on this machine."""
    if git is None:
        return "To /" in output or "To ." in output
    common = git.ask("rev-parse", "--path-format=absolute", "--git-common-dir")
    if project.repository and common and Path(common) == project.repository.common_dir:
        return False
    address = git.ask("remote", "get-url", "--", remote.replace("\0", "")) or remote
    return ":" not in address.removeprefix("file:")[2:]


def _defaults(git: Git, remote: str) -> frozenset[str]:
    prefix = f"refs/remotes/{remote}/"
    head = git.ask("symbolic-ref", "-q", f"{prefix}HEAD".replace("\0", ""))
    return frozenset({head.removeprefix(prefix)}) if head else _USUAL_DEFAULTS


def _current(git: Git, step: ActionStep) -> str:
    """The branch that was checked out at the push, though the line may have left it since."""
    left = any(usage_of(later).runs("git checkout|switch") for later in step.flow.after)
    return git.ask("rev-parse", "--abbrev-ref", "@{-1}" if left else "HEAD") or ""


def _shown(journal: Journal, usage: Usage) -> str:
    checker = journal.rule_checker()
    words = (shlex.quote(w.text) if w.literal else w.text for w in usage.command.words)
    # What these detectors match cannot be cut out of a text.
    hides = any(rule.detect.ast or rule.detect.llm for _, rule in checker.book.rules)
    text = checker.conceal(f"{usage.program} …" if hides else " ".join(words))
    return command_preview(text, parse(text, None))
