"""A changed file that had to be parsed and could not be, so that silence about it means nothing."""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile, UnparsedError, once_per_file
from nightledger.checks.configs.names import is_manifest
from nightledger.checks.places import grammar_of
from nightledger.checks.shortcuts import hints
from nightledger.review.changed_files import changed_files, the_agents
from nightledger.review.view import SessionView

_OF_CODE = (hints.may_silence, hints.may_swallow, hints.may_be_stub, hints.may_weaken_tests)


def inspect(session: SessionView) -> Iterator[Finding]:
    return the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        if file.new and not _is_readable(file):
            yield Finding(Code.NOT_COVERED, "unreadable", path=file.path)


@once_per_file
def _is_readable(file: ChangedFile) -> bool:
    try:
        if hints.may_loosen_checks(file):
            from nightledger.checks.shortcuts.loosening import setup_in

            setup_in(file.path, file.new), setup_in(file.path, file.old)
        if is_manifest(file.path):
            from nightledger.checks.dependencies import new_dependencies

            new_dependencies(file)
        if grammar_of(file.path) and any(hint(file) for hint in _OF_CODE):
            from nightledger.checks.trees import new_tree

            new_tree(file)
    except UnparsedError:
        return False
    return True
