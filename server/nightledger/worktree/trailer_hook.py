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
_SET_ASIDE = f"{_HOOK}.before-nightledger"
# Lists the projects that rely on a hook in a folder that they share.
_USERS = f"{_HOOK}.nightledger-projects"
# The pre-commit framework goes on running a hook that it has renamed. Lefthook does not.
_CHAINED, _RETIRED = f"{_HOOK}.legacy", f"{_HOOK}.old"
_SHELL = re.compile(rb"#!\s*\S*/(env\s+)?(sh|bash|dash|ksh|zsh)\b[^\n\r]*\n")
_RUN = b'sh "$(git rev-parse --git-common-dir)/hooks/%s"' % _SCRIPT.encode()
_OUR_LINE = re.compile(rb"(?m)^.*NIGHTLEDGER_IN_HOOK.*# Added by Nightledger\r?\n")
# With no argument it only asks whether an agent is at work, which spares a person's commit Python.
_SCRIPT_TEXT = """\
[ $# = 0 ] || exec {command} "$@"
[ -z "${{CLAUDECODE-}}${{NIGHT_LOOP_RUN-}}" ] || exit 0
for ledger in "$(dirname "$0")"/../nightledger/*/ledger; do
    for file in "$ledger"/*.jsonl; do :; done
    tail -n 200 "$file" | grep '"agent":"' | tail -n 1 | grep -q '"kind":"call_' && exit 0
done
exit 1
"""
_RUN_SET_ASIDE = f"""\
# The hook that was here runs from a twin of this folder, to keep its name and its neighbours.
here=$(CDPATH= cd "$(dirname "$0")" && pwd)
[ -x "$here/{_SET_ASIDE}" ] || exit 0
twin=$(mktemp -d "$here.XXXXXX") || exec "$here/{_SET_ASIDE}" "$@"
trap 'rm -rf "$twin"' EXIT
trap 'exit 1' HUP INT TERM
ln -s "$here"/* "$twin" && ln -sf "$here/{_SET_ASIDE}" "$twin/{_HOOK}" && "$twin/{_HOOK}" "$@"
""".encode()
# All that is left of a hook of Nightledger's own, of this release or the first, without the line.
_OWN_HOOKS = (
    b"#!/bin/sh\n" + _RUN_SET_ASIDE,
    b'#!/bin/sh\n[ ! -x "$0.before-nightledger" ] || exec "$0.before-nightledger" "$@"\n',
    b"",
)


def hook_file(project: Project) -> Path:
    """Husky writes its own hooks anew at each `npm install`. They run the user's, one folder up."""
    folder = _hooks_folder(project)
    return (folder.parent if _is_huskys(folder) else folder) / _HOOK


def install(project: Project, repository: Repository, command: list[str]) -> list[Path]:
    """`command` is run with the hook's arguments. Gives the files that may have changed."""
    hook, script = hook_file(project), _script(repository)
    changed = _take_out(project, repository)
    for file in (hook, script):
        file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(script, os.fsencode(_SCRIPT_TEXT.format(command=shlex.join(command))), 0o644)
    text = _text(hook)
    shebang = _SHELL.match(text)
    if _is_huskys(_hooks_folder(project)) and not hook.is_symlink():
        at = shebang.end() if shebang else 0
        mode = _mode(hook) if hook.exists() else 0o644
        write_atomically(hook, text[:at] + _line(b"sh -e ") + text[at:], mode)
    elif shebang and os.access(hook, os.X_OK):
        write_atomically(hook, shebang[0] + _line() + text[shebang.end() :], _mode(hook))
    else:
        if os.path.lexists(hook):
            hook.replace(hook.with_name(_SET_ASIDE))
        write_atomically(hook, b"#!/bin/sh\n" + _line() + _RUN_SET_ASIDE, 0o755)
    if not any(map(hook.is_relative_to, (repository.top, repository.common_dir))):
        _list_users(hook, {*_users(hook), str(script)})
    return [*changed, hook.with_name(_USERS), script]


def remove(project: Project, repository: Repository) -> list[Path]:
    """Leave the hook as it was before. Gives the files that may have changed."""
    hook, script = hook_file(project), _script(repository)
    if not script.exists():
        return []
    script.unlink()
    _list_users(hook, others := _users(hook))
    changed = [] if others else _take_out(project, repository)
    return [*changed, hook.with_name(_USERS), script]


def is_wanted(repository: Repository) -> bool:
    return _script(repository).exists()


def is_in_place(project: Project) -> bool:
    """Whether git would get to the line."""
    hook, first = hook_file(project), _hooks_folder(project) / _HOOK
    texts = [_text(hook), _text(first)]
    if b"hook-impl" in texts[0]:
        texts.append(_text(hook.with_name(_CHAINED)))
    return os.access(first, os.X_OK) and any(map(_OUR_LINE.search, texts))


def repository_for_trailers(project: Project) -> Repository:
    if project.repository is None:
        raise NightledgerError("--trailers is for commits, and there is no git here. Leave it out.")
    hooks = _hooks_folder(project)
    if hooks.exists() and not hooks.is_dir():
        raise NightledgerError(f"core.hooksPath is {hooks}, so git runs no hook. Unset it first.")
    return project.repository


def _line(shell: bytes = b"") -> bytes:
    """If the commit may be an agent's, the rest of the hook runs first, so the trailers are last.

    Nothing of Nightledger's can fail the commit.
    """
    return (
        b'[ -n "${NIGHTLEDGER_IN_HOOK-}" ] || ! %s 2>/dev/null || '
        b'{ NIGHTLEDGER_IN_HOOK=1 %s"$0" "$@" || exit; %s "$@" 2>/dev/null || :; exit 0; } '
        b"# Added by Nightledger\n" % (_RUN, shell, _RUN)
    )


def _take_out(project: Project, repository: Repository) -> list[Path]:
    """From wherever a hook manager, or a change of `core.hooksPath`, may have left the line."""
    folders = (hook_file(project).parent, _hooks_folder(project), _script(repository).parent)
    changed = []
    for folder in dict.fromkeys(folders):
        aside = folder / _SET_ASIDE
        for hook in (folder / name for name in (_HOOK, _CHAINED, _RETIRED)):
            changed.append(hook)
            rest, found = _OUR_LINE.subn(b"", _text(hook))
            if found and rest not in _OWN_HOOKS:
                write_atomically(hook, rest, _mode(hook))
            elif found and os.path.lexists(aside):
                aside.replace(hook)
            elif found:
                hook.unlink()
        changed.append(aside)
    return changed


def _hooks_folder(project: Project) -> Path:
    folder = project.git().ask("rev-parse", "--git-path", "hooks") or ".git/hooks"
    return Path(os.path.normpath(project.root / folder))


def _is_huskys(folder: Path) -> bool:
    return folder.name == "_" and (folder / "h").is_file()


def _users(hook: Path) -> set[str]:
    """Their scripts, as far as those are still there."""
    return set(filter(os.path.exists, os.fsdecode(_text(hook.with_name(_USERS))).splitlines()))


def _list_users(hook: Path, scripts: set[str]) -> None:
    if scripts:
        write_atomically(hook.with_name(_USERS), os.fsencode("\n".join(sorted(scripts)) + "\n"))
    elif hook.with_name(_USERS).exists():
        hook.with_name(_USERS).unlink()


def _script(repository: Repository) -> Path:
    return repository.common_dir / "hooks" / _SCRIPT


def _text(hook: Path) -> bytes:
    """What a link leads to may be other hooks' code too, so it is never edited."""
    return hook.read_bytes() if hook.is_file() and not hook.is_symlink() else b""


def _mode(hook: Path) -> int:
    return hook.stat().st_mode & 0o777
