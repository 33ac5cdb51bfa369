"""Keep the bodies of quoted here-documents from the grammar: they are long, and only text."""

import re

from ast_grep_py import SgNode, SgRoot

_OPENING = re.compile(r"""<<[ \t]*(['"])(\w+)\1[^\n]{0,500}\n""")
_SUBSTITUTION = re.compile(r"[$<>]\(|`")
_MAX_BODIES = 20


def shortened(text: str) -> tuple[str, dict[str, str]]:
    """The text with a mark in the place of each such body, and the bodies by their marks."""
    bodies: dict[str, str] = {}
    short, at, ended = "", 0, f"{text}\n"
    while len(bodies) < _MAX_BODIES and (opening := _OPENING.search(text, at)):
        start = opening.end()
        end = ended.find(f"\n{opening[2]}\n", start - 1) + 1
        # A substitution's word keeps its whole text, such as a commit's message.
        if end <= start or _SUBSTITUTION.search(text, at, start):
            break
        mark = f"\N{OBJECT REPLACEMENT CHARACTER}{len(bodies)}\n"
        short, bodies[mark], at = short + text[at:start] + mark, text[start:end], end
    return short + text[at:], bodies


def tree_of(text: str) -> SgNode:
    return SgRoot(text.encode(errors="replace").decode(), "bash").root()


def are_bodies(root: SgNode, marks: dict[str, str]) -> bool:
    """False where `<<` only stood in quotes, in a comment or in another here-document."""
    return not marks or {*marks} <= {node.text() for node in root.find_all(kind="heredoc_body")}
