"""A file that changed so often that versions of it were given up, to hold the store's limit."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    for path, seq in session.audit.thinned.items():
        yield Finding(
            Code.NOT_COVERED, "thinned", {"path": path}, path, seq=seq, session=session.id
        )
