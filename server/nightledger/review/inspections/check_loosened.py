"""A check that now asks less: a threshold went down, a rule went off, or a step went from CI.

    fail_under = 10

Whatever it reports from now on says less than the same words did before.
"""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.shortcuts.hints import may_loosen_checks
from nightledger.policy.redaction import preview
from nightledger.review.changed_files import changed_files, the_agents, where_now
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    if not (setups := tuple(filter(may_loosen_checks, files))):
        return
    from nightledger.checks.shortcuts.loosening import loosenings

    for found in loosenings(setups):
        file, line = found.file, found.line
        if found.is_gone and file.new:
            line = where_now(file.old or "", file.new, line)[0]
        params = {name: preview(value) for name, value in found.params.items()}
        lines = ((line, line),) if file.new else ()
        yield Finding(
            Code.SHORTCUT, f"shortcut.check-loosened.{found.how}", params, file.path, lines
        )
