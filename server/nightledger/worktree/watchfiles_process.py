"""Runs `watchfiles` for `CookieWatcher`, as the program `-m … ROOT SCRATCH`.

The library's own results have two faults: they must be polled for, and they leave out the
system's notice that events were lost. Its debugging output has neither, so that is what is read
here. It goes to standard error, which is why this is a process of its own.

The output is lines of JSON: `WAKE` at the first change after an answer, and for each cookie file
an answer with its name and the paths that changed before it, or null if any may be missing.
"""

import json
import os
import re
import select
import sys
from collections.abc import Iterator

WAKE = "wake"
COOKIE_PREFIX = "cookie-"

_EVENT = re.compile(r'raw-event=Event \{ kind: (\w+).*?, paths: \[(".*")\], attr:.*flag: None,')
_PATH = re.compile(r'"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(r"\\(?:u\{(\w+)\}|(.))")
_HARMLESS = ("raw-event=Access(", "watcher: ")


def paths_in(line: str) -> list[str] | None:
    """None for any line that is not known to be complete, such as the notice of an overflow."""
    if line.startswith(_HARMLESS):
        return []
    if not (event := _EVENT.match(line)):
        return None
    return [_ESCAPE.sub(_unescaped, path) for path in _PATH.findall(event[2])]


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[2], escape[2])


def _lines(descriptor: int) -> Iterator[str]:
    """Until standard input closes, which it does however the parent ends."""
    rest = b""
    while sys.stdin not in select.select([descriptor, sys.stdin], [], [])[0]:
        *lines, rest = (rest + os.read(descriptor, 1 << 16)).split(b"\n")
        yield from map(os.fsdecode, lines)


def main(root: str, scratch: str) -> None:
    import watchfiles

    debugging, standard_error = os.pipe()
    os.dup2(standard_error, 2)
    folders = [root] if scratch.startswith(f"{root}/") else [root, scratch]
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        debug=True,
        debounce=0,
        step=0,
        rust_timeout=1,
        yield_on_timeout=True,
        force_polling=False,
        ignore_permission_denied=True,
    )
    next(batches)
    touched: set[str] = set()
    in_doubt, has_woken, answered = True, False, ""
    for line in _lines(debugging):
        paths = paths_in(line)
        in_doubt |= paths is None
        for path in paths or ():
            if path.startswith(f"{scratch}/{COOKIE_PREFIX}"):
                if (cookie := os.path.basename(path)) > answered:
                    # The library says nothing more of a new file until its results are taken.
                    next(batches)
                    print(json.dumps([cookie, None if in_doubt else list(touched)]), flush=True)
                    touched, in_doubt, has_woken, answered = set(), False, False, cookie
            elif path.startswith(f"{root}/") and not path.startswith(f"{root}/.git/"):
                touched.add(path[len(root) + 1 :])
        if (touched or paths is None) and not has_woken:
            print(json.dumps(WAKE), flush=True)
            has_woken = True


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)
