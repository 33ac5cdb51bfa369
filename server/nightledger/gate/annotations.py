"""Findings as the workflow commands that GitHub Actions shows on a pull request."""

import posixpath

from nightledger.audit.findings import Finding, Severity
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain, printable
from nightledger.report.findings import advice, headline

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def annotation(finding: Finding, words: Catalogue, prefix: str) -> str:
    """`prefix` leads from the repository's top to the project."""
    properties = {"title": f"Nightledger: {finding.code}"}
    if finding.path:
        properties["file"] = printable(posixpath.normpath(posixpath.join(prefix, finding.path)))
    if finding.lines:
        properties["line"], properties["endLine"] = map(str, finding.lines[0])
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    text = f"{headline(finding, words)}\n{plain(advice(finding, words))}"
    return f"::{_COMMANDS[finding.severity]} {listed}::{_data(text)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
