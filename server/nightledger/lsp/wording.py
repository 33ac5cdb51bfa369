"""Words for an editor: they name its actions, where the command line's name commands and flags."""

import re

from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Span, printable

# The first that fits a command's arguments counts. A command that is not here needs a terminal.
_ACTIONS = {
    r"accept .*--undo.*": "Undo the Last Decision",
    r"accept .*--all.*": "Mark as Reviewed",
    r"accept\b.*": "Accept",
    r"checkpoint": "Checkpoint",
    r"checkpoints|log|sessions|debrief( --session .*| --full)?": "Debrief",
    r"debrief .*--verify.*": "Debrief and Run the Tests Again",
    r"debrief --json|review": "Review the Night",
    r"doctor": "Doctor",
    r"init": "Set Up Recording",
    r"prove\b.*": "Prove",
    r"prune --all": "Start a New Ledger",
    r"rollback .*--undo.*": "Undo the Last Rollback",
    r"rollback .*--(path|only).*": "Revert",
    r"rollback\b.*": "Roll Back",
    r"uninstall": "Uninstall",
    r"verify": "Verify",
}
# An editor asks before it overrules a refusal, so there is nothing to add.
_FORCE = re.compile(r", or add --force[^.]*| [A-Z][^.`]*add --force[^.]*\.")
_CODE_OR_FLAG = re.compile(r"`([^`]*)`|(?<![\w-])--([a-z][a-z-]*)")


class EditorWords(Catalogue):
    def __init__(self, language: str = "en") -> None:
        super().__init__(language, for_editor=True)

    def line(self, key: str, /, **params: object) -> list[Span]:
        """What the parameters bring, such as an agent's own command, stays as it is."""
        spans = super().line(key, **params)
        if "`nightledger " not in self._messages[key]:
            return spans
        return [
            Span(action) if it.style == "code" and (action := _action(it.text)) else it
            for it in spans
        ]


def for_editor(text: str) -> str:
    """An error's text. A flag becomes the option of that name."""

    def replaced(found: re.Match[str]) -> str:
        return f"`{found[2]}`" if found[2] else _action(found[1]) or found[0]

    return _CODE_OR_FLAG.sub(replaced, _FORCE.sub("", text))


def shortened(text: str, chars: int) -> str:
    """For a title, which has one line."""
    text = printable(text)
    return text if len(text) <= chars else f"{text[: chars - 1]}…"


def _action(code: str) -> str | None:
    program, _, arguments = code.partition(" ")
    fitting = (name for pattern, name in _ACTIONS.items() if re.fullmatch(pattern, arguments))
    name = next(fitting, None) if program == "nightledger" else None
    return name and f"“{name}”"
