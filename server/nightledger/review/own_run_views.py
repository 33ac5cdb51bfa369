"""The results of the person's checks and of `prove`, as JSON and as documents."""

from collections.abc import Sequence

from nightledger.ledger.own_runs import OwnCheck, ProofResult, Proved, ProvedChange
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Paragraph, Span, Style, Table, span
from nightledger.report.findings import place
from nightledger.review.proof import by_file

_STYLES: dict[str, Style] = {ProofResult.NOTICED: "good", ProofResult.UNNOTICED: "warning"}


def checks_json(checks: Sequence[OwnCheck]) -> list[Json]:
    return [
        {"command": check.command, "outcome": _outcome(check), "exit_code": check.exit_code}
        for check in checks
    ]


def check_blocks(checks: Sequence[OwnCheck], words: Catalogue) -> Document:
    return [
        Item(words.line("run", command=it.command, outcome=words.word("ended", _outcome(it))))
        for it in checks
    ]


def proof_json(proof: Proved) -> Json:
    changes = [
        {"path": it.path, "lines": [*map(list, it.lines)], "result": it.result, "how": it.how}
        for it in proof.changes
    ]
    return {"session": proof.session, "command": proof.command, "changes": changes}


def proof_summary(proof: Proved | None, words: Catalogue) -> Document:
    if proof is None:
        return []
    results = [change.result for change in proof.changes]
    noticed, not_run = results.count(ProofResult.NOTICED), results.count(ProofResult.NOT_RUN)
    lines = [words.line("proof", command=proof.command, noticed=noticed, count=len(results))]
    lines += [words.line("proof.not-reached", count=not_run)] if not_run else []
    return [*map(Paragraph, lines)]


def proof_document(proof: Proved, words: Catalogue) -> Document:
    if not proof.changes:
        return [Paragraph(words.line("proof.nothing"))]
    ordered = sorted(by_file(proof.changes), key=lambda it: it.result != ProofResult.UNNOTICED)
    return [*proof_summary(proof, words), Table([_row(change, words) for change in ordered])]


def _row(change: ProvedChange, words: Catalogue) -> list[list[Span]]:
    return [
        span(words.word("proof.result", change.result), _STYLES.get(change.result, "dim")),
        span(place(change.path, change.lines)),
        span(words.word("proof.how", change.how) if change.how else "", "dim"),
    ]


def _outcome(check: OwnCheck) -> str:
    if check.exit_code is None:
        return "timed-out"
    return "failed" if check.exit_code else "passed"
