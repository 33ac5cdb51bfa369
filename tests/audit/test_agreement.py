"""The debrief, blame and the gate say the same of random histories.

Set NIGHTLEDGER_HISTORIES to try more of them.
"""

import itertools
import os
import random

import pytest

from nightledger.audit.branches.replay import WorktreeReplay
from nightledger.audit.changes import net_changes
from nightledger.audit.session import SessionAudit
from nightledger.facts.changes import Attributor
from nightledger.facts.edits import EditClaim
from nightledger.facts.intent import Intent
from nightledger.facts.window import OpenCall, Window
from nightledger.gate.branch_texts import Content
from nightledger.gate.file_parts import ShareFinder, parts_of
from nightledger.history.authors import authors
from nightledger.ledger.deltas import Delta
from nightledger.ledger.records import UNCLAIMED, Entry, Facts, Record, Review
from tests.audit.test_attribution import Blobs

HISTORIES = int(os.environ.get("NIGHTLEDGER_HISTORIES", "100"))
PATH, SECRET = "a.txt", b"key"
PASSING = ("edit", "generated", "idle")
# Lines that repeat are what makes two diffs disagree.
FILLERS = (b"\n", b"}\n", b"end\n")


class History:
    """One file, changed by several sessions and a person. It also stands in for git."""

    def __init__(self, seed, writers):
        self.random, self.numbers, self.blobs = random.Random(seed), itertools.count(), Blobs()
        self.records, self.sessions, self.writers, self.story = [], [], writers, []
        self.base = self.lines = self.fresh(12)
        self.merged = 0
        self.entry = self.stored(self.lines)
        self.next_session()

    def fresh(self, count):
        pool = ((b"line %d\n" % next(self.numbers),) * 5 + FILLERS for _ in range(count))
        return tuple(map(self.random.choice, pool))

    def stored(self, lines):
        return Entry("file", self.blobs.put(b"".join(lines)), "100644")

    def add(self, session=None, **facts):
        fixed = {"v": 1, "ts": "2026-01-01T00:00:00Z", "key": "", "prev": "", "kind": "observed"}
        seq, agent = len(self.records), session and "claude"
        self.records.append(
            Record(seq=seq, session=session, agent=agent, facts=Facts(**facts), **fixed)
        )

    def next_session(self):
        self.sessions.append(f"s{len(self.sessions)}")
        self.add(self.sessions[-1])

    def change(self, writer, lines):
        if lines == self.lines or not lines:
            return
        session, entry = self.sessions[-1], self.stored(lines)
        claim = EditClaim(PATH, b"".join(lines).decode())
        intent = Intent(edits=(claim,)) if writer == "edit" else Intent()
        call = OpenCall(len(self.records), session, intent, True, writer == "edit")
        window = Window(() if writer == "idle" else (call,))
        attributor = Attributor(window, self.blobs, lambda _: None, SECRET)
        self.add(changes=attributor.changes({PATH: self.entry}, {PATH: entry}, {}))
        self.lines, self.entry = lines, entry
        self.story.append((session, writer, b"".join(lines)))

    def play(self, steps):
        earlier = [self.lines]
        for _ in range(steps):
            writer, lines = self.random.choice(self.writers), self.lines
            at, to = (self.random.randrange(len(lines) + 1) for _ in range(2))
            end = at + self.random.randrange(4)
            match self.random.choice(["splice"] * 6 + ["move", "undo", "stash", "next", "accept"]):
                case "splice":
                    new = self.fresh(self.random.randrange(4))
                    self.change(writer, lines[:at] + new + lines[end:])
                case "move":
                    rest = lines[:at] + lines[end:]
                    self.change(writer, rest[:to] + lines[at:end] + rest[to:])
                case "undo":
                    self.change(writer, self.random.choice(earlier))
                case "stash":
                    who = self.random.choice(["shell", "idle"])
                    self.change(who, self.base)
                    self.change(who, lines)
                case "next":
                    self.next_session()
                case "accept":
                    self.accept(lines=(at + 1, end + 1), content=self.entry.id)
            earlier.append(self.lines)
        return self

    def accept(self, **narrowed):
        self.add(review=Review(accepted=True, paths=(PATH,), **narrowed))

    def merge(self):
        """The base takes the work so far, and no earlier session is looked at again."""
        self.base, self.merged = self.lines, len(self.sessions)
        self.next_session()
        return self

    def audits(self):
        audits = [SessionAudit(session) for session in self.sessions[self.merged :]]
        for audit, record in itertools.product(audits, self.records):
            audit.feed(record)
        return audits

    def flagged_in_debriefs(self):
        """With the lines at which removals are shown."""
        changes = (change for audit in self.audits() for change in net_changes(audit))
        parts = (part for change in changes for part in change.parts)
        return lines_of(p for p in parts if p.mark.origin in UNCLAIMED and not p.accepted)

    def unclaimed_in_debriefs(self, *, accepted_too=True):
        return {
            at
            for audit in self.audits()
            for file in audit.attribution.files.values()
            for at, line in enumerate(file.now.lines or (), 1)
            if line.mark and line.mark.own and line.mark.origin in UNCLAIMED
            if accepted_too or not audit.reviews.of(line.mark, line.id)
        }

    def unclaimed_in_blame(self):
        found = authors(PATH, {PATH}, self.records)[1]
        return {it.line for it in found if it.what == "line" and it.cause.origin in UNCLAIMED}

    def refused_parts(self):
        replay = WorktreeReplay({PATH})
        for record in self.records:
            replay.feed(record)
        shares = ShareFinder([replay], self, SECRET).shares(Delta(PATH, None, None))
        parts = parts_of([shares], fetched=False) if self.lines != self.base else ()
        return [part for part in parts if not (part.accepted or part.origin in PASSING)]

    def new_lines(self):
        return {at for at, line in enumerate(self.lines, 1) if line not in (*self.base, *FILLERS)}

    def at_base(self, path):
        return Content(self.base)

    def in_git(self, path, blob):
        return Content(self.lines)

    def recorded(self, path, entry):
        return Content(tuple(self.blobs[entry.id].splitlines(keepends=True)))


def lines_of(parts):
    return {n for part in parts for first, last in part.lines for n in range(first, last + 1)}


@pytest.mark.parametrize("writers", [["edit", "shell", "idle"], ["edit"] * 6 + ["shell"]], ids=str)
def test_all_three_name_the_same_unclaimed_lines(writers):
    for seed in range(HISTORIES):
        history = History(seed, writers).play(10)
        flagged, refused = history.flagged_in_debriefs(), history.refused_parts()
        blamed, new = history.unclaimed_in_blame(), history.new_lines()

        assert history.unclaimed_in_debriefs() & new == blamed & new, seed
        assert lines_of(refused) & new == history.unclaimed_in_debriefs(accepted_too=False) & new, (
            seed
        )
        assert flagged or not refused, seed


def test_merged_work_never_counts_against_a_later_branch():
    for seed in range(HISTORIES):
        history = History(seed, ["shell", "shell", "edit"]).play(6).merge()
        history.writers = ["edit"]
        history.play(6)

        assert history.flagged_in_debriefs() or not history.refused_parts(), seed


def test_accepting_the_file_satisfies_the_debrief_and_the_gate():
    for seed in range(HISTORIES):
        history = History(seed, ["edit", "shell", "idle"]).play(4).merge().play(6)
        history.accept()

        assert (history.flagged_in_debriefs(), history.refused_parts()) == (set(), []), seed
