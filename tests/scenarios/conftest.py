import json
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness import tools
from tests.harness.folding_disk import folding_disk
from tests.harness.home import CALLER_ENV
from tests.harness.project import Project

# One scenario in so many runs as on a Mac, chosen by its name. 1 is all, and 0 none.
_AS_ON_A_MAC = int(CALLER_ENV.get("NIGHTLEDGER_TEST_AS_MAC", "0"))


@pytest.fixture(scope="session")
def disk(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    with folding_disk(tmp_path_factory.mktemp("folding")) as disk:
        yield disk


@pytest.fixture
def tmp_path(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest
) -> Path:
    """As on a Mac, it lies on a disk that ignores case, and is watched through `watchfiles`."""
    if not _AS_ON_A_MAC or zlib.crc32(request.node.name.encode()) % _AS_ON_A_MAC:
        return tmp_path
    monkeypatch.setitem(CALLER_ENV, "NIGHTLEDGER_WATCHER", "watchfiles")
    return Path(tempfile.mkdtemp(prefix="as-on-a-mac-", dir=request.getfixturevalue("disk")))


@pytest.fixture
def node_project(project: Project) -> Project:
    """A project whose lockfile lacks a local dependency, so `npm install` rewrites it offline."""
    tools.npm()
    package = {"name": "app", "version": "1.0.0"}
    return project.seed(
        {
            ".npmrc": "audit=false\nfund=false\nupdate-notifier=false\n",
            "package.json": json.dumps(package | {"dependencies": {"lib": "file:vendor/lib"}}),
            "package-lock.json": json.dumps(package | {"lockfileVersion": 3, "packages": {}}),
            "vendor/lib/package.json": json.dumps({"name": "lib", "version": "1.0.0"}),
        }
    )
