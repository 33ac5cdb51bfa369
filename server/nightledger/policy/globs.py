"""Path globs, which follow gitignore's rules."""

import contextlib
import functools
import re
import unicodedata
from collections.abc import Callable, Sequence

MAX_GLOB_CHARS = 500
MAX_WILDCARDS = 8
# Python's own engine is quicker to load, but each wildcard multiplies its time on a long name.
_FEW_WILDCARDS = 3


def glob_problem(glob: str) -> str | None:
    """Why a glob cannot do what its writer meant, if so."""
    plain = re.sub(r"\\[^\w/]", "", glob.removeprefix("!"))
    checks = (
        (len(glob) > MAX_GLOB_CHARS, f"is longer than {MAX_GLOB_CHARS} characters"),
        (not glob.removeprefix("!").strip(), "is empty"),
        ("\\" in plain or glob.endswith("\\*" * 2), "has a backslash: separate folders with /"),
        (glob.startswith("#"), "would be a comment: write \\# for a name that starts with #"),
        (".." in plain.split("/"), "has `..`: paths are relative to the project and stay in it"),
        (re.search(r"\[[^\]]*$", plain), "has a [ that is never closed"),
        (re.search(r"\{.*,.*\}", plain), "has braces, which gitignore rules lack: list each path"),
        (_wildcards(plain) > MAX_WILDCARDS, f"has over {MAX_WILDCARDS} wildcards"),
    )
    if problem := next((text for failed, text in checks if failed), None):
        return problem
    return None if _compiled((glob,)) else "is not a valid gitignore pattern"


def matches(globs: Sequence[str], path: str) -> bool:
    """Globs that are not valid match nothing. A receipt or a damaged ledger may have such."""
    matcher = _compiled(tuple(globs))
    return matcher is not None and matcher(composed(path))


def composed(text: str) -> str:
    """An accent may be typed with its letter or after it, and the name looks the same."""
    return unicodedata.normalize("NFC", text)


def in_scope(scope: Sequence[str], path: str) -> bool:
    """No scope allows every path."""
    return not scope or matches(scope, path)


def _wildcards(glob: str) -> int:
    return len(re.findall(r"\*+", glob))


@functools.lru_cache(maxsize=256)
def _compiled(globs: tuple[str, ...]) -> Callable[[str], bool] | None:
    from pathspec import GitIgnoreSpec

    # People write ./src for /src, and . for everything; gitignore would match nothing with them.
    lines = [re.sub(r"^(!?)\./", r"\1/", "**" if glob in (".", "./") else glob) for glob in globs]
    lines = list(map(composed, lines))
    if all(_wildcards(line) <= _FEW_WILDCARDS for line in lines):
        with contextlib.suppress(ValueError, re.error):
            return GitIgnoreSpec.from_lines(lines, backend="simple").match_file
        return None
    import re2

    with contextlib.suppress(ValueError, re.error, re2.error):
        spec = GitIgnoreSpec.from_lines(lines, backend="re2")
        return lambda path: spec.match_file(path.encode(errors="replace").decode())
    return None
