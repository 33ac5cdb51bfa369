"""Put the gate's decision where it was asked for."""

import os
import secrets
from pathlib import Path

from nightledger.cli.common import report, show
from nightledger.gate.annotations import annotation
from nightledger.gate.attest import Attested
from nightledger.gate.sarif import to_sarif
from nightledger.gate.views import decision_document, decision_json
from nightledger.recorder.own_output import save_output
from nightledger.report.as_json import dumps
from nightledger.report.catalogue import Catalogue
from nightledger.report.markdown import to_markdown

_MAX_ANNOTATIONS = 50


def present(
    attested: Attested, words: Catalogue, *, as_json: bool, sarif: Path | None, github: bool
) -> None:
    decision = attested.decision
    document = decision_document(decision, words)
    if sarif:
        text = dumps(to_sarif(decision.findings, words, attested.prefix)) + "\n"
        save_output(attested.root, sarif, text)
    if github and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(to_markdown(document, words.text("gate.title")))
    if as_json or not github:
        report(as_json, decision_json(decision, words), lambda: document)
        return
    # The runner obeys `##[…]` anywhere in a line, and a branch chooses its files' names.
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    show(document)
    print(f"::{token}::")
    for finding in decision.findings[:_MAX_ANNOTATIONS]:
        print(annotation(finding, words, attested.prefix))
