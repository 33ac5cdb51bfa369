"""What the commands share: finding the project, reading paths, and printing."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.recorder.people import require_person
from nightledger.report.as_json import Json, dumps
from nightledger.report.document import Document, printable
from nightledger.report.layout import rows_of
from nightledger.store.store import Store
from nightledger.store.worktrees import project_at, project_with
from nightledger.system.project_root import find_root
from nightledger.worktree.project import Project


def here() -> Project:
    return Project.around(Path.cwd())


@contextmanager
def open_store(
    *, catch_up: bool = True, session: str | None = None, worktree: str | None = None
) -> Iterator[Store]:
    """That of this worktree, unless another is named, or the session ran only in another."""
    project = own = here()
    if worktree:
        project = project_at(own, worktree)
    elif session:
        project = project_with(own, session)
    # Only this worktree's recorder knows whether an agent's call is asking.
    is_foreign = project.root != own.root
    if is_foreign and not catch_up:
        require_person(own, "… --worktree")
    with contextlib.closing(Store(project)) as store:
        if catch_up:
            store.catch_up()
            store.is_asked_by_person &= not is_foreign
        yield store


def current_folder(project: Project) -> Path:
    """Where a typed path starts. For another worktree than the one we stand in, at its top."""
    return Path.cwd() if find_root(Path.cwd()) == project.root else project.root


def project_paths(project: Project, typed: Iterable[str]) -> list[str]:
    """Paths as typed in this folder. One from a report, relative to the project, works too."""
    paths = []
    for name in typed:
        start = current_folder(project)
        if not os.path.lexists(start / name) and (
            os.path.lexists(project.root / name) or not (start / name).parent.is_dir()
        ):
            start = project.root
        # In a linked worktree `.git` is a file, and reports still name git's own files by it.
        path = name if name.startswith(".git/") else project.relative(start / name)
        if path is None:
            raise NightledgerError(
                f"{name} is outside the project. Name a path within {project.root}."
            )
        paths.append(path)
    return paths


def show(document: Document) -> None:
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        # In a pipe, a line stays whole for grep.
        sys.stdout.writelines(f"{row}\n" for row in rows_of(document))
        return
    from rich.console import Console

    from nightledger.report.terminal import print_document

    print_document(document, Console(highlight=False))


def report(as_json: bool, data: Json, document: Callable[[], Document]) -> None:
    if as_json:
        print(dumps(data))
    else:
        show(document())


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)))


def warn(*lines: str) -> None:
    for line in lines:
        print(f"nightledger: {printable(line)}", file=sys.stderr)
