"""Settings of the process that make a short command quick, or keep a long one small."""

import gc
import os
from collections.abc import Sequence

_RUN_NO_PROGRAM = {"status", "debrief", "verify", "accept", "rollback", "log", "sessions", "diff"}


def skip_plugin_search(arguments: Sequence[str]) -> None:
    """Pydantic looks through every installed package for its plugins.

    The setting is inherited, so it is not for a command that runs the user's programs.
    """
    if _RUN_NO_PROGRAM.intersection(arguments[:1]) and "--verify" not in arguments:
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


def collect_often() -> None:
    """For a command that runs for hours. The others hardly collect garbage at all."""
    gc.freeze()
    gc.set_threshold(5_000, 3, 3)
