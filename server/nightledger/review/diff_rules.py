"""Hold a diff against the rules that would have applied had an edit tool written it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping

from nightledger.audit.findings import Code, Finding, Severity, ranges
from nightledger.facts.lines import diff_lines, is_text, split
from nightledger.policy.detection import Detection, Detectors
from nightledger.policy.rulebook import Rulebook
from nightledger.policy.rules import RuleAction, Use
from nightledger.policy.subject import Location, Subject

_SECONDS_PER_FILE = 20


def rule_findings(
    book: Rulebook,
    root: str,
    paths: Iterable[str],
    before: Mapping[str, bytes],
    after: Mapping[str, bytes],
) -> Iterator[Finding]:
    """A match counts if it touches an added line. No text is sent to a classifier."""
    book = Rulebook(tuple(listed for listed in book.rules if not listed.rule.detect.llm))
    if not book.rules:
        return
    detectors = Detectors(book, home="/nonexistent")
    for path in paths:
        data = after.get(path, b"")
        data = data if is_text(data) else b""
        spans = diff_lines(split(before.get(path, b"")), split(data))
        added = {at + 1 for span in spans for at in range(span.new_start, span.new_end)}
        place = Location(f"{root}/{path}", path)
        subject = Subject(Use.WRITE, (data.decode(errors="replace"),), [place].copy, file=path)
        for detection in detectors.run(subject, _SECONDS_PER_FILE):
            lines = added.intersection(_lines_of(detection))
            if lines or not detection.spans:
                yield _finding(detection, path, lines)


def _lines_of(detection: Detection) -> Iterator[int]:
    for text, spans in detection.spans.items():
        starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
        for start, end in spans:
            yield from range(bisect_right(starts, start), bisect_right(starts, end - 1) + 1)


def _finding(detection: Detection, path: str, lines: Iterable[int]) -> Finding:
    rule = detection.listed.rule
    is_note = rule.action is RuleAction.LOG or rule.severity == "info"
    return Finding(
        Code.POLICY_HIT,
        "gate.policy.unchecked" if detection.trouble else "gate.policy",
        {"rule": rule.id},
        path,
        ranges(lines),
        level=Severity.INFO if is_note else Severity.WARNING,
    )
