"""Fixtures for the tests of rules and of the commands about them."""

import json
import subprocess
from collections.abc import Callable, Iterator

import pytest

from tests.policy.hooks import Hooks, Json


@pytest.fixture
def start(make_project) -> Iterator[Callable[..., Hooks]]:
    """Starts a session in a new repository with these settings and further files."""
    started: list[Hooks] = []

    def begin(files: dict[str, Json] | None = None, **settings: object) -> Hooks:
        project = make_project()
        subprocess.run(["git", "init", "-q", project.root], check=True)
        for name, content in {".nightledger.yaml": settings, **(files or {})}.items():
            project.write(name, json.dumps({"version": 1} | content))
        started.append(Hooks(project.root))
        started[-1].send("SessionStart")
        return started[-1]

    yield begin
    for hooks in started:
        hooks.recorder.close()
