"""Store a damaged content again, from the worktree or the user's git."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping

from nightledger.ledger.records import Tree
from nightledger.system.files import read_regular
from nightledger.worktree.contents import Contents, blob_id
from nightledger.worktree.git import GitPipe
from nightledger.worktree.project import Project

_MAX_BYTES = 2**30


def repair(project: Project, contents: Contents, damaged: Mapping[str, Iterable[str]]) -> set[str]:
    """`damaged` has the paths that each blob has had. Gives the blobs that are whole again."""
    repaired = set()
    with contextlib.closing(GitPipe(project.git(), "cat-file", "--batch")) as git:
        for blob, paths in damaged.items():
            copies = _copies(project, git, blob, paths)
            if (data := next((it for it in copies if blob_id(it) == blob), None)) is not None:
                contents.put(data, blob)
                repaired.add(blob)
    contents.sync()
    return repaired


def after_crash(project: Project, contents: Contents, tree: Tree, paths: Iterable[str]) -> None:
    """The latest contents may never have reached the disk, and their files may soon change."""
    latest = {tree[path].id: [path] for path in paths if path in tree and tree[path].stored}
    if damaged := contents.damaged(latest):
        repair(project, contents, {blob: latest[blob] for blob in damaged})


def _copies(project: Project, git: GitPipe, blob: str, paths: Iterable[str]) -> Iterator[bytes]:
    for location in (project.root / path for path in paths):
        with contextlib.suppress(OSError):
            is_link = location.is_symlink()
            data = os.readlink(bytes(location)) if is_link else read_regular(location, _MAX_BYTES)
            yield data or b""
    if project.repository:
        with contextlib.suppress(OSError):
            yield git.read_blob(blob) or b""
