"""The one way by which text from a command or a message gets into a stored fact."""

from collections.abc import Callable

from nightledger.ledger.testing import MAX_TEXT_CHARS

Redact = Callable[[str], str]


def preview(text: str, redact: Redact) -> str:
    # Redact first: a secret that was cut in half no longer fits its pattern.
    safe = redact(text).encode(errors="replace").decode()
    return safe if len(safe) <= MAX_TEXT_CHARS else safe[: MAX_TEXT_CHARS - 1] + "…"
