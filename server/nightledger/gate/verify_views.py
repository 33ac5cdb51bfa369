"""The result of `verify`, as JSON and as a document."""

from nightledger.gate.verifying import Verification
from nightledger.report.as_json import Json, verdict_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Paragraph, plain
from nightledger.report.findings import chain_line, finding_blocks


def verify_json(found: Verification, words: Catalogue) -> Json:
    return verdict_json(found.chain, found.findings, words) | {"notes": [*map(plain, found.notes)]}


def verify_document(found: Verification, words: Catalogue) -> Document:
    chain = list(chain_line(found.chain, words))
    lines = [words.line("verify", chain=chain), *(() if found.findings else found.notes)]
    return [*map(Paragraph, lines), *finding_blocks(found.findings, words)]
