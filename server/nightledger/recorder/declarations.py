"""`declare` from within an agent's sandbox, which reaches neither the store nor the recorder.

All that it can write is the worktree. So it leaves a note there, under a name that is never a
change, and the recorder takes the note when the call ends.
"""

import contextlib
import json
import os
from collections.abc import Sequence

from nightledger.ledger.records import Review
from nightledger.policy.redaction import preview
from nightledger.recorder import remote
from nightledger.system.files import TEMPORARY_PREFIX, is_there, open_descriptor, read_regular
from nightledger.worktree.project import Project

_NOTE = f"{TEMPORARY_PREFIX}declared"
_MAX_BYTES = 2**20
_MAX_DECLARATIONS = 100


def is_shut_out(project: Project) -> bool:
    try:
        os.close(open_descriptor(project.lock, os.O_RDWR))
    except FileNotFoundError:
        return False
    except OSError:
        return remote.ping(project) is None
    return False


def leave_declaration(
    project: Project, paths: Sequence[str], why: str, baselines: dict[str, str]
) -> None:
    review = Review(accepted=False, paths=tuple(paths), why=preview(why), baselines=baselines)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    with open(open_descriptor(project.root / _NOTE, flags), "wb") as note:
        note.write(json.dumps(review.model_dump()).encode() + b"\n")


def take_declarations(project: Project) -> list[Review]:
    """An agent can write the note itself, so nothing is taken from it that `declare` cannot do."""
    path, lines, reviews = f"{project.root}/{_NOTE}", [], []
    if is_there(path):
        with contextlib.suppress(OSError):
            data = read_regular(path, _MAX_BYTES) or b""
            os.unlink(path)
            lines = data.splitlines()[:_MAX_DECLARATIONS]
    for line in lines:
        with contextlib.suppress(ValueError, RecursionError):
            left = Review.model_validate(json.loads(line))
            if left.paths and (why := preview(left.why or "")).strip():
                reviews.append(
                    Review(accepted=False, paths=left.paths, why=why, baselines=left.baselines)
                )
    return reviews
