"""A new dependency: someone else's code, which will run with the project's rights.

It is a warning if it comes from an address, or the project's lockfile lacks it. Then nothing shows
that a package of that name was ever found in a registry.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.changed_file import ChangedFile, if_readable
from nightledger.checks.configs.names import is_manifest
from nightledger.checks.secrets import safe_name
from nightledger.review.changed_files import ReadText, changed_files, present_text, the_agents
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.dependencies import Dependency


def inspect(session: SessionView) -> Iterator[Finding]:
    found = in_diff(changed_files(session), lambda path: present_text(session, path))
    return the_agents(session, found)


def in_diff(files: Sequence[ChangedFile], read: ReadText) -> Iterator[Finding]:
    if not (manifests := [file for file in files if is_manifest(file.path)]):
        return
    from nightledger.checks.dependencies import line_naming, lost_dependencies, new_dependencies

    moved = {it for file in manifests for it in if_readable(lost_dependencies, file)}
    for file in manifests:
        for dependency in if_readable(new_dependencies, file):
            if dependency not in moved:
                yield _finding(file.path, line_naming(file, dependency.name), dependency, read)


def _finding(path: str, line: int, dependency: "Dependency", read: ReadText) -> Finding:
    from nightledger.checks.dependencies import lockfile_without

    lockfile = None if dependency.is_exempt else lockfile_without(dependency.name, path, read)
    how = "remote" if dependency.is_remote else "unlocked" if lockfile else "added"
    params = {"name": safe_name(dependency.name), "lockfile": lockfile or ""}
    level = None if how == "added" else Severity.WARNING
    return Finding(
        Code.DEPENDENCY_ADDED, f"dependency.{how}", params, path, ((line, line),), level=level
    )
