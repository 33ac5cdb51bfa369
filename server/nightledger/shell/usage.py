"""How a command uses its program: subcommand, options and operands, in any order or spelling."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

from nightledger.shell.inner import found_by
from nightledger.shell.model import Command, Word


def _table(rows: dict[str, str]) -> dict[str, frozenset[str]]:
    return {
        name: frozenset(row.split()) for names, row in rows.items() for name in names.split("|")
    }


_MAX_NAME_CHARS = 100
# The options that take a value. For git, each subcommand has its own.
_TAKES_VALUE = _table(
    {
        "git": "-C -c --git-dir --work-tree --namespace --config-env",
        "git push": "-o --push-option --repo --receive-pack --exec",
        "git clean": "-e --exclude",
        "git commit|git tag|git stash": "-m --message -F --file",
        "git merge|git pull": "-m --message -F --file -X --strategy-option -s --strategy",
        "git checkout|git switch": "-b -B -c -C --orphan",
        "git restore": "-s --source",
        "git cherry-pick|git revert": "-m --mainline -X --strategy",
        "gh|glab": "-R --repo -X --method -f -F --field --raw-field -H --header -q --jq --input"
        " -t --title -b --body",
        "curl": "-X --request -d --data --data-raw --data-binary --data-urlencode --json -F --form"
        " -T --upload-file -H --header -o --output -u --user -A -b -c -e -m --max-time -w -x -D",
        "kubectl|oc": "-n --namespace --context --kubeconfig -f -l -o -s -v -c",
        "grep|egrep|fgrep|rg|ag": "-e --regexp -f --file -m -A -B -C --include --exclude"
        " --exclude-dir -g --glob",
        "rsync": "-e --rsh -f --filter --exclude --include --exclude-from --include-from",
        "rm|chmod|chown|chgrp": "",
    }
)
# Nothing follows these as their value, in the programs that the table lacks.
_SWITCH = re.compile(r"-[qsvyrg]+|--(no-.*|quiet|silent|verbose|yes|json|debug|global|recursive)")
# These have long options with one dash, and do not join short ones.
_ONE_DASH = frozenset({"find", "terraform", "tofu", "terragrunt", "go", "mvn", "mvnw"})
# These take the start of a long option for the whole.
_ABBREVIATES = frozenset({"git", "rm", "chmod", "chown", "chgrp"})
_NO_ABBREVIATION = frozenset({"--force", "--all"})
_REHEARSAL = ("--help", "-help", "--dry-run", "--dryrun", "--what-if")
_ALSO_REHEARSAL = _table(
    {
        "git push|git clean|git prune|git reflog|git rm|git add|rsync|cargo|mkfs.ext4": "-n",
        "wipefs": "-n --no-act",
        "pulumi": "--preview-only",
        "apt|apt-get": "-s --simulate",
        "ansible|ansible-playbook": "--check -C --syntax-check --list-hosts",
        "shutdown": "-c -k --show",
        "aws": "--generate-cli-skeleton",
        "goreleaser": "--snapshot",
    }
)


@dataclass(frozen=True)
class Usage:
    """`operands` start with the subcommand. `doubtful` has those that may be an option's value.

    The `command` is in the folder to which `git -C` moves it.
    """

    command: Command
    program: str
    options: dict[str, list[str]]
    operands: tuple[Word, ...]
    doubtful: frozenset[int] = frozenset()

    def runs(self, name: str) -> "Usage | None":
        """If it is `name`, such as `git stash drop|clear`: itself, with the operands after that."""
        program, *subcommands = name.split()
        if not is_one_of(self.program, program):
            return None
        at = 0
        for wanted in subcommands:
            while at < len(self.operands) and not is_one_of(self.operands[at].text, wanted):
                if at not in self.doubtful:
                    return None
                at += 1
            if (at := at + 1) > len(self.operands):
                return None
        return replace(self, operands=self.operands[at:], doubtful=frozenset())

    def has(self, *names: str) -> bool:
        """Whether any of these options is on."""
        return any(value.lower() not in ("false", "none") for value in self.values(*names))

    def values(self, *names: str) -> list[str]:
        """The value of each use of these options, which is empty where it has none."""
        return [
            value
            for given, values in self.options.items()
            if given in names or self._abbreviates(given, names)
            for value in values
        ]

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.operands]

    @property
    def is_rehearsal(self) -> bool:
        """Whether it only prints its help, or what it would do."""
        if self.program in _ABBREVIATES and self.program != "git":
            # On macOS, an option after an operand is a file's name.
            return not self.operands
        help_word = {"aws": "help", "shutdown": None, "halt": None}.get(self.program, "-h")
        asks = self.command.argv[-1:] == (help_word,)
        name = " ".join(["git", *self.texts[:1]]) if self.program == "git" else self.program
        return asks or self.has(*_REHEARSAL, *_ALSO_REHEARSAL.get(name, ()))

    def _abbreviates(self, given: str, names: Sequence[str]) -> bool:
        may = self.program in _ABBREVIATES and given[:2] == "--" and given not in _NO_ABBREVIATION
        return may and len(given) > 2 and any(name.startswith(given) for name in names)


def usage_of(command: Command) -> Usage:
    program = re.sub(r"(?<=.)@.*|\.(exe|cmd)$", "", command.program)
    takes_value = _TAKES_VALUE.get(program, frozenset())
    options: dict[str, list[str]] = {}
    operands: list[Word] = []
    doubtful: set[int] = set()
    words = iter(command.unwrapped[1:])
    for word in words:
        if word.text == "--":
            options["--"] = [""]
            operands += words
        elif word.text[:1] != "-" or word.text == "-":
            if program == "cargo" and word.text[:1] == "+":
                continue
            if program == "git" and not operands:
                takes_value = _TAKES_VALUE.get(f"git {word.text}", frozenset())
            operands.append(word)
        else:
            doubtful.discard(len(operands))
            for name, value in _options_in(word.text, takes_value, program not in _ONE_DASH):
                if value is None and name in takes_value:
                    given = next(words, Word(""))
                    value = given.text
                    if (program, name) == ("git", "-C") and not operands:
                        command = replace(command, cwd=command.folder_named(given))
                elif value is None and program not in _ABBREVIATES and not _SWITCH.fullmatch(name):
                    doubtful.add(len(operands))
                options.pop(name.replace("--no-", "--", 1) if name[:5] == "--no-" else "", None)
                options.setdefault(name, []).append(value or "")
    if program == "find":
        operands = list(found_by(command))
    return Usage(command, program, options, tuple(operands), frozenset(doubtful))


def _options_in(
    text: str, takes_value: frozenset[str], joins: bool
) -> Iterator[tuple[str, str | None]]:
    """Each option in one argument, with the value that is joined to it."""
    name, equals, value = text.partition("=")
    if text[:2] == "--" or not joins or len(text) == 2:
        yield name, value if equals else None
        return
    # A rule may name an option such as `-destroy`, of a program that is not known to have those.
    yield name, value
    for at, letter in enumerate(text[1:20], 2):
        if f"-{letter}" in takes_value:
            yield f"-{letter}", text[at:] or None
            return
        yield f"-{letter}", "" if text[at:] else None


def is_one_of(text: str, names: str) -> bool:
    """`names` is such as `rm|mkfs*`."""
    return _is_one_of(text[:_MAX_NAME_CHARS], names)


@lru_cache(maxsize=8192)
def _is_one_of(text: str, names: str) -> bool:
    return any(
        fnmatchcase(text, name) if "*" in name else text == name for name in names.split("|")
    )
