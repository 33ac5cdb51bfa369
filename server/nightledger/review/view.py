"""What an inspection may know of a session."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import Finding
from nightledger.audit.session import SessionAudit
from nightledger.checks.judging import Judgement
from nightledger.evidence.manifest import Compliance
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.records import Gap, Tree


@dataclass(frozen=True, eq=False)
class SessionView:
    """`audit` has its calls and settings, and `judgement` its checks and statements.

    `waiting` stands for its events in the spool. `read` gives the content with a blob id, if that
    is still stored, and `baseline` how the pinned files stand, if there is a manifest.
    `tree` gives all the project's files, as the record last saw them.
    """

    audit: SessionAudit
    changes: Sequence[FileChange]
    judgement: Judgement
    chain: ChainReport
    waiting: Gap | None
    read: Callable[[str], bytes | None]
    baseline: Callable[[], Compliance | None]
    tree: Callable[[], Tree]

    @property
    def id(self) -> str:
        return self.audit.session

    def unreviewed(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """For findings about a record: without those that a person has accepted since."""
        audit = self.audit
        return (
            finding
            for finding in findings
            if (finding.seq or 0) > audit.reviewed_to
            and finding.seq not in audit.accepted_seqs
            and (finding.seq, finding.code) not in audit.accepted_codes
            and (finding.seq, finding.selector) not in audit.accepted_codes
        )
