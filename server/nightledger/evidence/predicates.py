"""Predicates: questions about the project that a program can answer, and their receipts."""

import contextlib
import hashlib
import json
import os
import re
from enum import StrEnum
from typing import Any

import rfc8785

from nightledger import __version__
from nightledger.checks.preview import Redact, preview
from nightledger.errors import NightledgerError
from nightledger.evidence import files, json_text
from nightledger.ledger.model import Model
from nightledger.policy.redaction import REDACTED
from nightledger.system.clock import timestamp
from nightledger.worktree.git import GitError
from nightledger.worktree.project import Project

RECEIPT_VERSION = 1
MAX_JSON_MB = 32
MAX_ARGUMENT_CHARS = 4096


class Type(StrEnum):
    FILE_SHA256_EQUALS = "file_sha256_equals"
    JSON_FIELD_EQUALS = "json_field_equals"
    GIT_COMMIT_PRESENT = "git_commit_present"


class PredicateState(StrEnum):
    """In the order of their exit statuses."""

    PASS = "PASS"
    FAIL = "FAIL"
    UNKNOWN = "UNKNOWN"


_ARGUMENTS = {
    Type.FILE_SHA256_EQUALS: ("path", "expected"),
    Type.JSON_FIELD_EQUALS: ("path", "field", "expected"),
    Type.GIT_COMMIT_PRESENT: ("commit",),
}
_PRESENT = "present"


class Predicate(Model):
    type: str
    path: str | None = None
    field: str | None = None
    expected: str | None = None
    commit: str | None = None

    @property
    def subject(self) -> str:
        return " ".join(filter(None, (self.path, self.field, self.commit)))


class PredicateReceipt(Model):
    """`hash` is the SHA-256 of the other fields in canonical JSON (RFC 8785)."""

    v: int
    time: str
    evaluator: str
    type: str
    path: str | None
    field: str | None
    commit: str | None
    expected: str
    measured: str | None
    reason: str | None
    state: str
    exit_status: int
    hash: str

    @property
    def subject(self) -> str:
        return " ".join(filter(None, (self.path, self.field, self.commit)))


class Measurement(Model):
    """What a predicate found, unredacted. Without a `value`, `reason` says why."""

    state: PredicateState
    value: str | None = None
    reason: str | None = None


def make_predicate(kind: str, spelling: str = "--{}", **given: str | None) -> Predicate:
    """A predicate whose arguments are sound. `spelling` is how the user names an argument."""
    if kind not in _ARGUMENTS:
        raise NightledgerError(f"There is no predicate {kind!r}. Use {', '.join(Type)}.")
    wanted, arguments = _ARGUMENTS[Type(kind)], {}
    for name, value in (dict.fromkeys(wanted) | given).items():
        if (value is None) == (name in wanted):
            names = ", ".join(map(spelling.format, wanted))
            raise NightledgerError(f"{kind} takes exactly these arguments: {names}.")
        try:
            arguments[name] = None if value is None else _checked(kind, name, value)
        except ValueError as error:
            raise NightledgerError(f"{spelling.format(name)} {error}.") from None
    return Predicate(type=kind, **arguments)


def checked_sha256(text: str) -> str:
    digest = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise ValueError("must be a SHA-256, which has 64 hex digits")
    return digest


def measure(project: Project, predicate: Predicate) -> Measurement:
    path, expected = predicate.path or "", predicate.expected or ""
    try:
        match predicate.type:
            case Type.FILE_SHA256_EQUALS:
                digest = files.sha256_of(project.root, path)
                return _compared(digest == expected, digest)
            case Type.JSON_FIELD_EQUALS:
                text = files.read_text(project.root, path, MAX_JSON_MB)
                return _json_field(text, predicate.field or "", expected)
            case Type.GIT_COMMIT_PRESENT:
                return _commit(project, predicate.commit or "")
    except files.UnreadableError as error:
        return _unknown(f"the file {error.problem}")
    except GitError:
        return _unknown("git cannot read the repository")
    return _unknown("this version of Nightledger does not know the predicate")


def receipt_for(predicate: Predicate, found: Measurement, redact: Redact) -> PredicateReceipt:
    expected, value = predicate.expected, found.value
    if predicate.field is not None:
        expected, value = (shown_value(predicate.field, it, redact) for it in (expected, value))
    fields: dict[str, Any] = {
        "v": RECEIPT_VERSION,
        "time": timestamp(),
        "evaluator": f"nightledger {__version__}",
        "type": predicate.type,
        "path": predicate.path,
        "field": predicate.field,
        "commit": predicate.commit,
        "expected": _PRESENT if expected is None else expected,
        "measured": value,
        "reason": found.reason,
        "state": found.state.value,
        "exit_status": list(PredicateState).index(found.state),
    }
    return PredicateReceipt(**fields, hash=hashlib.sha256(rfc8785.dumps(fields)).hexdigest())


def shown_value(field: str, value: str | None, redact: Redact) -> str | None:
    """A value may be a secret by its own look, or by the name of its field."""
    if value is None:
        return None
    named = f"{field}=value"
    return preview(value, redact) if redact(named) == named else REDACTED


def _checked(kind: str, name: str, value: str) -> str:
    if len(value) > MAX_ARGUMENT_CHARS:
        raise ValueError(f"is longer than {MAX_ARGUMENT_CHARS} characters")
    if value != value.encode(errors="replace").decode():
        raise ValueError("is not UTF-8")
    if name == "path":
        return files.checked_path(value)
    if name == "commit":
        # A name such as HEAD moves, so a receipt for it would prove nothing.
        if not re.fullmatch(r"[0-9a-f]{4,64}", value := value.strip().lower()):
            raise ValueError("must be a commit's id in hex, as `git rev-parse HEAD` prints it")
    elif name == "field" and not value:
        raise ValueError("is empty")
    return checked_sha256(value) if kind == Type.FILE_SHA256_EQUALS else value


def _compared(matches: bool, value: str) -> Measurement:
    return Measurement(state=PredicateState.PASS if matches else PredicateState.FAIL, value=value)


def _unknown(reason: str) -> Measurement:
    return Measurement(state=PredicateState.UNKNOWN, reason=reason)


def _json_field(text: str, field: str, expected: str) -> Measurement:
    try:
        value = _field_of(json_text.load(text), field)
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except ValueError as error:
        return _unknown(f"the file {error}")
    except LookupError:
        return _unknown("the file has no such field")
    except RecursionError:
        return _unknown("the file is nested too deeply")
    with contextlib.suppress(ValueError, RecursionError):
        if _same(value, json_text.load(expected)):
            return _compared(True, shown)
    return _compared(value == expected, shown)


def _field_of(value: object, field: str) -> object:
    """Takes `a.b.0`, `a.b[0]`, and for keys with dots a JSON Pointer such as `/a/b.c/0`."""
    if isinstance(value, dict) and field in value:
        return value[field]
    if field.startswith("/"):
        keys = [key.replace("~1", "/").replace("~0", "~") for key in field.split("/")[1:]]
    else:
        keys = re.sub(r"\[(\d+)\]", r".\1", field).removeprefix(".").split(".")
    for key in keys:
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)]
        elif isinstance(value, dict):
            value = value[key]
        else:
            raise LookupError
    return value


def _same(one: object, other: object) -> bool:
    """Python alone would take `true` for 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def _commit(project: Project, start: str) -> Measurement:
    """Git keeps a dropped commit for weeks, so it counts only while a ref or HEAD leads to it."""
    if project.repository is None:
        return _unknown("the project has no git repository")
    git = project.git()
    # Unlike a revision, this cannot be taken for a branch that has such a name.
    objects = git.run("rev-parse", f"--disambiguate={start}")
    kinds = os.fsdecode(git.run("cat-file", "--batch-check", stdin=objects)).splitlines()
    commits = [line.split()[0] for line in kinds if " commit " in line]
    if len(commits) > 1:
        return _unknown("several commits start with these digits")
    if not commits:
        if git.ask("rev-parse", "--is-shallow-repository") == "true":
            return _unknown("this shallow clone does not have the commit")
        return _compared(False, "absent")
    dropped = git.run("rev-list", "-n1", commits[0], "--not", "--all", "--")
    return _compared(not dropped, "on no branch or tag" if dropped else _PRESENT)
