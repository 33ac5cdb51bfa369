"""Split a PowerShell line into its commands and their words."""

import re
from dataclasses import dataclass, field

MAX_DEPTH = 50

_TOKEN = re.compile(
    r"""
      (?P<gap> (?: [ \t\r] | `\r?\n | <\#.*?\#> | \#[^\n]*+ )++ )
    | (?P<redirect> [1-6*]?>>?(?:&[12])? )
    | (?P<operator> && | \|\| | [|;\n&,] )
    | (?P<closing> [)}] )
    """,
    re.VERBOSE | re.DOTALL,
)
_PIECE = re.compile(
    r"""
      @'\r?\n (?P<raw_block> .*? ) \r?\n'@
    | @"\r?\n (?P<block> .*? ) \r?\n"@
    | ' (?P<raw> (?: [^'] | '' )*+ ) '
    | " (?P<quoted> (?: [^"`] | `. | "" )*+ ) "
    | (?P<bare> (?: \$\{[^}]*+\} | `[^\r\n] | [$@](?![({'"]) | [^\s'"`|;&,(){}>$@] )++ )
    | (?P<opening> [$@]?[({] )
    """,
    re.VERBOSE | re.DOTALL,
)
_SPECIAL = re.compile(r'`(.)|(\$(?:\{[^}]*\}|[\w:]+|[?(]))|""', re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": ""}
_JOINS = ("|", "&&", "||")


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass
class Argument:
    """A list among the `parts` is the code in a pair of brackets. `listed`: it follows a comma."""

    parts: list["str | Variable | list[Stage]"] = field(default_factory=list)
    is_quoted: bool = False
    listed: bool = False

    @property
    def text(self) -> str | None:
        """None unless it is known without running anything."""
        texts = [part for part in self.parts if isinstance(part, str)]
        return "".join(texts) if len(texts) == len(self.parts) else None


@dataclass
class Stage:
    """One command of a pipeline. `is_called` says that `&` stands before it."""

    words: list[Argument] = field(default_factory=list)
    redirects: list[tuple[str, Argument | None]] = field(default_factory=list)
    then: str = ";"
    is_called: bool = False


class PowerShellReader:
    """`understood` turns False at anything that this small grammar does not cover."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.understood = True

    def stages(self, depth: int = 0) -> list[Stage]:
        """Up to the end of the text, or to the bracket that closes this depth."""
        stages, listed = [Stage()], False
        while self._at < len(self._text):
            stage, token = stages[-1], _TOKEN.match(self._text, self._at)
            if token is None:
                word = self._argument(depth)
                word.listed, listed = listed, False
                if stage.redirects and _lacks_target(stage.redirects[-1]):
                    stage.redirects[-1] = (stage.redirects[-1][0], word)
                else:
                    stage.words.append(word)
                continue
            self._at = token.end()
            if token["closing"] and depth:
                return stages[:-1] if not stage.words else stages
            if token["closing"]:
                self.understood = False
            elif token["redirect"]:
                stage.redirects.append((token[0], None))
            elif token[0] == ",":
                listed = True
            elif token["operator"] and stage.words and not (listed and token[0] == "\n"):
                stage.then = token[0].replace("\n", ";")
                stages.append(Stage())
            elif token[0] == "&":
                stage.is_called = True
            elif token[0] in _JOINS:
                self.understood = False
        self.understood &= depth == 0
        return stages[:-1] if not stages[-1].words else stages

    def _argument(self, depth: int) -> Argument:
        word = Argument(is_quoted=self._text.startswith(("'", '"', "@'", '@"'), self._at))
        while piece := _PIECE.match(self._text, self._at):
            self._at, kind = piece.end(), piece.lastgroup or ""
            if kind == "opening" and depth < MAX_DEPTH:
                word.parts.append(self.stages(depth + 1))
            elif kind == "opening":
                break
            elif kind.startswith("raw"):
                word.parts.append(piece[kind].replace("''", "'") if kind == "raw" else piece[kind])
            else:
                word.parts += self._expanded(piece[kind])
        if not word.parts or piece:
            self._at, self.understood = len(self._text), False
            word.parts.append("")
        return word

    def _expanded(self, text: str) -> list[str | Variable]:
        parts: list[str | Variable] = []
        end = 0
        for found in _SPECIAL.finditer(text):
            parts.append(text[end : found.start()])
            end = found.end()
            if found[2]:
                parts.append(Variable(found[2].strip("${}")))
                # Code within a text is not read.
                self.understood &= found[2] != "$("
            else:
                parts.append(_ESCAPES.get(found[1], found[1] or '"'))
        return [part for part in (*parts, text[end:]) if part != ""] or [""]


def _lacks_target(redirect: tuple[str, Argument | None]) -> bool:
    return redirect[1] is None and "&" not in redirect[0]
