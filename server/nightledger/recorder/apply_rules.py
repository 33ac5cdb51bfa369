"""Apply the rules to an event. It needs a pin and nothing else of the ledger."""

import functools
import os
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nightledger.agents.events import Event, Moment, Power, Reply
from nightledger.ledger.records import Hit, HitOutcome, Pin, Task
from nightledger.names import SETTINGS_FILE
from nightledger.policy.credential_arguments import named_credentials
from nightledger.policy.globs import in_scope
from nightledger.policy.rulebook import Rulebook, rulebook_of
from nightledger.policy.rules import RuleAction
from nightledger.recorder import rule_replies as wording
from nightledger.recorder.known_secrets import known_secrets
from nightledger.recorder.locations import Locator
from nightledger.recorder.subjects import parse_command, subjects_of, with_texts
from nightledger.worktree.project import Project

if TYPE_CHECKING:
    from nightledger.policy.detection import Detectors
    from nightledger.policy.ruling import Keep, Ruling

SCREENED = (Moment.PROMPT, Moment.BEFORE_CALL)
SCOPE_RULE = "enforce_scope"


@dataclass(frozen=True)
class RuleResult:
    hits: tuple[Hit, ...] = ()
    reply: Reply = field(default_factory=Reply)
    rewritten: dict[str, str] = field(default_factory=dict)

    @property
    def refused(self) -> bool:
        return is_refusal(self.hits)

    @property
    def hides_subject(self) -> bool:
        """Only a `regex` rule's matches can be cut out of a preview."""
        return any(hit.detector in ("ast", "llm") for hit in self.hits)


def is_refusal(hits: Sequence[Hit]) -> bool:
    return any(hit.outcome == HitOutcome.BLOCKED for hit in hits)


def _unenforced(hit: Hit) -> Hit:
    unenforced = {"outcome": HitOutcome.UNENFORCED.value, "note": None}
    return hit.model_copy(update=unenforced) if hit.outcome == HitOutcome.BLOCKED else hit


class RuleChecker:
    """The rules of some pins, ready to run. The first pin says whether the scope is enforced.

    `keep` takes the place of the store of placeholders. `env_files` has those below the top.
    """

    def __init__(self, project: Project, pins: Sequence[Pin], keep: "Keep | None" = None) -> None:
        self.pins = pins
        self.env_files: Collection[str] = ()
        self.book: Rulebook = rulebook_of(*pins)
        self._project, self._keep = project, keep
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._last: tuple[Event, RuleResult] | None = None

    def check(self, event: Event, task: Task | None) -> RuleResult:
        if event.moment not in SCREENED:
            return RuleResult()
        if event.tool and (line := event.tool.command):
            script = parse_command(line, event.cwd or str(self._project.root))
            known_secrets(self._project.root).remember(named_credentials(line, script))
        hits, rewritten = self._scope_hits(event, task), {}
        if self.book.rules:
            from nightledger.policy.ruling import as_refused

            ruling = self._ruling(event)
            hits = (*hits, *as_refused(ruling.hits)) if hits else ruling.hits
            rewritten = ruling.rewritten
            if rewritten and event.tool and Power.REWRITE_CALL not in event.powers:
                hits, rewritten = as_refused(hits, "the agent cannot be given other arguments"), {}
        if Power.REFUSE not in event.powers:
            hits, rewritten = tuple(map(_unenforced, hits)), {}
        if not hits:
            return RuleResult()
        self._last = (event, RuleResult(hits, self.reply(event, hits, rewritten), rewritten))
        return self._last[1]

    def check_again(self, event: Event, task: Task | None) -> RuleResult:
        """For an event that may just have been checked: a classifier may not answer alike twice."""
        return self._last[1] if self._last and self._last[0] == event else self.check(event, task)

    def unread(self, moment: Moment) -> Reply:
        """For an event that is too large to be read, and so may hold anything."""
        stopping = (listed for listed in self.book.rules if listed.rule.stops)
        if moment not in SCREENED or (first := next(stopping, None)) is None:
            return Reply()
        return Reply(refusal=wording.too_large(first.rule.id), moment=moment)

    def reply(self, event: Event, hits: Sequence[Hit], rewritten: dict[str, str]) -> Reply:
        reasons = {(source, rule.id): rule.description for source, rule in self.book.rules}
        told = wording.hook_text(hits, reasons, event.tool.name if event.tool else None)
        if is_refusal(hits):
            if event.tool is None and event.text in rewritten:
                told += wording.offer(rewritten[event.text])
            return Reply(told if event.tool else None, told, event.moment)
        arguments = None
        if event.tool and rewritten:
            arguments = with_texts(event.tool.arguments, lambda text: rewritten.get(text, text))
        return Reply(told or None, None, event.moment, told or None, arguments)

    def conceal(self, text: str) -> str:
        """The text without what a `regex` rule matches, and without the known secrets."""
        known = known_secrets(self._project.root)
        known.read_files(self.env_files)
        return known.conceal(self._detectors.conceal(text) if self.book.rules else text)

    def _ruling(self, event: Event) -> "Ruling":
        from nightledger.policy.detection import BUDGET_SECONDS
        from nightledger.policy.ruling import rule_on

        subjects = subjects_of(event, self._locator, event.cwd or str(self._project.root))
        deadline, found = time.monotonic() + BUDGET_SECONDS, {}
        for subject in subjects:
            for detection in self._detectors.run(subject, deadline - time.monotonic()):
                key = (detection.listed.source, detection.listed.rule.id)
                if key not in found or not detection.trouble:
                    found[key] = detection
        keep = self._store if event.powers else str
        return rule_on(subjects[0], list(found.values()), self._keep or keep)

    @functools.cached_property
    def _detectors(self) -> "Detectors":
        from nightledger.policy.detection import Detectors

        return Detectors(self.book, self._home)

    @functools.cached_property
    def _locator(self) -> Locator:
        root, repository = str(self._project.root), self._project.repository
        return Locator(root, self._home, str(repository.common_dir) if repository else None)

    def _store(self, original: str) -> str:
        from nightledger.policy.placeholders import Placeholders

        return Placeholders(self._project.store).keep(original)

    def _scope_hits(self, event: Event, task: Task | None) -> tuple[Hit, ...]:
        settings, project = self.pins[0].settings, self._project
        scope = (task and task.scope) or settings.get("scope")
        if not (settings.get(SCOPE_RULE) and scope and event.tool) or event.tool.own_notes:
            return ()
        paths = (project.relative(project.root / c.path, follow=True) for c in event.tool.edits)
        if all(path is not None and in_scope(scope, path) for path in paths):
            return ()
        hit = Hit(
            rule=SCOPE_RULE,
            source=SETTINGS_FILE,
            detector="scope",
            action=RuleAction.BLOCK.value,
            severity="medium",
            outcome=HitOutcome.BLOCKED.value,
            note=f"the file is outside the scope, {', '.join(scope)}",
        )
        return (hit,)
