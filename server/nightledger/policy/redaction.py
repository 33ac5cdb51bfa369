"""Take secrets out of text before it is written anywhere."""

import functools
import re
import string
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nightledger.policy.patterns import Sieve

PREVIEW_CHARS = 240
REDACTED = "[REDACTED]"
_SECRET_WORD = r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|[-_]pass|(?:api|access|private|signing|auth|_)[-_]?key)"  # noqa: E501
# A variable that holds a secret, and not the place or the name of one.
SECRET_NAME = re.compile(
    r"(?i)(?:secret|token|passw(?:or)?d|passphrase|credential|(?:^|_|ssh)(?:pass|pw|auth|dsn|salt)(?![a-z])"
    r"|(?:_|api)key(?![a-z])|.[^d]pwd)(?!\w*(?:file|path|dir|sock|name|type|ttl|url|length)$)(?!iz)"
)

# Only this much is searched, so the time taken does not depend on the input.
_WINDOW_CHARS = 2000
_TOKEN_CHARS = string.ascii_letters + string.digits + "+/_-.="
_VALUE = r"""(?P<secret>"[^"]*"?|'[^']*'?|[^\s"'&;|]+)"""

# The secrets pack must raise no false alarm. A preview can afford to lose more than that.
# Each pattern is tried only on a text that has its clue.
_SUSPECTS = {
    "PRIVATE KEY": r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
    r"[\s\S]*?(?:-----END [A-Z ]*-----|\Z))",
    "sk-": r"(?P<secret>\bsk-[\w-]{20,})",
    "_[0-9a-f]{32}": r"(?P<secret>\b[a-z]{2,10}_[0-9a-f]{32,}\b)",
    "://": r"://[^\s/:@]*:(?P<secret>[^\s/]+)@",
    "(?i)bearer|authorization": r"(?i)\b(?:bearer|authorization[\"']?:\s*[\"']?(?:basic|token)?)"
    r"\s*(?P<secret>[\w.~+/=-]{8,})",
    "https?://[^/ :]+@": r"https?://(?P<secret>[^\s/:@]{6,})@",
    "(?i)auth[a-z-]*:|(?:pass|pw|key)=": r"(?i)(?:\bx-[\w-]{0,30}auth[\w-]{0,30}: *|[?&]key="
    r"|[?&'\",](?:pass|pw)=)(?P<secret>[^\s\"'&$]+)",
    # As in JSON within quotes, and in calls such as `login("me", "…")`.
    r"(?i)(?:pass|pw)\w*[\\\"']*:": r"(?i)(?:pass(?:word)?|pwd?)\\?[\"']?: ?\\?[\"']"
    r"(?P<secret>[^\"'\\]+)",
    r"(?:login|auth|authenticate)\(": r"(?:login|auth|authenticate)\([^,()]{1,80}, ?\\?[\"']"
    r"(?P<secret>[^\"'\\]+)",
    "sqlplus": r"\bsqlplus (?:-\w+ )*\w+/(?P<secret>[^\s@]+)",
    "(?i)cookie:": r"(?i)\bcookie:\s*(?P<secret>[^\"'\n]+)",
    rf"(?i){_SECRET_WORD}[\w\\\"']*\s*[=:]": rf"(?i){_SECRET_WORD}\w{{0,12}}\\?[\"']?"
    rf"(?:=|\s*=\s+|:\s*)(?![=$:\\]|\d{{1,4}}\b){_VALUE}",
    rf"(?i){_SECRET_WORD}\s": rf"(?i)(?:--[\w-]{{0,30}}?|config(?:ure)? set \S{{0,80}}?)"
    rf"{_SECRET_WORD}\s+(?![-$]){_VALUE}",
    r"\s--?u": r"(?:\s-u|\s--user)[\s=]*[\"']?[^\s:]+:(?P<secret>[^\s\"']+)",
    r"\s-p": rf"\b(?:mysql\w*\b[^;|&\n]*?\s-p|(?:sshpass|login\b[^;|&\n]*?)\s-p\s*){_VALUE}",
    # As in SQL, in a .netrc file, and in the settings of Redis.
    "(?i)password|identified": r"(?i)\b(?:(?:user|role|login|set)\b[^;\n]{0,100}?\bpassword\b"
    r"(?: for \S+)?|identified(?: with \w+)? by)[\s=(]*[EN]?(?:\\?['\"]|(?:\\?\$){2})"
    r"(?P<secret>[^\n]+?)(?:\\?['\"](?!['\"]\w)|(?:\\?\$){2})",
    "login|machine": r"(?:login|machine)(?:\s|\\n)+\S+?(?:\s|\\n)+password\s+(?P<secret>[^\s'\"]+)",
    "requirepass|masterauth": rf"(?:requirepass|masterauth)\s+{_VALUE}",
}
# Long runs that mix cases and digits the way that random keys do and names do not.
_LONG_RUN = "[A-Za-z0-9+_-]{28}"
_RANDOM = re.compile(r"(?<![\w+-])[A-Za-z0-9+_-]{28,}={0,2}")
_CLASS_CHANGE = re.compile(r"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z])")


def redact(text: str, window: int = _WINDOW_CHARS) -> str:
    """The start of the text, without its secrets."""
    if len(text) > window:
        # A secret that the window cuts short would no longer match its pattern.
        text = text[:window].rstrip(_TOKEN_CHARS) + "…"
    from nightledger.policy.credentials import credentials_in

    for _, start, end in reversed(credentials_in(text, doubtful=True)):
        text = text[:start] + REDACTED + text[end:]
    clues = _sieve().passing(text)
    for clue, pattern in _SUSPECTS.items() if clues else ():
        if clue in clues:
            text = re.sub(pattern, _without_secret, text, flags=re.ASCII)
    if _LONG_RUN in clues:
        text = _RANDOM.sub(_unless_readable, text)
    return text.encode(errors="replace").decode()


def preview(text: str) -> str:
    """One redacted line of at most PREVIEW_CHARS characters."""
    start = redact(text.strip(), 3 * PREVIEW_CHARS)
    lines = (" ".join(line.split()) for line in start.split("\n"))
    line = " ⏎ ".join(filter(None, lines))
    return line if len(line) <= PREVIEW_CHARS else line[: PREVIEW_CHARS - 1] + "…"


# For the names of tools and models, which come again with each call.
name_preview = functools.lru_cache(maxsize=64)(preview)


@functools.cache
def _sieve() -> "Sieve":
    from nightledger.policy.patterns import Sieve

    return Sieve([*_SUSPECTS, _LONG_RUN])


def _without_secret(match: re.Match[str]) -> str:
    start, end = (edge - match.start() for edge in match.span("secret"))
    return match[0][:start] + REDACTED + match[0][end:]


def _unless_readable(match: re.Match[str]) -> str:
    run = match[0]
    mixed = all(re.search(kind, run) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return REDACTED if mixed and len(_CLASS_CHANGE.findall(run)) * 4 >= len(run) else run
