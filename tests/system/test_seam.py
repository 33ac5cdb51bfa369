"""What the seam promises, as far as Linux can show it. `make lint` keeps POSIX calls behind it."""

import os
import select
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nightledger.recorder import hook_client
from nightledger.system import loopback
from nightledger.system.programs import find_program
from nightledger.system.shell_paths import on_windows

IMPORT_ALL = """
import importlib, pkgutil, sys, nightledger
sys.modules.update(dict.fromkeys(["fcntl", "inotify_simple", "termios"]))
for module in pkgutil.walk_packages(nightledger.__path__, "nightledger."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""


def test_every_module_loads_without_the_posix_only_modules():
    done = subprocess.run([sys.executable, "-c", IMPORT_ALL], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_program_in_the_working_folder_is_not_found(tmp_path, monkeypatch):
    (tmp_path / "git").touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert find_program("git") is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_program("git") == str(tmp_path / "git")


def test_a_socket_is_reached_by_a_path_too_long_for_an_address(tmp_path, monkeypatch):
    folder = tmp_path / ("long" * 40)
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(hook_client, "socket_path", lambda _: os.fsencode(folder / "s"))
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind("s")
        listener.listen()
        listener.settimeout(60)
        answer = pool.submit(hook_client.exchange, b"root", b"ping", patience=60)
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            connection.sendall(b"+" + request.read())
        assert answer.result() == b"+root\0ping"


def test_on_loopback_each_side_must_show_its_secret(tmp_path):
    address = tmp_path / "address"
    listener = loopback.LoopbackListener(address)
    known = address.read_bytes()

    def meet(told):
        address.write_bytes(told)
        calling = pool.submit(loopback.connect, address, 60)
        with listener.socket.accept()[0] as connection:
            select.select([connection], [], [], 60)
            is_let_in = listener.greet(connection)
        if calling.exception() is None:
            calling.result().close()
        return is_let_in, calling.exception() is None

    with listener.socket, ThreadPoolExecutor() as pool:
        assert meet(known) == (True, True)
        assert meet(bytes(32) + known[32:]) == (False, False)
        assert meet(known[:32] + bytes(32) + known[64:]) == (True, False)


@pytest.mark.parametrize(
    "path", ["C:/a/b", "/C:/a/b", "/D:/work/C:/a/b", "/C/a/b", r"D:\work/C:/a/b"]
)
def test_each_spelling_of_a_drive_leads_to_it(path):
    assert on_windows(path) == "C:/a/b"
