"""Settings of the process that make a short command quick, or keep a long one small."""

import gc
import os


def skip_plugin_search() -> None:
    """Pydantic looks through every installed package for its plugins.

    The setting is inherited, so it is not for a command that runs the user's programs.
    """
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


def collect_often() -> None:
    """For a command that runs for hours. The others hardly collect garbage at all."""
    gc.freeze()
    gc.set_threshold(5_000, 3, 3)
