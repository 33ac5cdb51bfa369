"""The lines of the project that a failure names: in a linter's list, or in a traceback."""

import posixpath
import re
from collections.abc import Iterator

from nightledger.checks.formats import MAX_LINE_CHARS
from nightledger.checks.preview import Redact
from nightledger.checks.targets import relative
from nightledger.ledger.testing import FailurePlace

MAX_PLACES = 50

_FILE = r"(?P<path>[\w@/.\[\]-]{1,200}\.[A-Za-z]{1,6})"
_LINE = r"(?P<line>\d{1,7})"
_EXCEPTION = r"(?:\w+\.)*(?P<code>(?:[A-Z]\w{0,40})?(?:Error|Exception))\b"
# A place that takes its code from the line above, or from the exception that follows.
_BELOW_ITS_CODE = (
    r"(?:--> |[,╭][-─]\[|[lL]ocation: '?|[\w.<>]{1,80} \((?:file://)?"
    r"|at (?:.{1,120} \()?(?:file://)?"
    rf"|❯ (?:\S+ )?|thread .* panicked at ){_FILE}:{_LINE}"
)
_ABOVE_ITS_CODE = rf'File "{_FILE}", line {_LINE}'
_WITH_ITS_CODE = rf"(?:ERROR |::error .*?::)?{_FILE}[:(]{_LINE}(?:[:,]\d+)?\)?(?P<rest>[: ].*|$)"
_UNDER_ITS_FILE = (
    rf"\(?{_LINE}[:,] ?\d+\)? +(?:(?P<rule>[A-Z]+\d+) |(?:error|warning) .* (?P<code>[\w@/-]+)$)"
)
_HEADER = rf"(?:E +|error\[|name: ')?(?:{_EXCEPTION}|(?P<rule>[A-Z]{{1,5}}\d{{3,4}})\b)"
_CODE = (
    rf"^[: -]*(?:error )?(?:{_EXCEPTION}(?! \w)|(?P<rule>[A-Z]{{1,5}}\d{{3,5}}|lint/[\w/]+)\b)"
    r"| [\[(](?P<name>[A-Za-z][\w-]{1,40})[\])]$"
)
_NOT_OURS = r"(?:^|/)(?:node_modules|site-packages)/"


def places_in(output: str, cwd: str, root: str, redact: Redact) -> tuple[FailurePlace, ...]:
    found: dict[tuple[str, int], str] = {}
    for name, line, code in _named_places(output):
        path = relative(posixpath.normpath(posixpath.join(cwd, name)), root)
        if path and not re.search(_NOT_OURS, path) and len(found) < MAX_PLACES:
            found[path, line] = found.get((path, line)) or code
    texts = {*found.values(), *(path for path, _ in found)}
    secret = {text for text in texts if redact(text) != text}
    return tuple(
        FailurePlace(path=path, line=line, code=code)
        for (path, line), code in found.items()
        if path not in secret and code not in secret
    )


def _named_places(output: str) -> Iterator[tuple[str, int, str]]:
    frames: list[tuple[str, int]] = []
    code = file = ""
    for raw in output.splitlines():
        line = raw[:MAX_LINE_CHARS].strip()
        if place := re.match(_BELOW_ITS_CODE, line):
            yield place["path"], int(place["line"]), code
        elif place := re.match(_ABOVE_ITS_CODE, line) or re.match(_WITH_ITS_CODE, line):
            rest = place.groupdict().get("rest")
            if own := re.search(_CODE, rest or ""):
                yield place["path"], int(place["line"]), own["code"] or own["rule"] or own["name"]
            elif rest is None or re.match(r":(?: in |$)", rest):
                frames.append((place["path"], int(place["line"])))
            elif not re.match(r"[: -]*(?:note|warning|\w*Warning)\b", rest):
                yield place["path"], int(place["line"]), ""
        elif header := re.match(_HEADER, line):
            code = header["code"] or header["rule"]
            yield from ((*frame, code) for frame in frames)
            frames = []
        elif file and (place := re.match(_UNDER_ITS_FILE, line)):
            yield file, int(place["line"]), place["rule"] or place["code"]
        elif line.startswith(("error", "warning", "thread ")):
            code = ""
        elif re.fullmatch(f"{_FILE}:?", line):
            file = line.rstrip(":")
    yield from ((*frame, "") for frame in frames)
