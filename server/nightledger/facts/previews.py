"""A command as the ledger shows it. In doubt, a word is left out."""

import re

from nightledger.policy.credential_arguments import possible_credentials
from nightledger.policy.redaction import REDACTED, preview
from nightledger.shell import Command, Script, Word, programs

_MAX_VALUES = 50
# A longer value is no part of another word.
_MAX_WORD_CHARS = 7
_NAMES = r"\.(?:env[\w.-]*|netrc|pgpass|npmrc|pypirc|(?:git-|aws/)credentials|my\.cnf|dev\.vars)"
_SECRET_FILE = re.compile(rf"(?:^|[/=])(?:{_NAMES})\Z|^[\w/.-]*(?<!process)(?<!meta)\.env\Z")
_MENTION = re.compile(rf"(?:{_NAMES})")
_LOADS_FILE = re.compile(r"(source|\.) \S+|.*(--env-file[= ]|dotenvx? (run )?-[ef] )\S+ (?!set).*")


def command_preview(text: str, script: Script) -> str:
    """What a command writes to a file of secrets is its content, so only the outline is kept."""
    if _may_fill_secret_file(text, script):
        return _outline(script)
    values = sorted({*possible_credentials(script)} - {""}, key=len, reverse=True)
    # Quotes or a variable may have spelt one in another way.
    if len(values) > _MAX_VALUES or any(value not in text for value in values):
        return _outline(script)
    for value in values:
        if len(value) > _MAX_WORD_CHARS:
            text = text.replace(value, REDACTED)
        else:
            text = re.sub(rf"(?:(?<=\s-\w)|(?<!\w)){re.escape(value)}(?!\w)", REDACTED, text)
    return preview(text)


def _may_fill_secret_file(text: str, script: Script) -> bool:
    """False if each mention is a plain argument of a command that only reads, as `source .env`."""
    if any(_is_secret_file(word) for command in script.commands for word in command.redirects):
        return True
    # `process.env` is code.
    mentions = [
        it for it in _MENTION.finditer(text) if not _ends_a_name(text[it.start() - 1 : it.start()])
    ]
    named = [sum(map(_is_secret_file, (*it.words, *it.inputs))) for it in script.commands]
    naming = (command for command, count in zip(script.commands, named, strict=True) if count)
    # What one command names, `xargs` may hand to another.
    handed = (inner for it in script.commands if any(named) for inner in it.inner)
    return sum(named) < len(mentions) or not all(map(_only_reads, (*naming, *handed)))


def _ends_a_name(character: str) -> bool:
    return re.match(r"[\w)\]]", character) is not None


def _only_reads(command: Command) -> bool:
    return programs.written_words(command) == () or bool(
        _LOADS_FILE.fullmatch(" ".join(command.argv))
    )


def _outline(script: Script) -> str:
    return preview(" ".join(map(_outline_of, script.commands)).rstrip("; ") or "…")


def _outline_of(command: Command) -> str:
    program, *arguments = command.unwrapped or (Word(""),)
    shown = " ".join(word.text if _is_secret_file(word) else "…" for word in arguments)
    targets = "".join(f" > {word.text}" for word in command.redirects)
    return f"{program.text} {re.sub('…( …)+', '…', shown)}{targets} {command.then or ';'}"


def _is_secret_file(word: Word) -> bool:
    return bool(_SECRET_FILE.search(word.text)) and not re.search(r"\s", word.text)
