"""The commands that a project's own files suggest for `checks`. They are shown, never run."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from nightledger.system.files import read_regular
from nightledger.text import decode

_MAX_BYTES = 2**20
_TASKS = ("lint", "typecheck", "check", "test")
# Each command, with a file that speaks for it and a pattern for that file's text.
_SIGNS = (
    ("ruff check .", "pyproject.toml", r"^\[tool\.ruff"),
    ("ruff check .", "ruff.toml", "."),
    ("mypy .", "pyproject.toml", r"^\[tool\.mypy"),
    ("mypy .", "mypy.ini", "."),
    ("pytest -q", "pyproject.toml", r"^\[tool\.pytest"),
    ("pytest -q", "pytest.ini", "."),
    ("pytest -q", "setup.cfg", r"^\[tool:pytest"),
    ("go vet ./...", "go.mod", "."),
    ("go test ./...", "go.mod", "."),
    ("cargo clippy", "Cargo.toml", "."),
    ("cargo test", "Cargo.toml", "."),
)
_LOCKFILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


def suggested_checks(root: Path) -> list[str]:
    """A project's own tasks know its options, so they come before the bare tools."""
    makefile = _text(root / "Makefile")
    targets = [f"make {task}" for task in _TASKS if re.search(rf"(?m)^{task} *:(?!=)", makefile)]
    tools = [line for line, name, sign in _SIGNS if re.search(sign, _text(root / name), re.M)]
    return targets or list(dict.fromkeys((*_package_scripts(root), *tools)))


def _package_scripts(root: Path) -> Iterator[str]:
    manager = next((name for file, name in _LOCKFILES.items() if (root / file).exists()), "npm")
    # Whatever is wrong with the file is its own tool's to report.
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        scripts = json.loads(_text(root / "package.json"))["scripts"]
        for task in _TASKS:
            if task in scripts and "no test specified" not in scripts[task]:
                yield f"{manager} run {task}"


def _text(path: Path) -> str:
    try:
        return decode(read_regular(path, _MAX_BYTES) or b"", "replace")
    except OSError:
        return ""
