"""Pin files, and check them against the manifest."""

import os
from collections.abc import Sequence

from nightledger.claims.checking import Stored, store_findings
from nightledger.claims.own_files import updating
from nightledger.errors import NightledgerError
from nightledger.evidence import files
from nightledger.evidence.manifest import (
    MAX_FILES,
    Compliance,
    Pinned,
    manifest_text,
    read_manifest,
)
from nightledger.evidence.predicates import receipt_for
from nightledger.facts.paths import is_named
from nightledger.names import BASELINE_FILE
from nightledger.store.store import Store
from nightledger.worktree.project import Project


def pin(project: Project, paths: Sequence[str], *, optional: bool) -> dict[str, Pinned]:
    """An agent may add a pin. Only a person may change one, which approves a difference."""
    names = [name for path in paths for name in _files_at(project, path)]
    if len({*_existing(project), *names}) > MAX_FILES:
        raise NightledgerError(f"A baseline takes up to {MAX_FILES} files. Name fewer.")
    # Hooks wait while the manifest is updated, so the hashing comes first.
    new = {it: Pinned(sha256=files.sha256_of(project.root, it), optional=optional) for it in names}
    with updating(project, BASELINE_FILE) as write:
        pins = _existing(project)
        if pins | new != pins:
            changes_a_pin = new | pins != pins | new
            write(manifest_text(pins | new).encode(), "baseline pin" if changes_a_pin else None)
    return new


def unpin(project: Project, paths: Sequence[str]) -> list[str]:
    with updating(project, BASELINE_FILE) as write:
        pins = _existing(project)
        for path in paths:
            if not any(is_named(name, [path]) for name in pins):
                raise NightledgerError(f"{path} is not pinned. {BASELINE_FILE} lists what is.")
        kept = {name: pinned for name, pinned in pins.items() if not is_named(name, paths)}
        write(manifest_text(kept).encode(), "baseline unpin")
    return [name for name in pins if name not in kept]


def store_breaches(store: Store, compliance: Compliance) -> Stored:
    seen = [
        (it.predicate, it.found, receipt_for(it.predicate, it.found, str))
        for it in compliance.differences
        if it.is_breach
    ]
    return store_findings(store, "baseline check", seen) if seen else Stored()


def _existing(project: Project) -> dict[str, Pinned]:
    try:
        return read_manifest(project.root)
    except files.AbsentError:
        return {}


def _files_at(project: Project, path: str) -> list[str]:
    """A folder stands for the files in it that git does not ignore."""
    names = [path]
    if (project.root / path).is_dir() and not (project.root / path).is_symlink():
        options = ("-z", "--cached", "--others", "--exclude-standard")
        listed = project.git().run("ls-files", *options, "--", f":(literal){path or '.'}")
        names = [
            name for name in os.fsdecode(listed).split("\0") if (project.root / name).is_file()
        ]
    if not (names := [name for name in names if name != BASELINE_FILE]):
        raise NightledgerError(f"There is nothing to pin at {path or '.'}. Name other files.")
    for name in names:
        try:
            files.checked_path(name)
        except ValueError as error:
            raise NightledgerError(f"{name} cannot be pinned: it {error}.") from None
    return names
