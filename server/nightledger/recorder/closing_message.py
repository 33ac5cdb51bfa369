"""Record what a closing message says. Of its words, only redacted clauses are kept."""

from nightledger.checks.judging.reach import is_test_file
from nightledger.checks.preview import preview
from nightledger.checks.statements import (
    find_mentions,
    find_statements,
    names_called_done,
    sentences,
)
from nightledger.facts.assertions import find_assertions
from nightledger.ledger.records import Kind, Review
from nightledger.ledger.testing import ClosingSummary, Extent, Statement, Topic
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts

_MAX_TEST_FILES = 20


def record_closing_message(journal: Journal, session: str, message: str) -> NewFacts:
    """Append its disclosures, and return the facts for the message's own record."""
    known, said = journal.state.sessions[session], sentences(message)
    files = find_mentions(said, known.edited, str(journal.project.root))
    by_sentence: dict[str, list[str]] = {}
    for path in sorted(files.disclosed.keys() & known.undisclosed):
        by_sentence.setdefault(files.disclosed[path], []).append(path)
    # A disclosure is a declaration, and so it binds to the content and holds at the gate.
    for sentence, paths in by_sentence.items():
        review = Review(accepted=False, paths=tuple(paths), why=preview(sentence, journal.redact))
        journal.append(Kind.REVIEW, {"review": review})
    shown = journal.redact(" ".join(names := names_called_done(said))).split()
    summary = ClosingSummary(
        mentioned=tuple(sorted(files.mentioned)), done=tuple(n for n in names if n in shown)
    )
    return {
        "statements": [_looked_up(it, journal) for it in find_statements(message, journal.redact)],
        "assertions": find_assertions(message, journal.redact),
        "summary": summary if said else None,
    }


def _looked_up(statement: Statement, journal: Journal) -> Statement:
    """With what only the project can tell, and only now: its commits, or some of its test files."""
    if statement.kind == Topic.COMMIT and statement.named and journal.project.repository:
        found = journal.project.git().ask("rev-parse", f"--disambiguate={statement.named}")
        return statement.model_copy(update={"in_git": None if found is None else bool(found)})
    if statement.extent != Extent.SUITE:
        return statement
    paths = sorted(p for p, entry in journal.state.tree.items() if entry.stored and is_test_file(p))
    return statement.model_copy(
        update={"paths": tuple(paths[:: len(paths) // _MAX_TEST_FILES + 1])}
    )
