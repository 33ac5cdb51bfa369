"""Read the paths and lines that a person typed."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from nightledger.audit.findings import LineRange
from nightledger.cli.common import current_folder, project_paths
from nightledger.errors import NightledgerError
from nightledger.store.store import Store


def paths_from_here(store: Store, typed: Iterable[str]) -> list[str]:
    """Paths relative to the current folder, whether or not their files exist.

    One from a report works too, if it begins with a folder that is not here and never changed here.
    """

    folder = current_folder(store.project)

    def is_from_here(name: str) -> bool:
        first, *rest = Path(name).parts or (".",)
        if first == ".git":
            return False
        if not rest or os.path.lexists(folder / first):
            return True
        store.refresh()
        return any(store.changing([store.project.relative(folder / first) or ""]))

    located = (str(folder / name) if is_from_here(name) else name for name in typed)
    return project_paths(store.project, located)


def line_range(typed: str) -> LineRange:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-:,]\s*([0-9]{1,9})\s*)?", typed)
    if not match or not 0 < int(match[1]) <= int(match[2] or match[1]):
        raise NightledgerError(
            f"--lines takes one line or a range from 1 up, as in 7 or 10-12, not {typed!r}."
        )
    return int(match[1]), int(match[2] or match[1])
