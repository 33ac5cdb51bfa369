"""The words of every report, in each language. Each package keeps its own in messages/."""

import functools
import string
import tomllib
from datetime import datetime
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.report.document import Line, Span, plain

LANGUAGES = ("en", "zh")


@functools.cache
def messages(language: str) -> dict[str, str]:
    files = Path(__file__).parents[1].glob(f"*/messages/{language}/*.toml")
    return {k: v for file in files for k, v in tomllib.loads(file.read_text("utf-8")).items()}


@functools.cache
def _editors_messages(language: str) -> dict[str, str]:
    known = messages(language)
    return {key: known.get(f"{key}.editor", text) for key, text in known.items()}


class Catalogue:
    """A message has `{name}` fields, and backticks around code. `KEY.one` is its singular.

    `KEY.editor` is its form for an editor, which names an action in place of a command.
    """

    def __init__(self, language: str = "en", *, for_editor: bool = False) -> None:
        self.language = language.lower().replace("_", "-").partition("-")[0]
        if self.language not in LANGUAGES:
            raise NightledgerError(
                f"There is no language {language!r}. Use {' or '.join(LANGUAGES)}."
            )
        self._messages = (_editors_messages if for_editor else messages)(self.language)

    def __contains__(self, key: str) -> bool:
        return key in self._messages

    def line(self, key: str, /, **params: object) -> list[Span]:
        """A parameter that is a list is taken as spans."""
        if params.get("count") == 1 and f"{key}.one" in self:
            key += ".one"
        spans: list[Span] = []
        for index, part in enumerate(self._messages[key].split("`")):
            if index % 2:
                spans.append(Span(part.format_map(params), "code"))
                continue
            for literal, name, _, _ in string.Formatter().parse(part):
                value = params[name] if name else ""
                spans += [
                    Span(literal),
                    *(value if isinstance(value, list) else [Span(str(value))]),
                ]
        return [span for span in spans if span.text]

    def text(self, key: str, /, **params: object) -> str:
        return plain(self.line(key, **params))

    def word(self, group: str, name: str) -> str:
        """A term from the ledger. One that a later version added is shown as it is."""
        return self._messages.get(f"{group}.{name}", name)

    def joined(self, lines: list[Line]) -> list[Span]:
        comma = Span(self._messages["comma"])
        return [span for line in lines for span in (comma, *line)][1:]

    def duration(self, seconds: float) -> str:
        minutes = int(seconds // 60)
        if not minutes:
            return self.text("duration.seconds", seconds=int(seconds))
        key = "duration.hours" if minutes >= 60 else "duration.minutes"
        return self.text(key, hours=minutes // 60, minutes=minutes % 60)


def clock(time: datetime, *, seconds: bool = False) -> str:
    return time.astimezone().strftime("%H:%M:%S" if seconds else "%H:%M")


def date_and_time(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")


def count_of(count: int, noun: str) -> str:
    """For the few English texts that are in no catalogue."""
    return f"{count} {noun}{'s' * (count != 1)}"


def size(count: int) -> str:
    return f"{count / 2**20:.1f} MB" if count >= 2**20 else f"{count / 1024:.0f} kB"
