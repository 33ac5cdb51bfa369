"""Run a command on recorded files, in a scratch copy that leaves the worktree alone."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.records import Tree
from nightledger.store.store import Store
from nightledger.system.child import Finished, cleaning_up_on_signals, run_child
from nightledger.worktree.scratch import Scratch

# Given what is going on and how many steps it has, if known: a function that advances it.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]


def require_sound(store: Store) -> None:
    if store.chain.damage:
        raise RefusedError(
            "The ledger fails its check, so the files that it names are not run. "
            "See `nightledger verify`."
        )


@contextmanager
def scratch_copy(store: Store, present: Tree, progress: Progress) -> Iterator[Scratch]:
    with cleaning_up_on_signals(), tempfile.TemporaryDirectory(prefix="nightledger-") as place:
        folder = Path(place).resolve()
        if folder.is_relative_to(store.project.root):
            raise NightledgerError(
                "The folder for temporary files is inside the project. Set TMPDIR to another one."
            )
        scratch = Scratch(store.project.root, folder, store.contents)
        with progress("Copying ignored files", None) as advanced:
            scratch.lend(present, advanced)
        yield scratch


def run_in(
    scratch: Scratch,
    argv: Sequence[str],
    folder: str,
    limit: float,
    *,
    must_start: bool,
    env: Mapping[str, str] = os.environ,
) -> Finished:
    """A program that is missing at an earlier point may be one that the session wrote."""
    words = [scratch.redirect.text(word) for word in argv]
    place = scratch.root / folder
    if len(words) == 1 and len(words[0].split()) > 1 and not shutil.which(place / words[0]):
        words = ["sh", "-c", words[0]]
    try:
        return run_child(words, place, scratch.redirect.environment(env), limit)
    except OSError as error:
        said = f"{argv[0]} cannot be started in {folder or 'the project'}: {error.strerror}"
        if must_start and "/" not in argv[0] and place.is_dir():
            raise NightledgerError(f"{said}. Check its name, and your PATH.") from None
        return Finished(127, said)
