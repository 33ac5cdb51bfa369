"""Read single keys from a terminal."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator

# An arrow or function key ends in a letter, which must not count as that letter.
_KEY = re.compile(r"\x1b[\[O][0-9;]*.?|.", re.DOTALL)

if sys.platform == "win32":
    import msvcrt

    @contextlib.contextmanager
    def single_keys() -> Iterator[Iterator[str]]:
        yield (
            key + msvcrt.getwch() if key in "\x00\xe0" else key for key in iter(msvcrt.getwch, "")
        )

else:

    @contextlib.contextmanager
    def single_keys() -> Iterator[Iterator[str]]:
        """The terminal stays in one mode throughout, as a switch would drop keys typed ahead."""
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)
        tty.setcbreak(terminal, termios.TCSANOW)
        typed = iter(lambda: os.read(terminal, 64).decode(errors="replace"), "")
        try:
            yield (key for text in typed for key in _KEY.findall(text))
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)
