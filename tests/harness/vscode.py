"""A real VS Code (code-server in headless Chromium) with the packaged extension, and no network."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any, Self

import psutil

from tests.harness import tools
from tests.harness.home import CALLER_ENV
from tests.harness.project import Project
from tests.harness.waiting import HANG, has_ended, wait_until

STATUS = '[id="nightledger.nightledger.status"]'
PROBLEM = ".markers-panel .monaco-list-row"
TOAST = ".notification-toast"
ROW = ".sidebar .monaco-list-row"
LENS = ".codelens-decoration a"
TAB = ".tab.active"
ANSWER = ".interactive-response"
CHOICE = ".quick-input-list .monaco-list-row"
_INPUT = ".quick-input-box input"
AUTO_SAVE_MS = 300
_SETTINGS = {
    # With no graphics card, whatever moves or is drawn twice costs much of a test's time.
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "remote.autoForwardPorts": False,
    "workbench.reduceMotion": "on",
    # It would take the place of the command centre.
    "chat.agentsControl.enabled": "hidden",
    "extensions.autoCheckUpdates": False,
    # As in the desktop build.
    "files.autoSave": "off",
    "files.autoSaveDelay": AUTO_SAVE_MS,
    "telemetry.telemetryLevel": "off",
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}


def package(target: Path) -> Path:
    """Without the wheel, as the server is on PATH. test_install.py builds the whole."""
    argv = [tools.npm(), "run", "package", "--", target, "--no-wheel"]
    folder = tools.vscode_client()
    done = subprocess.run(argv, cwd=folder, env=CALLER_ENV, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return target


class VSCode:
    """`with VSCode(project, profile) as editor:` opens the project, which is not trusted yet."""

    def __init__(self, project: Project, profile: Path, settings: dict | None = None) -> None:
        argv = [*tools.unshare("--net"), tools.program("node", "install Node.js")]
        plan = {
            "ip": tools.ip(),
            "codeServer": tools.code_server(),
            "chromium": tools.chromium(),
            "playwright": tools.playwright(),
            "vsix": package(profile / "nightledger.vsix"),
            "profile": profile,
            "folder": project.root,
            "patience": HANG,
        }
        (profile / "data/User").mkdir(parents=True)
        (profile / "data/User/settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
        shutil.copytree(Path(__file__).with_name("chat_model"), profile / "extensions/chat-model")
        # The editor takes its PATH from a login shell.
        (project.home.path / ".profile").write_text(f"PATH={shlex.quote(project.env['PATH'])}\n")
        self._process = subprocess.Popen(
            [*argv, Path(__file__).with_suffix(".mjs"), json.dumps(plan, default=os.fspath)],
            cwd=profile,
            env=project.env | {"SHELL": "/bin/sh"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )

    def do(self, action: str, *args: str) -> Any:
        """See vscode.mjs for the actions. Those on an element wait for it."""
        print(json.dumps({"action": action, "args": args}), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        assert reply["ok"], reply["value"]
        return reply.get("value")

    def sees(self, selector: str, text: str = "") -> str:
        return self.do("appear", selector, text)

    def click(self, selector: str, text: str = "") -> None:
        self.do("click", selector, text)

    def press_button(self, title: str) -> None:
        self.click(f'.monaco-button:text-is("{title}"), .monaco-button:has(:text-is("{title}"))')

    def toggle(self, view: str) -> None:
        self.click(f'.pane-header .title:text-is("{view}")')

    def command(self, title: str) -> None:
        self._go_to(f">{title}")
        self.click(f'{CHOICE}:has(.label-name .monaco-highlighted-label :text-is("{title}"))')

    def open(self, path: str, line: int = 1) -> None:
        self._go_to(f"{path}:{line}")
        self.click(CHOICE, Path(path).name)
        self.sees(f'.monaco-editor.focused[data-uri$="/{path}"]')

    def answer(self, prompt: str, text: str) -> None:
        self.sees(".quick-input-widget", prompt)
        self.do("fill", _INPUT, text)
        self.do("press", "Enter")

    def chat(self, query: str) -> None:
        self.command("Send to the Chat")
        self.answer("The message", query)

    def quick_fix(self, title: str) -> None:
        self.do("press", "Control+.")
        self.sees(".action-widget .monaco-list-row", title)
        # The menu ignores the pointer until it has moved, so go by keyboard.
        while title not in self.sees(".action-widget .monaco-list-row.focused"):
            self.do("press", "ArrowDown")
        self.do("press", "Enter")

    def servers(self) -> list[psutil.Process]:
        """The language servers that this editor has running."""
        found = []
        for process in self._descendants():
            with contextlib.suppress(psutil.Error):
                if process.cmdline()[-1:] == ["lsp"]:
                    found.append(process)
        return found

    def _go_to(self, query: str) -> None:
        # A click, as keys would go to a web view that has the focus.
        self.click(".command-center-center")
        self.do("fill", _INPUT, query)

    def _descendants(self) -> list[psutil.Process]:
        return psutil.Process(self._process.pid).children(recursive=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        started = self._descendants()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=HANG)
        self._process.kill()
        for process in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        wait_until(lambda: all(map(has_ended, started)), "the editor to end")
