"""What well-known programs do to the worktree."""

import re
from collections.abc import Sequence

from nightledger.shell.model import Command, Word

Argv = tuple[str, ...]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HARMLESS = _names(
    ": [ [[ basename cat cd cmp column cut date df diff dirname du echo exit export false file "
    "grep head hostname id jq kill less ls lsof md5sum nl popd printenv printf ps pushd pwd read "
    "readlink realpath rg seq set sha256sum sleep stat tail test tr tree true type uname unset "
    "wait wc which whoami command mkdir mypy pyright flake8 pylint"
)
# These write only when given one of these options.
_WRITES_WITH = {
    "sed": r"-[a-zA-Z]*i.*|--in-place.*",
    "sort": r"-o.*|--output.*",
    "find": r"-delete|-exec.*|-ok.*|-fprint.*",
    "curl": r"-[a-zA-Z]*[oO].*|--output.*|--remote-name.*",
    "awk": r"-i|.*(>|system).*",
}
# These write only the paths that they are given.
_WRITES_OPERANDS = _names("chmod cp ln mv rm rmdir sed tee touch truncate unlink")
# These only set the shell up, or start a branch where HEAD is.
_PREPARES = re.compile(
    r"(source|\.) (.*/)?(activate|nvm\.sh|\.cargo/env)|deactivate|(conda|mamba) activate( \S+)?"
    r"|nvm use( \S+)?|git (checkout( -q)? -q?b|switch( -q)? -q?c) \S+"
)
_GIT_LEAVES_FILES = _names(
    "add blame branch commit describe diff fetch grep log ls-files push reflog remote rev-list "
    "rev-parse shortlog show status tag"
)
NETWORK = _names("curl wget ssh scp rsync nc ftp sftp")

_JS_LOCKS = "package-lock.json npm-shrinkwrap.json"
_LOCKFILES = {
    program: tuple(names.split())
    for program, names in {
        "npm": _JS_LOCKS,
        "pnpm": "pnpm-lock.yaml",
        "yarn": "yarn.lock",
        "bun": "bun.lock bun.lockb",
        "deno": "deno.lock",
        "uv": "uv.lock",
        "poetry": "poetry.lock",
        "pdm": "pdm.lock",
        "pipenv": "Pipfile.lock",
        "pixi": "pixi.lock",
        "cargo": "Cargo.lock",
        "go": "go.sum go.work.sum",
        "bundle": "Gemfile.lock",
        "composer": "composer.lock",
        "mix": "mix.lock",
        "pod": "Podfile.lock",
        "swift": "Package.resolved",
        "dart": "pubspec.lock",
        "flutter": "pubspec.lock",
        "dotnet": "packages.lock.json",
        "nix": "flake.lock",
        "terraform": ".terraform.lock.hcl",
    }.items()
}
# With these a package manager runs the project's own code, which may write anything.
_RUNS_CODE = _names("run run-script exec x dlx start task generate")
_FIXERS = re.compile(
    r"(black|isort|yapf|autopep8|autoflake|pyupgrade|docformatter|ruff|prettier|eslint|stylelint"
    r"|biome|dprint|oxlint|gofmt|goimports|gofumpt|golangci-lint|rustfmt|clang-format|rubocop"
    r"|standardrb|shfmt|stylua|taplo|ktlint|swiftformat|swiftlint|markdownlint|lint-staged"
    r"|pre-commit run|cargo (fmt|clippy|fix)|(go|deno|terraform|zig) fmt|(dotnet|dart|mix) format"
    r"|(npm run|pnpm( run)?|yarn( run)?|bun run|make)"
    r" (lint|format|fmt|fix|prettier)([:-]\S+)?)( |$)"
)


def git_arguments(command: Command) -> tuple[Command, Sequence[Word]]:
    """A git command's subcommand and its arguments, and the command as `-C` moves it."""
    words, at = command.unwrapped, 1
    while at + 1 < len(words) and words[at].text.startswith("-"):
        if words[at].text == "-C":
            command = Command(command.words, command.resolve(words[at + 1]))
        at += 2 if words[at].text in ("-C", "-c", "--git-dir", "--work-tree") else 1
    return command, words[at:]


def operands(words: Sequence[Word]) -> list[Word]:
    texts = [word.text for word in words]
    end = texts.index("--") if "--" in texts else len(words)
    return [word for word in words[:end] if not word.text.startswith("-")] + list(words[end + 1 :])


def written_words(command: Command) -> Sequence[Word] | None:
    """The arguments that name what a program writes, or None if it may write anything."""
    program, *arguments = command.argv or ("",)
    if not program or program in _HARMLESS or arguments in (["--version"], ["--help"]):
        return ()
    if _PREPARES.fullmatch(" ".join(command.argv)):
        return ()
    if program == "uniq":
        return operands(command.unwrapped[1:])[1:]
    if program == "git":
        words = git_arguments(command)[1]
        return () if words and words[0].text in _GIT_LEAVES_FILES else None
    option = _WRITES_WITH.get(program)
    if option and not any(re.fullmatch(option, argument) for argument in arguments):
        return ()
    if program == "sed":
        return _files_of_sed(command.unwrapped[1:])
    return operands(command.unwrapped[1:]) if program in _WRITES_OPERANDS else None


def _files_of_sed(words: Sequence[Word]) -> list[Word]:
    """Its script comes after `-e` or first, and macOS wants an empty suffix after `-i`."""
    scripts = {at + 1 for at, word in enumerate(words) if re.fullmatch(r"-[a-zA-Z]*e", word.text)}
    named = operands([word for at, word in enumerate(words) if at not in scripts and word.text])
    return named if scripts or any("--expression" in word.text for word in words) else named[1:]


def may_write(command: Command) -> bool:
    """Whether it may change a project's code. `tee` only keeps a log."""
    is_quiet = command.program in ("tee", "source", ".") or written_words(command) == ()
    return bool(command.output_files) or not is_quiet


def lockfiles(command: Command) -> tuple[str, ...]:
    """The lockfiles that the command's package manager may rewrite, also as `uv run` does."""
    wrapper = command.words[0].text if command.words else ""
    return (*_LOCKFILES.get(wrapper, ()), *_LOCKFILES.get(command.program, ()))


def manages_packages(argv: Argv) -> bool:
    if argv[:1] in (("pip",), ("pip3",)):
        return True
    script = argv[:1] in (("pnpm",), ("yarn",)) and argv[1:2] in (("build",), ("dev",))
    return bool(argv) and argv[0] in _LOCKFILES and not script and not _RUNS_CODE & set(argv[1:3])


def is_fixer(argv: Argv) -> bool:
    return bool(_FIXERS.match(" ".join(argv[:3])))


def names_a_fixer(text: str) -> bool:
    """For a script or a hook manager's settings."""
    words = re.findall(r"[\w:-]+", re.sub(r"(?m)^\s*#.*", "", text))
    return any(is_fixer(tuple(words[at : at + 3])) for at in range(len(words)))


def installs_hooks(argv: Argv) -> bool:
    return argv[:1] in (("husky",), ("pre-commit",), ("lefthook",)) or argv[:2] == ("git", "lfs")
