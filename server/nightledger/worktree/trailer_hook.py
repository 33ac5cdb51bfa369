"""Put the trailer step into git's prepare-commit-msg hook, beside whatever is there.

That hook runs under --no-verify too. It gets one portable line, as it may be a committed file.
What names this machine's Python is a script of its own in git's folder.
"""

import os
import re
import shlex
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.system.files import write_atomically
from nightledger.worktree.project import Project, Repository

_HOOK = "prepare-commit-msg"
_SCRIPT = "nightledger-trailers"
_SET_ASIDE = ".before-nightledger"
_SHELL = re.compile(rb"#!\s*\S*/(env\s+)?(sh|bash|dash|ksh|zsh)\b[^\n\r]*\n")
_RUN = b'sh "$(git rev-parse --git-common-dir)/hooks/%s"' % _SCRIPT.encode()
# If the commit may be an agent's, this runs the rest of the hook first, so that the trailers end up
# last. Nothing of Nightledger's can fail the commit.
_LINE = (
    b'[ -n "${NIGHTLEDGER_IN_HOOK-}" ] || ! %s 2>/dev/null || '
    b'{ NIGHTLEDGER_IN_HOOK=1 "$0" "$@" || exit; %s "$1" 2>/dev/null || :; exit 0; } '
    b"# Added by Nightledger\n" % (_RUN, _RUN)
)
# With no argument it only asks whether an agent is at work, which spares a person's commit Python.
_SCRIPT_TEXT = """\
[ $# = 0 ] || exec {command} "$1"
[ -z "${{CLAUDECODE-}}${{NIGHT_LOOP_RUN-}}" ] || exit 0
for ledger in "$(dirname "$0")"/../nightledger/*/ledger; do
    for file in "$ledger"/*.jsonl; do :; done
    tail -n 200 "$file" | grep '"agent":"' | tail -n 1 | grep -q '"kind":"call_' && exit 0
done
exit 1
"""
_OWN_HOOK = b'#!/bin/sh\n%s[ ! -x "$0%s" ] || exec "$0%s" "$@"\n' % (
    _LINE,
    *[_SET_ASIDE.encode()] * 2,
)


def hook_file(project: Project) -> Path:
    folder = project.git().ask("rev-parse", "--git-path", "hooks") or ".git/hooks"
    return Path(os.path.normpath(project.root / folder / _HOOK))


def install(project: Project, repository: Repository, command: list[str]) -> list[Path]:
    """`command` is run with the message file. Gives the files that may have changed."""
    hook, script = hook_file(project), _script(repository)
    for file in (hook, script):
        file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(script, os.fsencode(_SCRIPT_TEXT.format(command=shlex.join(command))), 0o644)
    text = _text(hook)
    shebang = _SHELL.match(text) if os.access(hook, os.X_OK) else None
    if _LINE not in text and shebang:
        write_atomically(hook, shebang[0] + _LINE + text[shebang.end() :], _mode(hook))
    elif _LINE not in text:
        if os.path.lexists(hook):
            hook.replace(_set_aside(hook))
        write_atomically(hook, _OWN_HOOK, 0o755)
    return [hook, _set_aside(hook), script]


def remove(project: Project, repository: Repository) -> list[Path]:
    """Leave the hook as it was before. Gives the files that may have changed."""
    hook, script = hook_file(project), _script(repository)
    if not script.exists():
        return []
    script.unlink()
    text = _text(hook)
    if text == _OWN_HOOK:
        hook.unlink()
        if os.path.lexists(_set_aside(hook)):
            _set_aside(hook).replace(hook)
    elif _LINE in text:
        write_atomically(hook, text.replace(_LINE, b""), _mode(hook))
    return [hook, _set_aside(hook), script]


def _script(repository: Repository) -> Path:
    return repository.common_dir / "hooks" / _SCRIPT


def _set_aside(hook: Path) -> Path:
    return hook.with_name(hook.name + _SET_ASIDE)


def _text(hook: Path) -> bytes:
    """What a link leads to may be other hooks' code too, so it is never edited."""
    return hook.read_bytes() if hook.is_file() and not hook.is_symlink() else b""


def _mode(hook: Path) -> int:
    return hook.stat().st_mode & 0o777


def repository_for_trailers(project: Project) -> Repository:
    if project.repository is None:
        raise NightledgerError("--trailers is for commits, and there is no git here. Leave it out.")
    hooks = hook_file(project).parent
    if hooks.exists() and not hooks.is_dir():
        raise NightledgerError(f"core.hooksPath is {hooks}, so git runs no hook. Unset it first.")
    return project.repository
