"""The rules that a text runs into when it has long been sent, and nothing can stop it."""

import os

from nightledger.agents.events import Event, Moment
from nightledger.ledger.records import Hit, HitOutcome, Role
from nightledger.policy.detection import Detectors
from nightledger.policy.rulebook import Rulebook
from nightledger.policy.rules import RuleAction
from nightledger.policy.ruling import hit_of
from nightledger.recorder.locations import Locator
from nightledger.recorder.subjects import subjects_of
from nightledger.worktree.project import Project


class PastHits:
    """A reply names paths and shows code as a matter of course, so only `regex` rules see it."""

    def __init__(self, project: Project, book: Rulebook) -> None:
        self._root, home = str(project.root), os.path.realpath(os.path.expanduser("~"))
        self._locator = Locator(self._root, home)
        for_replies = Rulebook(tuple(it for it in book.rules if it.rule.detect.regex))
        self._detectors = {
            Role.PROMPT: Detectors(book, home),
            Role.REPLY: Detectors(for_replies, home),
        }

    def of(self, role: Role, text: str) -> tuple[Hit, ...]:
        [subject] = subjects_of(Event(Moment.PROMPT, "", text=text), self._locator, self._root)
        hits = []
        for found in self._detectors[role].run(subject):
            is_quiet = found.listed.rule.action is RuleAction.LOG
            outcome = HitOutcome.LOGGED if is_quiet else HitOutcome.WARNED
            hits.append(
                hit_of(
                    found.listed, HitOutcome.UNCHECKED if found.trouble else outcome, found.trouble
                )
            )
        return tuple(hits)
