"""Commands that hand work over: a commit, a push, a pull request. They can be refused too."""

import re
from dataclasses import dataclass

from nightledger.ledger.testing import Outcome, Topic
from nightledger.shell import Command, programs, usage_of

_HOOKS = {Topic.COMMIT: {"pre-commit", "commit-msg"}, Topic.PUSH: {"pre-push"}}
_OPENS_REQUEST = re.compile(
    r"(?:gh (?:-R \S+ )?pr (?:create|new)|glab mr create|hub pull-request|gt submit"
    r"|(?:az repos|tea) pr create"
    r"|gh api (?=.*/pulls(?: |$))(?=.*(?:POST| -[fF] )))(?! --(?:help|dry-run))"
)
_DONE = {
    Topic.COMMIT: r"^\[[^\n\]]{1,200} [0-9a-f]{7,40}\] ",
    Topic.PUSH: (
        r"^ *(?:[+*] +)?(?:[0-9a-f]{7,40}\.\.\.?[0-9a-f]{7,40}|\[new \w+\]) +\S+ -> (?!origin/)"
        r"|^Everything up-to-date|^[Bb]ranch '\S+' set up to track"
    ),
    Topic.PULL_REQUEST: r"^https?://\S+/(?:pull|merge_requests)/\d+$",
}
_FAILED = {
    Topic.COMMIT: r"^fatal: |^error: |^Aborting commit|pre-commit script failed|\.\.\.Failed$",
    Topic.PUSH: r"^error: (?:failed to push|src refspec)|^ ! \[|^fatal: ",
    Topic.PULL_REQUEST: r"create failed|^aborted: |gh auth login|^GraphQL: |^HTTP 4|: not found$"
    r"|command not found",
}
_PUSH_FAILED = re.compile(
    r"failed to push|Could not read from remote|No configured push|has no upstream|unable to access"
)
# What git says when it is git itself, or the other side, that refuses.
_NOT_A_HOOK = re.compile(
    r"^fatal: |^ ! \[|^Aborting commit|^usage: git|^error: (?:pathspec|src refspec|unknown|switch"
    r"|unable to|Committing is not)|^The following paths are ignored|command not found: git",
    re.MULTILINE,
)
# By git itself, or by a `git log` or `git rev-parse` on the same line.
_HASH_SHOWN = re.compile(
    r"^(?:\[[^\n\]]{1,200} |commit )?([0-9a-f]{7,40})(?=[\] ]|$)", re.MULTILINE
)
_MAX_HASHES = 10
_NOTHING_TO_COMMIT = re.compile(r"^(?:nothing (?:added )?to commit|no changes added)", re.MULTILINE)
_SKIPPING = re.compile(
    r"(?:HUSKY|LEFTHOOK|HK)=(?:0|false)|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE"
    r"|(?i:core.hookspath))=."
)


@dataclass(frozen=True)
class DeliveryCommand:
    kind: Topic
    cwd: str | None
    skips_hooks: bool = False

    def has_hook(self, in_force: frozenset[str]) -> bool:
        return not self.skips_hooks and not in_force.isdisjoint(_HOOKS.get(self.kind, ()))

    def outcome(self, status: int | None, output: str) -> Outcome:
        """`status` is the command's own. A commit that git has on record needs no outcome."""
        failed = re.search(_FAILED[self.kind], output, re.MULTILINE)
        done = re.search(_DONE[self.kind], output, re.MULTILINE)
        if status == 0 or (done and not (failed and self.kind is Topic.PUSH)):
            return Outcome.PASSED
        if self.kind is Topic.COMMIT and _NOTHING_TO_COMMIT.search(output):
            return Outcome.EMPTY
        return Outcome.FAILED if status or failed else Outcome.UNKNOWN

    def hashes_in(self, output: str) -> tuple[str, ...]:
        """The commits that the output of a commit names."""
        found = _HASH_SHOWN.findall(output) if self.kind is Topic.COMMIT else ()
        return tuple(dict.fromkeys(found))[:_MAX_HASHES]

    def has_spoken(self, output: str) -> bool:
        """Whether the output shows that the command itself was reached."""
        is_push = self.kind is Topic.PUSH and _PUSH_FAILED.search(output)
        return bool(is_push or re.search(_DONE[self.kind], output, re.MULTILINE))

    def may_be_refusal(self, output: str) -> bool:
        """Whether a failure was a hook's doing. Git adds no reason of its own to a hook's."""
        return self.kind in _HOOKS and not self.skips_hooks and not _NOT_A_HOOK.search(output)


def delivery_of(command: Command) -> DeliveryCommand | None:
    # One word may come first, as in `rtk git push`.
    at = next((i for i, word in enumerate(command.argv[:2]) if word in ("git", "gh")), 0)
    if at and programs.written_words(command) is not None:
        return None
    inner = Command(command.unwrapped[at:], command.cwd) if at else command
    if _OPENS_REQUEST.match(" ".join(inner.argv[:40])):
        return DeliveryCommand(Topic.PULL_REQUEST, command.cwd)
    if inner.program != "git":
        return None
    usage = usage_of(inner)
    if not usage.runs("git commit|push") or usage.is_rehearsal or usage.has("-d", "--delete"):
        return None
    wrappers = [word.text for word in command.words[: -len(command.argv)]]
    settings = [*wrappers, *usage.values("-c"), *(f"{name}={it.text}" for name, it in command.env)]
    skips = usage.has("-n", "--no-verify") or any(map(_SKIPPING.match, settings))
    return DeliveryCommand(Topic(usage.texts[0]), usage.command.cwd, skips)
