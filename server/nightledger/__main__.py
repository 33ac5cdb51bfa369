"""The `nightledger` command."""

import gc
import os
import sys


def main() -> None:
    # A hook must not pay for the command line's imports, nor ever exit with its usage errors.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from nightledger.recorder import client

        client.main(sys.argv[2] if len(sys.argv) > 2 else "")
    # Imports and ledgers make many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(1_000_000)
    from nightledger.cli.app import run

    try:
        run(sys.argv[1:])
    finally:
        _flush_quietly()
        # Spares the collections at exit, of objects that go with the process anyway.
        gc.freeze()


def _flush_quietly() -> None:
    """Python complains at exit of what it could not write to a pipe that `head` has closed."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    main()
