"""A command as the ledger shows it."""

import re

from nightledger.policy.redaction import preview
from nightledger.shell import Command, Script, Word, programs

_ENV_FILE = re.compile(r"(?:^|[/=])\.env[\w.-]*\Z")
_MENTION = re.compile(r"(?<![\w)\]])\.env")


def command_preview(text: str, script: Script) -> str:
    """What a command writes to a .env file is that file's content, so only its outline is kept."""
    if not _MENTION.search(text) or _only_reads_env_files(text, script):
        return preview(text)
    outlines = [_outline(command) for command in script.commands]
    return preview(" ".join(outlines).rstrip("; ") or "…")


def _only_reads_env_files(text: str, script: Script) -> bool:
    """True if each mention is a plain argument, as in `source .env`, that nothing writes."""
    words = [word for command in script.commands for word in command.words]
    written = (
        word
        for command in script.commands
        for word in (*command.redirects, *(programs.written_words(command) or ()))
    )
    plain_mentions = sum(map(_is_env_file, words))
    return plain_mentions == len(_MENTION.findall(text)) and not any(map(_is_env_file, written))


def _outline(command: Command) -> str:
    program, *arguments = command.unwrapped or (Word(""),)
    shown = " ".join(word.text if _is_env_file(word) else "…" for word in arguments)
    targets = "".join(f" > {word.text}" for word in command.redirects)
    return f"{program.text} {re.sub('…( …)+', '…', shown)}{targets} {command.then or ';'}"


def _is_env_file(word: Word) -> bool:
    return bool(_ENV_FILE.search(word.text)) and not re.search(r"\s", word.text)
