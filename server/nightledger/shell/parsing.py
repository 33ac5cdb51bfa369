"""Parse a shell command line into the simple commands that it would run."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ast_grep_py import SgNode

from nightledger.shell.here_documents import are_bodies, shortened, tree_of
from nightledger.shell.inner import SHELLS, with_inner
from nightledger.shell.model import Command, Script, Word

MAX_COMMAND_CHARS = 200_000
MAX_DEPTH = 200
MAX_EXPORTS = 100
# Commands, redirects and assignments.
MAX_STEPS = 2000
# Words, and the parts that they are joined from.
MAX_WORDS = 10_000
# Of all words, once variables are filled in: each `A=$A$A` doubles one.
MAX_EXPANDED_CHARS = 1_000_000
# The grammar's time grows with the square of their number, where they do not pair up.
MAX_MARKS = 10_000
_MARKS = "()<|$"

# Gives the top of the repository that a folder is in.
TopOf = Callable[[str], str | None]

_WRITING_REDIRECTS = frozenset({">", ">>", "&>", "&>>", ">|", ">&"})
_CONNECTORS = frozenset({"&&", "||", "|", "|&", ";", "&"})
_WORD_PARTS = frozenset({"word", "number", "raw_string", "ansi_c_string", "string_content"})
_SUBSHELLS = frozenset({"subshell", "command_substitution", "process_substitution"})
_ENCLOSURES = frozenset(
    {
        "case_statement",
        "c_style_for_statement",
        "command_substitution",
        "for_statement",
        "function_definition",
        "if_statement",
        "negated_command",
        "process_substitution",
        "while_statement",
    }
)
_UNQUOTED_PATTERN = re.compile(r"(?<!\\)[*?\[{]|^~")
_PIECE_START = (
    r"[;&|(\n][ \t]{0,80}(?:(?:sudo|if|then|do|else|time|env|eval|!|\{) ){0,3}(?:/[\w/]{1,40}/)?"
)
_MAKES_FOLDER = re.compile(r"mktemp -d( -t \S+)?")
_VARIABLE = re.compile(r"\$\{?(\w+)(?::?[-?][^{}]*|%/)?\}?")


def parse(
    text: str, cwd: str | None, top_of: TopOf = lambda _: None, home: str | None = None
) -> Script:
    """`home` is the folder that `~` stands for."""
    reader = _Reader(top_of, home)
    try:
        commands = reader.commands_of(text, cwd)
    except _OverLimitError:
        return Script(unread=(text,))
    understood = not reader.unread
    try:
        commands = with_inner(commands, reader.commands_of)
    except _OverLimitError:
        reader.unread.append(text)
    return Script(commands, understood, tuple(reader.unread))


def salvage(text: str, cwd: str | None, home: str, programs: Iterable[str]) -> Iterator[Command]:
    """From a text that cannot be parsed whole, the pieces that start with one of the programs."""
    names = "|".join(re.escape(name.rstrip("*")) for name in ("cd", *programs) if name[0] != "*")
    seen = set()
    for piece in re.finditer(rf"{_PIECE_START}((?:{names})\b[^;&|)\n]{{0,1000}})", f"\n{text}"):
        if (piece[1], cwd) in seen and not piece[1].startswith("cd"):
            continue
        seen.add((piece[1], cwd))
        whole = parse(piece[1], cwd, home=home).understood
        mended = piece[1] if whole else re.sub(r"""['"`(<\\]""", "", piece[1])
        *commands, last = parse(f"{mended}\n:", cwd, home=home).all_commands or [Command((), cwd)]
        cwd = last.cwd
        yield from commands


class _OverLimitError(Exception):
    pass


@dataclass
class _Allowance:
    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise _OverLimitError


@dataclass
class _Shell:
    cwd: str | None
    variables: dict[str, Word] = field(default_factory=dict)
    exported: tuple[tuple[str, Word], ...] = ()
    errexit: bool = False
    pipefail: bool = False
    previous: str | None = None
    pushed: tuple[str | None, ...] = ()

    def child(self) -> "_Shell":
        return replace(self, variables=dict(self.variables))

    def change_folder(self, command: Command, home: str | None) -> None:
        operands = [word for word in command.unwrapped[1:] if not word.text.startswith("-")]
        target = command.folder_named(operands[0]) if operands else None
        if command.argv == ("cd", "-"):
            target = self.previous
        elif command.argv == ("cd",):
            target = home
        elif command.argv == ("popd",) and self.pushed:
            target, self.pushed = self.pushed[-1], self.pushed[:-1]
        elif command.argv[0] == "pushd":
            self.pushed = (*self.pushed, self.cwd)
        self.previous, self.cwd = self.cwd, target

    def export(self, name: str, value: Word) -> None:
        others = (pair for pair in self.exported if pair[0] != name)
        self.exported = (*others, (name, value))[-MAX_EXPORTS:]

    def set_options(self, arguments: tuple[str, ...]) -> None:
        on = False
        for argument in arguments:
            letters = re.fullmatch(r"[-+][a-zA-Z]+", argument)
            if letters:
                on = argument[0] == "-"
            if argument == "errexit" or (letters and "e" in argument):
                self.errexit = on
            elif argument == "pipefail":
                self.pipefail = on


class _Reader:
    def __init__(self, top_of: TopOf, home: str | None) -> None:
        self.commands: list[Command] = []
        self.unread: list[str] = []
        self._top_of, self._home = top_of, home
        self._enclosures = 0
        self._bodies: dict[str, str] = {}
        self._steps, self._marks = _Allowance(MAX_STEPS), _Allowance(MAX_MARKS)
        self._words, self._characters = _Allowance(MAX_WORDS), _Allowance(MAX_EXPANDED_CHARS)

    def commands_of(self, text: str, cwd: str | None) -> tuple[Command, ...]:
        self.commands = []
        self._read(text, _Shell(cwd), 0)
        return tuple(self.commands)

    def _read(self, text: str, shell: _Shell, depth: int) -> None:
        outer, (short, self._bodies) = self._bodies, shortened(text)
        if not are_bodies(root := self._tree(short), self._bodies):
            root, self._bodies = self._tree(text), {}
        if root.kind() == "ERROR" or root.find(kind="ERROR"):
            self.unread.append(text)
        self._visit(root, shell, depth)
        self._bodies = outer

    def _tree(self, text: str) -> SgNode:
        if len(text) > MAX_COMMAND_CHARS:
            raise _OverLimitError
        self._marks.spend(sum(map(text.count, _MARKS)))
        return tree_of(text)

    def _visit(self, node: SgNode, shell: _Shell, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _OverLimitError
        kind = node.kind()
        self._steps.spend(kind in ("command", "file_redirect", "variable_assignment"))
        if kind == "command":
            self._command(node, shell, depth)
        elif kind == "file_redirect":
            self._redirect(node, shell, depth)
        elif kind in ("heredoc_redirect", "herestring_redirect"):
            self._here_text(node, shell, depth)
        elif kind in _CONNECTORS:
            if self.commands:
                self.commands[-1] = replace(self.commands[-1], then=kind)
        elif kind == "variable_assignment":
            name, value = self._assignment(node, shell, depth)
            shell.variables[name] = value
            if (
                (parent := node.parent())
                and (first := parent.child(0))
                and first.kind() == "export"
            ):
                shell.export(name, value)
        else:
            if kind == "for_statement" and (variable := node.field("variable")):
                shell.variables[variable.text()] = self._loop_variable(node, variable.text(), shell)
            if kind in _SUBSHELLS:
                shell = shell.child()
            self._enclosures += kind in _ENCLOSURES
            for child in node.children():
                self._visit(child, shell, depth + 1)
            self._enclosures -= kind in _ENCLOSURES

    def _command(self, node: SgNode, shell: _Shell, depth: int) -> None:
        words: list[Word] = []
        env: list[tuple[str, Word]] = []
        redirects: list[SgNode] = []
        for child in node.children():
            if child.kind() == "variable_assignment":
                env.append(self._assignment(child, shell, depth))
            elif child.kind().endswith("_redirect"):
                redirects.append(child)
            else:
                words += _split(self._word(child, shell, depth + 1), child)
        command = Command(
            tuple(words),
            shell.cwd,
            (*shell.exported, *env),
            errexit=shell.errexit,
            pipefail=shell.pipefail,
            enclosed=self._enclosures > 0,
        )
        if len(words) > 2 and (words[0].text, words[1].text) in (("env", "-C"), ("env", "--chdir")):
            command = replace(command, cwd=command.folder_named(words[2]))
        if inner := _inline_script(command):
            child_shell = replace(shell.child(), errexit=False, pipefail=False)
            child_shell.set_options(command.argv[1:2])
            for name, value in env:
                child_shell.export(name, value)
            self._read(inner, child_shell, depth + 1)
        else:
            self.commands.append(command)
        for redirect in redirects:
            self._visit(redirect, shell, depth + 1)
        if command.program in ("cd", "pushd", "popd"):
            shell.change_folder(command, self._value("HOME", shell))
        elif command.program == "set":
            shell.set_options(command.argv[1:])

    def _redirect(self, node: SgNode, shell: _Shell, depth: int) -> None:
        """A redirect belongs to the command before it, and so do any words after its target."""
        children = [child for child in node.children() if child.kind() != "file_descriptor"]
        if not self.commands:
            self.commands.append(Command((), shell.cwd))
        owner = len(self.commands) - 1
        words = [self._word(child, shell, depth + 1) for child in children[1:]]
        operator = children[0].kind()
        duplicates = operator == ">&" and bool(words) and words[0].text.strip("0123456789-") == ""
        targets = words[:1] if operator in _WRITING_REDIRECTS and not duplicates else []
        command = self.commands[owner]
        takes_stdout = targets and node.text().startswith((">", "&>", "1>"))
        self.commands[owner] = replace(
            command,
            words=(*command.words, *words[1:]),
            redirects=(*command.redirects, *targets),
            stdout=targets[0] if takes_stdout else command.stdout,
            inputs=(*command.inputs, *(words[:1] if operator == "<" else ())),
        )

    def _here_text(self, node: SgNode, shell: _Shell, depth: int) -> None:
        """The grammar puts the rest of a here-document's first line inside its redirect."""
        owner, children, text = len(self.commands) - 1, node.children(), ""
        for child in children:
            if node.kind() == "herestring_redirect":
                text = self._word(child, shell, depth + 1).text
            else:
                text = child.text() if child.kind() == "heredoc_body" else text
                self._visit(child, shell, depth + 1)
        if owner >= 0:
            self.commands[owner] = replace(self.commands[owner], stdin=self._bodies.get(text, text))

    def _loop_variable(self, loop: SgNode, name: str, shell: _Shell) -> Word:
        plain = (node for node in loop.field_children("value") if "(" not in node.text())
        choices = [choice for node in plain for choice in self._word(node, shell, 0).choices]
        pattern = f"{{{','.join(choices)}}}" if len(choices) > 1 else "".join(choices)
        return Word(f"${name}", literal=False, pattern=pattern or None)

    def _assignment(self, node: SgNode, shell: _Shell, depth: int) -> tuple[str, Word]:
        name, value = node.field("name"), node.field("value")
        word = self._word(value, shell, depth + 1) if value else Word("")
        return (name.text() if name else ""), word

    def _word(self, node: SgNode, shell: _Shell, depth: int) -> Word:
        self._words.spend(1)
        word = self._expanded(node, shell, depth)
        self._characters.spend(max(len(word.text), len(word.pattern or "")))
        return word

    def _expanded(self, node: SgNode, shell: _Shell, depth: int) -> Word:
        kind, text = node.kind(), node.text()
        if kind in _WORD_PARTS:
            word = _plain_word(kind, text)
            return self._from_home(word, shell) if kind == "word" and text[:1] == "~" else word
        if kind in ("command_name", "concatenation", "string"):
            parts = (child for child in node.children() if child.kind() != '"')
            return _joined(self._word(part, shell, depth + 1) for part in parts)
        if kind in ("simple_expansion", "expansion"):
            name = text.strip("${}")
            if name in shell.variables:
                return replace(shell.variables[name], expanded=True)
            if name == "PWD" and shell.cwd:
                return Word(shell.cwd)
            if (plain := _VARIABLE.fullmatch(text)) and (value := self._value(plain[1], shell)):
                return Word(text, literal=False, pattern=value)
        earlier = len(self.commands)
        self._visit(node, shell, depth + 1)
        if kind not in _SUBSHELLS or len(self.commands) != earlier + 1 or self.commands[-1].stdout:
            return Word(text, literal=False)
        only = self.commands[-1]
        if kind == "process_substitution":
            return Word(text, literal=False, prints=only.prints)
        if folder := self._printed_folder(only):
            return Word(folder)
        return Word(text, literal=False, pattern=_printed_names(only), prints=only.prints)

    def _from_home(self, word: Word, shell: _Shell) -> Word:
        """`~`, `~+`, `~-` and `~user`. Another user's home is taken to lie beside this one."""
        user, slash, rest = word.text[1:].partition("/")
        if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user):
            folder = self._value(variable, shell)
        else:
            homes = posixpath.dirname(self._home or "").rstrip("/") or "/home"
            folder = "/root" if user == "root" else f"{homes}/{user}"
        return replace(word, pattern=folder and folder + slash + rest)

    def _value(self, name: str, shell: _Shell) -> str | None:
        """What a variable most likely holds, as a pattern."""
        if word := shell.variables.get(name):
            return word.text if word.literal else word.pattern
        if name.endswith("_PROJECT_DIR"):
            return shell.cwd and self._top_of(shell.cwd)
        user = self._home and posixpath.basename(self._home)
        known = {"HOME": self._home, "USER": user, "PWD": shell.cwd, "OLDPWD": shell.previous}
        return known.get(name)

    def _printed_folder(self, only: Command) -> str | None:
        """The folder that the one command of a substitution prints, where that is certain."""
        if not only.cwd:
            return None
        if only.argv == ("git", "rev-parse", "--show-toplevel"):
            return None if any("GIT_" in name for name, _ in only.env) else self._top_of(only.cwd)
        if only.program == "dirname" and len(only.argv) == 2 and only.argv[1].startswith("/"):
            return posixpath.dirname(only.resolve(only.unwrapped[1]) or "")
        return only.cwd if only.argv in (("pwd",), ("pwd", "-P"), ("realpath", ".")) else None


def _printed_names(only: Command) -> str | None:
    """A pattern for the paths that the one command of a substitution most likely prints."""
    line = " ".join(only.argv)
    if re.fullmatch(r"ls( -[aA1]+)?", line):
        return "*"
    if re.fullmatch(r"git rev-parse --(git|git-common|absolute-git)-dir", line):
        return ".git"
    if re.fullmatch(r"(realpath|readlink -f) [^-\s]\S*", line):
        return only.folder_named(only.unwrapped[-1])
    return "/tmp/tmp.XXXXXXXXXX" if _MAKES_FOLDER.fullmatch(line) else None


def _split(word: Word, node: SgNode) -> list[Word]:
    """The shell splits the value of a variable that stands without quotes."""
    if not (word.expanded and word.literal and node.text().startswith("$")):
        return [word]
    return [Word(text, expanded=True) for text in word.text.split()[:MAX_EXPORTS]] or [word]


def _plain_word(kind: str, text: str) -> Word:
    if kind == "raw_string":
        return Word(text[1:-1])
    if kind == "ansi_c_string":
        return Word(text[2:-1].replace("\\n", "\n"), literal="\\" not in text.replace("\\n", ""))
    if kind == "string_content":
        return Word(re.sub(r'\\([$`"\\])', r"\1", text))
    plain = re.sub(r"\\(.)", r"\1", text)
    if not _UNQUOTED_PATTERN.search(text):
        return Word(plain)
    return Word(plain, literal=False, pattern=plain)


def _joined(parts: Iterable[Word]) -> Word:
    words = list(parts)
    if len(words) == 1:
        return words[0]
    text = "".join(word.text for word in words)
    expanded = any(word.expanded for word in words)
    if all(word.literal for word in words):
        return Word(text, True, expanded)
    if any(not word.literal and word.pattern is None for word in words):
        return Word(text, False, expanded)
    return Word(text, False, expanded, "".join(word.pattern or word.text for word in words))


def _inline_script(command: Command) -> str | None:
    """The text that `bash -c TEXT` runs."""
    words = command.unwrapped
    if len(words) == 3 and words[0].text in SHELLS and re.fullmatch(r"-[^\Wn]*c", words[1].text):
        return words[2].text if words[2].literal else None
    return None
