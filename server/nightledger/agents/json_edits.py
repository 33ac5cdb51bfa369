"""Change JSON text in place, so that taking out what was put in gives the same bytes back.

Brackets that were empty get their first part on the same line, as in `{"a": {⏎`. Brackets of our
own never do. That tells later which of them go with their last part, and which were the user's.
"""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TOKEN = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder()


class CommentInTheWayError(Exception):
    """Its text names the part that cannot be taken out."""


class _JsonPart(NamedTuple):
    """A member or an element: where it starts, where its value does, and where both end."""

    name: str
    start: int
    value: int
    end: int
    content: Any


def without_comments(text: str) -> str:
    """At the same length, with the same lines."""
    return _STRING_OR_COMMENT.sub(
        lambda found: found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0]), text
    )


def with_value(text: str, value: dict[str, Any]) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    editor = _JsonEditor(found[1] if found else "  ", "\r\n" if "\r\n" in text else "\n")
    bare = without_comments(text)
    if not bare.strip():
        return editor.shown(value, 0) + editor.ending + text
    start, end = bare.index("{"), bare.rindex("}") + 1
    return text[:start] + editor.changed(text[start:end], value, 0) + text[end:]


def was_filled(text: str) -> bool:
    """Whether these brackets, or any in their members, were the user's before they were filled."""
    bare = without_comments(text).strip()
    if "\n" not in bare or bare[0] not in "{[":
        return False
    members = _parts(bare) if bare[0] == "{" else []
    return bare[1] in '"{' or any(was_filled(bare[it.value : it.end]) for it in members)


class _JsonEditor(NamedTuple):
    indent: str
    ending: str

    def shown(self, value: object, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.ending + self.indent * depth)

    def changed(self, text: str, new: Any, depth: int) -> str:
        old = json.loads(without_comments(text))
        if old == new:
            return text
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self.shown(new, depth)
        parts = _parts(without_comments(text))
        kept, added = _paired(parts, new)
        for at, part in reversed(list(enumerate(parts))):
            inner = text[part.value : part.end]
            if at in kept or (part.name and was_filled(inner)):
                wanted = kept[at] if at in kept else type(part.content)()
                text = (
                    text[: part.value] + self.changed(inner, wanted, depth + 1) + text[part.end :]
                )
            else:
                text = _without(text, at)
        for name, value in added:
            label = "" if name is None else f"{json.dumps(name, ensure_ascii=False)}: "
            text = self._with(text, label + self.shown(value, depth + 1), depth + 1)
        return text

    def _with(self, text: str, part: str, depth: int) -> str:
        bare, line = without_comments(text), self.ending + self.indent * depth
        if not (parts := _parts(bare)):
            return text[0] + part + text[1:]
        end = parts[-1].end
        if text[0] == "{" and text[1] != '"' and text[end:] != bare[end:]:
            # A comment stays beside the member that it is about.
            return f"{{{line}{part},{text[1:]}"
        return f"{text[:end]},{line}{part}{text[end:]}"


def _paired(
    parts: list[_JsonPart], new: Any
) -> tuple[dict[int, Any], list[tuple[str | None, Any]]]:
    """The new value of each part that stays, and what comes after them."""
    if isinstance(new, dict):
        names = {part.name for part in parts}
        kept = {at: new[part.name] for at, part in enumerate(parts) if part.name in new}
        return kept, [item for item in new.items() if item[0] not in names]
    kept, rest = {}, list(new)
    for at, part in enumerate(parts):
        if rest and (part.content == rest[0] or all(it.content != rest[0] for it in parts[at:])):
            kept[at] = rest.pop(0)
    return kept, [(None, item) for item in rest]


def _without(text: str, at: int) -> str:
    """Without one part, the space before it, and one comma."""
    bare = without_comments(text)
    parts = _parts(bare)
    part = parts[at]
    if text[part.start : part.end] != bare[part.start : part.end]:
        raise CommentInTheWayError(part.name or "hooks")
    head, tail = text[: part.start], text[part.end :]
    # The line end of a comment must stay.
    if len(head.rstrip()) == len(bare[: part.start].rstrip()):
        head = head.rstrip()
    if at:
        comma = bare.rindex(",", 0, part.start)
        return head[:comma] + head[comma + 1 :] + tail
    if len(parts) > 1:
        comma = bare.index(",", part.end) - part.end
        return head + tail[:comma] + tail[comma + 1 :]
    return head + tail


def _parts(bare: str) -> list[_JsonPart]:
    parts, end = [], 1
    while (first := _TOKEN.search(bare, end)) and first[0] not in "]}":
        name, start = "", first.start()
        if bare[0] == "{":
            name, after = _DECODER.raw_decode(bare, start)
            start = next(_TOKEN.finditer(bare, after)).start()
        content, end = _DECODER.raw_decode(bare, start)
        parts.append(_JsonPart(name, first.start(), start, end, content))
    return parts
