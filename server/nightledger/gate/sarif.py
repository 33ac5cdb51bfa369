"""Findings as SARIF 2.1.0."""

import hashlib
import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from nightledger import __version__
from nightledger.audit.findings import Code, Finding, Severity
from nightledger.names import SETTINGS_FILE
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.findings import advice, message

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
# Code scanning needs a place for every result, so one about no file is shown at the settings.
_NO_FILE = SETTINGS_FILE
_FINGERPRINT = "nightledgerFinding/v1"
# The parameters that tell one finding from another of its kind in a file.
_SUBJECTS = ("test", "rule", "name")


def to_sarif(findings: Sequence[Finding], words: Catalogue, prefix: str) -> Json:
    """`prefix` leads from the repository's top to the project."""
    rules = [_rule(code, words) for code in dict.fromkeys(finding.code for finding in findings)]
    results = [
        _result(finding, words, prefix) | {"partialFingerprints": {_FINGERPRINT: fingerprint}}
        for finding, fingerprint in zip(findings, _fingerprints(findings), strict=True)
    ]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "Nightledger", "version": __version__, "rules": rules}},
                "results": results,
            }
        ],
    }


def _rule(code: Code, words: Catalogue) -> Json:
    about = words.text(f"about.{code}", detail="")
    return {
        "id": code,
        "name": code.title().replace("-", ""),
        "shortDescription": {"text": about},
        "fullDescription": {"text": about},
        "help": {"text": f"{about} {words.text('gate.more', code=code)}"},
        "defaultConfiguration": {"level": _LEVELS[code.severity]},
    }


def _fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Each stays the same when lines move, the language changes or the receipt is written again."""
    seen = Counter[str]()
    for f in findings:
        subject = json.dumps([f.code, f.key, f.path, f.seq, *map(f.params.get, _SUBJECTS)])
        digest = hashlib.sha256(subject.encode()).hexdigest()[:32]
        seen[digest] += 1
        yield f"{digest}:{seen[digest]}"


def _result(finding: Finding, words: Catalogue, prefix: str) -> Json:
    path = posixpath.normpath(posixpath.join(prefix, finding.path or _NO_FILE))
    first, last = finding.lines[0] if finding.lines else (1, 1)
    text = f"{plain(message(finding, words))} {plain(advice(finding, words))}"
    # In a message, square brackets would make a link and braces a placeholder.
    text = re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": first, "endLine": last},
    }
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }
