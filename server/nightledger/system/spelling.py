"""Names on a disk that ignores case or Unicode form, as those of macOS and Windows do.

Such a disk answers to many spellings of a name, and lists only one. That one is the file's name.
"""

import contextlib
import os
import unicodedata
from pathlib import Path

from nightledger.system.files import is_there


def folded(name: str) -> str:
    """What all spellings of a name have in common."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def ignores_case(folder: Path | str) -> bool:
    """Told from a name that is there, so False for a folder that has none with a letter."""
    with contextlib.suppress(OSError), os.scandir(folder) as items:
        for item in items:
            if item.name.isascii() and (other := item.name.swapcase()) != item.name:
                return os.path.samestat(os.lstat(item), os.lstat(os.path.join(folder, other)))
    return False


def as_on_disk(path: str) -> str:
    """An absolute path, with each part of it that exists spelled as its folder lists it."""
    drive, rest = os.path.splitdrive(path)
    # Editors write the drive in lower case.
    top = (drive.upper() if len(drive) == 2 else drive) + os.sep
    return top + Speller(top).of(rest.replace(os.sep, "/").lstrip("/")).replace("/", os.sep)


class Speller:
    """For paths below one folder, written with `/`. It lists a folder once, so keep it briefly."""

    def __init__(self, top: Path | str) -> None:
        self._top = os.path.join(top, "")
        self._listings: dict[str, tuple[set[str], dict[str, str]]] = {}

    def of(self, path: str) -> str:
        spelled = ""
        for name in path.split("/"):
            spelled += f"{self._name_in(self._top + spelled, name)}/"
        return spelled[:-1]

    def _name_in(self, folder: str, name: str) -> str:
        # Where case matters, this one look spares the listing.
        other = name.swapcase() if name.isascii() else name
        if other == name and name.isascii():
            return name
        try:
            if not (is_there(folder + other) and is_there(folder + name)):
                return name
            if folder not in self._listings:
                self._listings[folder] = (set(os.listdir(folder)), {})
        except (OSError, ValueError):
            return name
        names, by_folded = self._listings[folder]
        if name in names:
            return name
        if not by_folded:
            by_folded.update((folded(listed), listed) for listed in names)
        return by_folded.get(folded(name), name)
