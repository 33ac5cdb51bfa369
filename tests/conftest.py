import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness.agent import Agent  # noqa: E402
from tests.harness.home import Home, inherited_variables  # noqa: E402
from tests.harness.project import Project  # noqa: E402

pytest_plugins = ["tests.policy.fixtures", "tests.vault.fixtures"]

# Real agents, editors, installs and rigs; fault runs; and whole nights with real processes.
_SLOW_FOLDERS = {"bad_input", "e2e", "faults", "lsp", "platforms", "recorder", "scenarios"}


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Each start of Nightledger as a process costs more than a whole test without one."""
    for item in items:
        if "make_project" in item.fixturenames or item.path.parent.name in _SLOW_FOLDERS:
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Home]:
    """Every test lives in a throwaway home, in this process too."""
    home = Home(tmp_path_factory.mktemp("home"))
    # Not the `monkeypatch` fixture: a test that calls its `undo` must not get the real home back.
    with pytest.MonkeyPatch.context() as patch:
        for name in inherited_variables():
            patch.delenv(name)
        for name, value in home.variables.items():
            patch.setenv(name, value)
        yield home


@pytest.fixture
def make_project(
    home: Home, tmp_path: Path, request: pytest.FixtureRequest
) -> Iterator[Callable[..., Project]]:
    """Makes a `Project` of a folder under `tmp_path`, and ends its processes afterwards."""
    with contextlib.ExitStack() as stack:

        def make(name: str | Path = "project") -> Project:
            project = stack.enter_context(contextlib.closing(Project(tmp_path / name, home)))
            project.forks = request.path.parent.name not in ("e2e", "platforms")
            return project

        yield make


@pytest.fixture
def repo(make_project: Callable[..., Project]) -> Project:
    """A repository with the seed files committed, before `nightledger init`."""
    return make_project().seed()


@pytest.fixture
def project(repo: Project) -> Project:
    """That repository after `nightledger init`, with the scope `src/**` and `tests/**`."""
    return repo.init()


@pytest.fixture
def agent(project: Project) -> Agent:
    """A session in `project`, in its first turn."""
    return project.agent()
