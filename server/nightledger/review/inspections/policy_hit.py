"""A prompt or a call that ran into one of the project's rules."""

from collections.abc import Iterator

from nightledger.audit.findings import Finding
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return session.unreviewed(session.audit.hits)
