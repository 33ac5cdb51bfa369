"""See through the programs that only start another, such as `sudo` and `uv run`."""

import posixpath
import re

_MAX_WRAPPERS = 16

# Their leading words, and their options that take a value.
_WRAPPERS: dict[tuple[str, ...], frozenset[str]] = {
    tuple(words.split()): frozenset(options.split())
    for words, options in {
        "command": "",
        "exec": "",
        "time": "",
        "nohup": "",
        "setsid": "",
        "nice": "-n",
        "ionice": "-c -n",
        "caffeinate": "-t -w",
        "builtin": "",
        "busybox": "",
        "env": "-u --unset -C --chdir",
        "sudo": "-u -g -p -C -D -R -T -U --user --group",
        "doas": "-u",
        "pkexec": "--user",
        "unbuffer": "",
        "strace": "-e -o -p -s",
        "wsl": "-d -u --distribution --user --cd",
        "timeout": "-s -k --signal --kill-after",
        "uv run": "--with --python -p --extra --group --package --project --env-file"
        " --directory --with-requirements --with-editable --only-group --no-group"
        " --no-extra --index",
        "uv tool run": "--with --from --python -p",
        "uvx": "--with --from --python -p",
        "pipx run": "--spec",
        "poetry run": "",
        "pipenv run": "",
        "pdm run": "",
        "hatch run": "",
        "conda run": "-n --name -p --prefix",
        "coverage run": "--source --rcfile --include --omit --data-file",
        "xvfb-run": "-s -n",
        "stdbuf": "",
        "cross-env": "",
        "c8": "-r --reporter",
        "nyc": "-r --reporter",
        "npx": "-p --package",
        "bunx": "",
        "npm exec": "",
        "pnpm exec": "",
        "pnpm dlx": "",
        "yarn exec": "",
        "yarn dlx": "",
        "bundle exec": "",
        "corepack": "",
        "rtk": "",
        "rtk proxy": "",
    }.items()
}


def program_at(words: tuple[str, ...]) -> int:
    """Which of a command's words names the program that does the work."""
    at = 0
    for _ in range(_MAX_WRAPPERS if words else 0):
        inner = _wrapped((posixpath.basename(words[at]), *words[at + 1 :]))
        if not 0 < inner < len(words) - at:
            break
        at += inner
    return at


def _wrapped(argv: tuple[str, ...]) -> int:
    """Where the wrapped command starts, or 0 if this is no wrapper."""
    if re.fullmatch(r"python[\d.]*|py", argv[0]):
        at = 1
        while at < len(argv) and argv[at].startswith("-") and argv[at] not in ("-m", "-c"):
            at += 2 if argv[at] in ("-X", "-W") else 1
        return at + 1 if argv[at : at + 1] == ("-m",) else 0
    if argv[:2] == ("command", "-v"):
        return 0
    at = next((length for length in (3, 2, 1) if argv[:length] in _WRAPPERS), 0)
    if at == 0 or at > len(argv):
        return 0
    takes_value = _WRAPPERS[argv[:at]]
    while at < len(argv) and re.match(r"-|\w+=", argv[at]):
        at += 2 if argv[at] in takes_value else 1
    return at + 1 if argv[0] == "timeout" else at
