"""The recorder as a program, with the one feature that it asks: the nudge.

`serve ROOT` runs a resident recorder. `once ROOT` records the one request on standard input.
"""

import contextlib
import gc
import sys
from pathlib import Path

if __name__ == "__main__":
    # A hook waits for these imports, and collections would take a tenth of their time.
    gc.set_threshold(1_000_000)

from nightledger.recorder.hook_recorder import HookRecorder
from nightledger.recorder.new_record import NewFacts
from nightledger.recorder.resident import serve
from nightledger.recorder.wire import Request
from nightledger.worktree.project import Project


def nudge(project: Project, session: str, closing: NewFacts) -> str | None:
    # A session's first hook waits for this process to start, and few projects ask for a nudge.
    from nightledger.review import nudge

    return nudge.nudge(project, session, closing)


def main(mode: str, root: Path) -> None:
    if mode == "serve":
        serve(root, nudge)
        return
    with contextlib.closing(HookRecorder(root, nudge=nudge)) as recorder:
        sys.stdout.buffer.write(recorder.hook(Request.decode(sys.stdin.buffer.read())))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
