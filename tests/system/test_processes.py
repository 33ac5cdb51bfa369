"""What macOS and Windows say of a process, as their own sources have it."""

import os
import sys

import psutil
import pytest

from nightledger.system import processes


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_setting_the_clock_does_not_turn_a_process_into_another(monkeypatch, system):
    monkeypatch.setattr(sys, "platform", system)
    identity, booted = processes.identify(os.getpid()), psutil.boot_time()
    as_first_released = (identity[0], identity[1] - booted)
    assert processes.is_alive(as_first_released)

    monkeypatch.setattr(psutil, "boot_time", lambda: booted + 60)

    assert processes.is_alive(identity)
    assert not processes.is_alive((identity[0], identity[1] + 30))
