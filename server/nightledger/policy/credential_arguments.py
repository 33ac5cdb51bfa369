"""The parts of a command line that may be a password or a key, though they have no known form."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from nightledger.policy.randomness import looks_random
from nightledger.policy.redaction import SECRET_NAME
from nightledger.shell import Command, Script, pipelines

# Programs, and their options that take a password.
_OPTIONS = [
    (re.compile(programs), frozenset(options.split()))
    for programs, options in {
        r"(redis|valkey|keydb)-\w+": "-a AUTH auth",
        r"mongo\w*|mysql\w*|mariadb[\w-]*|sshpass|twine|7za?|rar|unrar|cqlsh|cypher-shell": "-p",
        r"sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool": "-P",
        r"ldap\w+": "-w",
        r"security": "-w -p",
        r"curl": "-U --proxy-user -E --cert -b --cookie",
        r"lftp": "-u",
        r"openssl": "-k -K -pass -passin -passout -hmac",
        r"keytool|jarsigner": "-storepass -keypass -srcstorepass -deststorepass",
        r"ssh-keygen": "-N -P",
        r"smbclient|rpcclient": "-U",
        r"http|https|xh": "-a --auth",
        r"mysqladmin": "password",
        r"useradd|usermod": "-p",
    }.items()
]
_USER_OPTIONS = frozenset({"-u", "-U", "--user", "--username"})
_PASSWORD_OPTION = re.compile(r"--?(pass|pw|pin|otp|auth|key|apikey|from-literal)")
# With one of these as its program or subcommand, any later argument may be a credential.
_ABOUT_SECRETS = re.compile(
    r"login|signin|auth|authenticate|[\w-]*secret[\w-]*|\w*passwd|add_user|change_password|unseal"
    r"|put-parameter|(add-)?authtoken|(config|env):set|set-credentials|kv|variables|http-basic\S+"
    r"|dotenvx?|net|mc"
)
_PLAIN_ARGUMENT = re.compile(
    r"-[\w-]*|set|get|put|add|create|list|delete|generic|login|logout|status|token|refresh|switch"
)
# What these read is text to work on. Any other program may be reading a password.
_TEXT_TOOLS = re.compile(
    r"awk|cat|cut|[ef]?grep|rg|head|tail|jq|yq|sed|sort|uniq|tee|tr|wc|diff|patch|git|xargs|find|ls"
    r"|cd|mkdir|rm|cp|mv|touch|echo|printf|python[\d.]*|node|ruby|perl|(ba|z)?sh|pytest|go|cargo"
)
_ASSIGNMENT = re.compile(r"""\b(\w+)=(?:"([^"$]+)"|'([^']+)'|([^\s"'$&;|]+))""")
_COMMIT_CHARS = 40
_SEARCHED_CHARS = 2000


def named_credentials(text: str, script: Script) -> Iterator[str]:
    """Those that an option or a variable's name shows to be one."""
    for name, *values in _ASSIGNMENT.findall(text[:_SEARCHED_CHARS].partition("<<")[0]):
        if SECRET_NAME.search(name):
            yield "".join(values)
    for command in script.all_commands:
        yield from _after_options(command)


def possible_credentials(script: Script) -> Iterator[str]:
    """Also those that only may be: a preview can afford to lose a word."""
    for command in script.all_commands:
        yield from _after_options(command)
        if not _works_on_text(command):
            yield from _suspect_arguments(command)
        yield from (word.text for _, word in command.env if _looks_like_a_key(word.text))
    inner = (pipelines(Script(it.inner)) for it in script.all_commands if it.inner)
    for piped in chain(pipelines(script), *inner):
        readers = [at for at, command in enumerate(piped) if _may_read_a_password(command)]
        for source in piped[: readers[-1] + 1] if readers else ():
            yield source.stdin.strip()
            yield from (word.prints for word in source.inputs)
            if source.program in ("echo", "printf", "yes"):
                words = (word.text for word in source.unwrapped[1:] if word.literal)
                yield from (word for word in words if not word.startswith(("-", "%")))


def _after_options(command: Command) -> Iterator[str]:
    argv = command.argv
    options = {
        name for program, names in _OPTIONS if program.fullmatch(command.program) for name in names
    }
    if command.program not in ("docker", "podman") and not _TEXT_TOOLS.fullmatch(command.program):
        options |= {"-p", "-P"} if _USER_OPTIONS.intersection(argv) else set()
        options |= {
            name for word in argv if _PASSWORD_OPTION.fullmatch(name := word.partition("=")[0])
        }
    for at, word in enumerate(command.unwrapped[1:] if options else (), 1):
        name, _, value = word.text.partition("=")
        if name in options or argv[at - 1] in options:
            value = word.text if argv[at - 1] in options else value
        else:
            value = word.text[2:] if word.text[:2] in options else ""
        is_port = value.isdigit() and len(value) < 6
        if value and not is_port and not value.startswith(("$", "-")):
            yield value


def _suspect_arguments(command: Command) -> Iterator[str]:
    start = enumerate(pairwise(("", *command.argv[:5])))
    about = next((at for at, (a, b) in start if a[:1] != "-" and _ABOUT_SECRETS.fullmatch(b)), None)
    for at, word in enumerate(command.unwrapped[1:], 1):
        is_later = (about is not None and at > about) or _names_a_secret(command.argv[at - 1])
        if is_later and not (_PLAIN_ARGUMENT.fullmatch(word.text) or word.text.startswith("$")):
            yield word.text.partition("=")[2] if word.text.startswith("--") else word.text
        elif _looks_like_a_key(value := re.split(r"[=:] ?", word.text.rstrip("="))[-1]):
            is_commit = len(value) == _COMMIT_CHARS and command.program in ("gh", "glab")
            yield from () if is_commit or "sha256:" in word.text else (value,)


def _names_a_secret(word: str) -> bool:
    """As `--db-password`, `API_KEY` and `github.token` do."""
    is_name = re.fullmatch(r"[\w.-]{1,60}", word) and not word.endswith("stdin")
    return bool(is_name and SECRET_NAME.search(word))


def _works_on_text(command: Command) -> bool:
    is_setting = command.argv[1:2] in (("config",), ("credential",), ("login",))
    return bool(_TEXT_TOOLS.fullmatch(command.program)) and not is_setting


def _looks_like_a_key(text: str) -> bool:
    return re.fullmatch(r"[\w+-]{16,200}", text) is not None and looks_random(text)


def _may_read_a_password(command: Command) -> bool:
    """A program that is given one line, or that says what it wants."""
    wrapper = " ".join(word.text for word in command.words[:4])
    if re.match(r"sudo (.* )?(-\w*S|--stdin)", wrapper):
        return True
    if _works_on_text(command):
        return False
    says_so = any(_ABOUT_SECRETS.fullmatch(word) for word in command.argv[:5])
    return says_so or command.program == "git" or len(command.stdin.split()) <= 2
