"""A finding in words."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from nightledger.audit.findings import Finding, LineRange, Severity, Verdict, verdict_of
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.report.advice import advice_on
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import (
    Document,
    Item,
    Line,
    Paragraph,
    Span,
    Style,
    plain,
    span,
)

MAX_SHOWN_PER_CODE = 20
_MAX_RANGES = 6
SEVERITY_STYLES: dict[Severity, Style] = {
    Severity.ERROR: "error",
    Severity.WARNING: "warning",
    Severity.INFO: "dim",
}


def message(finding: Finding, words: Catalogue) -> Line:
    params: dict[str, object] = dict(finding.params)
    if "what" in params:
        params["what"] = words.line(f"what.{params['what']}", source=params.get("source"))
    if "by" in params:
        calls: list[Line] = [span(call, "code") for call in str(params["calls"]).split("\n")]
        params["by"] = words.line(f"by.{params['by']}", calls=words.joined(calls))
    return words.line(finding.key, **params)


def advice(finding: Finding, words: Catalogue) -> Line:
    return advice_on([finding], words)


def place(path: str | None, lines: Sequence[LineRange]) -> str:
    shown = [
        str(first) if first == last else f"{first}-{last}" for first, last in lines[:_MAX_RANGES]
    ]
    more = ["…"] if len(lines) > _MAX_RANGES else []
    return f"{path}:{','.join(shown + more)}" if shown else path or ""


def headline(finding: Finding, words: Catalogue) -> str:
    """The whole finding on one line."""
    where = place(finding.path, finding.lines)
    return plain([Span(f"{where}: " if where else ""), *message(finding, words)])


def finding_blocks(findings: Iterable[Finding], words: Catalogue) -> Document:
    blocks: Document = []
    for _, run in groupby(findings, key=lambda finding: (finding.code, finding.severity)):
        alike = list(run)
        blocks += [_item(finding, words) for finding in alike[:MAX_SHOWN_PER_CODE]]
        if len(alike) > MAX_SHOWN_PER_CODE:
            blocks.append(Paragraph(words.line("more.json", count=len(alike) - MAX_SHOWN_PER_CODE)))
    return blocks


def _item(finding: Finding, words: Catalogue) -> Item:
    title = [Span(finding.code, SEVERITY_STYLES[finding.severity])]
    if finding.path:
        title += [Span("  "), Span(place(finding.path, finding.lines), "strong")]
    if finding.seq is not None:
        title += [Span("  "), Span(f"#{finding.seq}", "dim")]
    return Item(title, [message(finding, words), [Span("→ ", "dim"), *advice(finding, words)]])


_VERDICT_STYLES: dict[Verdict, Style] = {
    Verdict.CLEAN: "good",
    Verdict.ATTENTION: "warning",
    Verdict.UNTRUSTED: "error",
}


def verdict_line(findings: Sequence[Finding], words: Catalogue) -> Line:
    verdict = verdict_of(findings)
    count = sum(finding.severity is not Severity.INFO for finding in findings)
    title = Span(words.word("verdict", verdict), _VERDICT_STYLES[verdict])
    return words.line(f"verdict.{verdict}.line", verdict=[title], count=count)


def chain_line(chain: ChainReport, words: Catalogue) -> Line:
    state = Span(
        words.word("state", chain.state), "good" if chain.state is ChainState.INTACT else "error"
    )
    return words.line(
        "chain.signed" if chain.signed else "chain.counted", state=[state], count=chain.records
    )
