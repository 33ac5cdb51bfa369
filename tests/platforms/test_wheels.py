"""Nobody needs a compiler: each dependency has a wheel for each system and Python that we name."""

import subprocess
import tomllib

import pytest

from tests.harness.home import BIN, CALLER_ENV
from tests.harness.tools import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
PYTHONS = [it.rpartition(" ")[2] for it in PROJECT["classifiers"] if "Python :: 3." in it]
SYSTEMS = [
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "aarch64-manylinux_2_28",
    "x86_64-manylinux_2_28",
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("wheels")


@pytest.mark.heavy
@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_dependency_can_be_downloaded_as_a_wheel(tmp_path, cache, system, python):
    target = ["--python-platform", system, "--python-version", python, "--target", tmp_path]
    options = ["--python", BIN / "python", "--only-binary", ":all:", "--cache-dir", cache]

    done = subprocess.run(
        [BIN / "uv", "pip", "install", *target, *options, "-r", CHECKOUT / "pyproject.toml"],
        env=CALLER_ENV | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert (tmp_path / "cryptography").is_dir()
