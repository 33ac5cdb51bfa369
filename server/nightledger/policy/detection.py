"""Run a rulebook's detectors on a subject, within the time that a hook has."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from nightledger.policy import classifier, code, paths, patterns, runs
from nightledger.policy.redaction import REDACTED
from nightledger.policy.rulebook import Listed, Rulebook
from nightledger.policy.rules import Rule, RuleAction, Use
from nightledger.policy.subject import Location, Subject, TextSpan, TooMuchError

# The hook client waits for 5 s, and recording needs some of that.
BUDGET_SECONDS = 3.5
MAX_MATCHES = 10_000
# More than a preview shows, so that a match is not cut off before it can be seen.
_CONCEALED_CHARS = 20_000

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Detection:
    """`spans` has the matches in each text, where they have a place.

    `trouble` says why the rule could not be checked to the end.
    """

    listed: Listed
    spans: dict[str, list[TextSpan]] = field(default_factory=dict)
    trouble: str | None = None


class Detectors:
    def __init__(self, book: Rulebook, home: str) -> None:
        self.book, self.home = book, home
        regexes = (rule.detect.regex for _, rule in book.rules if rule.detect.regex)
        self.sieve = patterns.Sieve(list(dict.fromkeys(regexes)))
        self.ways = runs.Ways(rule for _, rule in book.rules)
        # Classifiers go last: they are slow, and must not be sent what another rule has stopped.
        ordered = sorted(book.rules, key=lambda it: it.rule.detect.llm is not None)
        self._by_use = {
            use: [
                (it, it.rule.detect.regex) for it in ordered if use in (it.rule.applies_to or Use)
            ]
            for use in Use
        }

    def run(self, subject: Subject, seconds: float = BUDGET_SECONDS) -> list[Detection]:
        search = _Search(self, subject, time.monotonic() + seconds)
        passing = search.passing()
        for listed, regex in self._by_use[subject.use]:
            if regex is None or passing is None or regex in passing:
                search.check(listed)
        return search.found

    def conceal(self, text: str) -> str:
        """The start of a text, without anything that a `regex` rule matches."""
        text = text[:_CONCEALED_CHARS]
        passing = self.sieve.passing(text)
        if not passing:
            return text
        detects = (rule.detect for _, rule in self.book.rules if rule.detect.regex in passing)
        spans = (span for detect in detects for span in patterns.candidates(detect, text) if span)
        return replaced(text, ((span, REDACTED) for span in spans))


def replaced(text: str, replacements: Iterable[tuple[TextSpan, str]]) -> str:
    """Matches that overlap go as one, under the replacement for the first."""
    parts, done = [], 0
    for (start, end), new in sorted(replacements, key=lambda it: (it[0][0], -it[0][1])):
        if start >= done:
            parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])


class _Search:
    def __init__(self, detectors: Detectors, subject: Subject, deadline: float) -> None:
        self.found: list[Detection] = []
        self._detectors, self._subject, self._deadline = detectors, subject, deadline

    def passing(self) -> set[str] | None:
        """The patterns that some text may match. None if there was no time to tell."""
        try:
            return set().union(*self._sifted.values())
        except TooMuchError:
            return None

    def check(self, listed: Listed) -> None:
        try:
            if (spans := self._matches(listed.rule)) is not None:
                self.found.append(Detection(listed, spans))
        except TooMuchError:
            self.found.append(Detection(listed, trouble="there is too much to check in time"))
        except classifier.ClassifierDownError as error:
            self.found.append(Detection(listed, trouble=str(error)))

    def _matches(self, rule: Rule) -> dict[str, list[TextSpan]] | None:
        detect, subject = rule.detect, self._subject
        if detect.regex:
            texts = (text for text, passing in self._sifted.items() if detect.regex in passing)
            return self._spans(rule, ((t, patterns.candidates(detect, t)) for t in texts))
        if ast := detect.ast:
            return self._spans(rule, ((t, code.find(ast, t, subject)) for t in subject.texts))
        if detect.command:
            self._look_at_clock()
            hit = patterns.starts_a_line(detect.command, self._commands)
        elif detect.runs:
            hit = any(rule is it for it in self._run)
        elif detect.llm:
            allowed, left = self._detectors.book.llm_hosts, self._deadline - time.monotonic()
            text = self._for_classifier()
            hit = bool(text) and classifier.says_yes(detect.llm, text, allowed, left)
        else:
            self._look_at_clock()
            locations = self._opened if detect.opened else self._locations
            hit = paths.any_matches(detect.path_glob, locations, self._detectors.home)
        return {} if hit else None

    def _spans(
        self, rule: Rule, searches: Iterable[tuple[str, Iterator[TextSpan | None]]]
    ) -> dict[str, list[TextSpan]] | None:
        found: dict[str, list[TextSpan]] = {}
        for text, candidates in self._in_time(searches):
            for span in filter(None, self._in_time(candidates)):
                found.setdefault(text, []).append(span)
                if len(found[text]) > MAX_MATCHES:
                    if rule.action in (RuleAction.REDACT, RuleAction.ENCRYPT):
                        raise TooMuchError
                    return found
        return found or None

    def _for_classifier(self) -> str:
        stopped = [
            it for it in self.found if it.listed.rule.stops and not it.listed.rule.detect.llm
        ]
        if any(it.listed.rule.action is RuleAction.BLOCK or not it.spans for it in stopped):
            return ""
        return "\n".join(
            replaced(text, ((span, REDACTED) for it in stopped for span in it.spans.get(text, ())))
            for text in self._subject.texts
        )

    @cached_property
    def _sifted(self) -> dict[str, set[str]]:
        passing = self._detectors.sieve.passing
        return {text: set(passing(text)) for text in self._in_time(self._subject.texts)}

    @cached_property
    def _commands(self) -> bytes:
        """A line for each simple command, without wrappers and quotes."""
        if (line := self._subject.line) is None:
            return b""
        local = (command for command in line.script.all_commands if not command.remote)
        lines = [" ".join(command.argv).replace("\n", " ") for command in local]
        lines += (re.sub(r"[;&|\n]\s*(?:sudo )?", "\n", f"\n{text}") for text in line.script.unread)
        return "\n".join(lines).encode(errors="replace")

    @cached_property
    def _run(self) -> list[Rule]:
        """The rules whose `runs` the line fits."""
        line = self._subject.line
        hits = self._in_time(self._detectors.ways.hit_by(line)) if line else ()
        return [rule for rules in hits for rule in rules]

    @cached_property
    def _locations(self) -> list[Location]:
        return list(self._in_time(self._subject.locations()))

    @cached_property
    def _opened(self) -> list[Location]:
        opened = self._subject.opened
        return list(self._in_time(opened())) if opened else self._locations

    def _in_time(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            self._look_at_clock()
            yield item

    def _look_at_clock(self) -> None:
        if time.monotonic() >= self._deadline:
            raise TooMuchError
