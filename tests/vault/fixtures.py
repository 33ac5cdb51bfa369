"""Fixtures for the tests of all that reads the vault."""

import pytest

from nightledger.vault import passphrases
from tests.harness.in_process import in_process
from tests.vault import keychains


@pytest.fixture
def quick_passphrases(monkeypatch):
    """The frozen sample and the tests through real processes pay the true cost."""
    monkeypatch.setattr(passphrases, "_MEMORY_KIB", 64)


@pytest.fixture
def use_keychain(monkeypatch):
    def use(backend="Working"):
        for name, value in keychains.variables(backend).items():
            monkeypatch.setenv(name, value)

    return use


@pytest.fixture
def passphrase(quick_passphrases, monkeypatch):
    monkeypatch.setenv("NIGHTLEDGER_PASSPHRASE", "open sesame")


@pytest.fixture
def keyless(tmp_path, home):
    with in_process(tmp_path / "project", home, {"src/a.py": "a = 1\n"}) as project:
        yield project


@pytest.fixture
def vaulted(passphrase, keyless):
    """A project whose `init` found a passphrase in the environment."""
    return keyless
