"""Results as JSON. These fields are a public interface: add to them, and never change one."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from nightledger.audit.findings import Finding, verdict_of
from nightledger.ledger.chain import ChainReport
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import UNSAFE, plain
from nightledger.report.findings import advice, message

Json = dict[str, Any]


def dumps(value: Json, indent: int | None = 2) -> str:
    """What could steer a terminal is escaped, and so are the bytes of a name that is not UTF-8."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return UNSAFE.sub(lambda it: it[0] if it[0] == "\n" else f"\\u{ord(it[0]):04x}", text)


def time_json(time: datetime | None) -> str | None:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else None


def chain_json(chain: ChainReport) -> Json:
    return {"state": chain.state, "records": chain.records, "signed": chain.signed}


def finding_json(finding: Finding, words: Catalogue) -> Json:
    return {
        "code": finding.code,
        **({"kind": finding.kind} if finding.kind else {}),
        "severity": finding.severity,
        "path": finding.path,
        "lines": [list(lines) for lines in finding.lines],
        "seq": finding.seq,
        "session": finding.session,
        "message": plain(message(finding, words)),
        "advice": plain(advice(finding, words)),
        **({"branch": finding.branch} if finding.branch else {}),
        **({"worktree": finding.worktree} if finding.worktree else {}),
    }


def verdict_json(chain: ChainReport, findings: Sequence[Finding], words: Catalogue) -> Json:
    return {
        "verdict": verdict_of(findings),
        "chain": chain_json(chain),
        "findings": [finding_json(finding, words) for finding in findings],
    }
