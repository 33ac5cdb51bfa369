"""The `path_glob` detector."""

import functools
import re
from collections.abc import Sequence

from nightledger.policy.globs import composed, matches
from nightledger.policy.subject import Location
from nightledger.system.shell_paths import for_shell

# A name that only a wildcard matches: `a/**` covers all in `a`, so naming `a` is a hit too.
_ANY_CHILD = "/\x01"


def any_matches(globs: tuple[str, ...], locations: Sequence[Location], home: str) -> bool:
    """Besides gitignore's meaning, `~/a` is in the home and `/a` is also an absolute path."""
    for absolute, inside, is_folder, ignores_case in locations:
        if ignores_case:
            absolute, inside = absolute.lower(), inside and inside.lower()
        clues, written, rooted, anywhere = _prepared(globs, home, ignores_case)
        if not clues.search(composed(absolute)):
            continue
        for end in ("", _ANY_CHILD) if is_folder else ("",):
            if matches(anywhere if inside is None else rooted, absolute[1:] + end):
                return True
            if inside and matches(written, inside + end):
                return True
    return False


@functools.lru_cache(maxsize=256)
def _prepared(
    globs: tuple[str, ...], home: str, ignores_case: bool
) -> tuple[re.Pattern[str], list[str], list[str], list[str]]:
    """A quick test that most paths fail, and the globs for inside, absolute and outside paths."""
    given = (for_shell(home), *globs)
    home, *written = (composed(it.lower() if ignores_case else it) for it in given)
    clues, rooted, anywhere = [], [], []
    for glob in written:
        sign, body = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        if not sign:
            literals = re.split(r"\[.*\]|\\.|[*?/~\s]|^\./|^\.$", body)
            clues.append(re.escape(max(literals, key=len)))
        if body.startswith("~/"):
            body = re.sub(r"[*?\[\]\\]", r"\\\g<0>", home.rstrip("/")) + body[1:]
        if body.startswith("/"):
            rooted.append(sign + body)
        if body.startswith(("/", "**/")) or "/" not in body.rstrip("/"):
            anywhere.append(sign + body)
    return re.compile("|".join(clues)), written, rooted, anywhere
