"""`nightledger review`, in a real terminal."""

import os
import pty
import select
import signal
import subprocess

from tests.harness.project import APP
from tests.harness.waiting import HANG

FILE = "src/app.py"
SED = f"sed -i -e 2s/2/22/ -e s/9/99/ {FILE}"


def review(project, *answers):
    """Each answer is typed at the next prompt. With None, the person presses Ctrl-C."""
    ours, its = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its)
    env = project.env | {"TERM": "xterm", "COLUMNS": "200"}
    env.pop("NO_COLOR", None)
    screen, typed = "", 0
    with subprocess.Popen([project.program, "review"], cwd=project.root, env=env, **streams) as run:
        os.close(its)
        try:
            while select.select([ours], [], [], HANG)[0]:
                screen += os.read(ours, 65536).decode(errors="replace")
                if typed < min(screen.count(" quit") + screen.count(" anyway"), len(answers)):
                    keys, typed = answers[typed], typed + 1
                    os.write(ours, keys.encode()) if keys else run.send_signal(signal.SIGINT)
            run.kill()
        except OSError:
            pass  # The terminal has closed.
        os.close(ours)
    assert run.returncode == 0 and "Traceback" not in screen, screen
    return screen


def test_one_hunk_is_kept_and_the_next_reverted(project, agent):
    agent.bash(SED)
    agent.stop()

    screen = review(project, "ar")

    assert project.read(FILE) == APP.replace("two = 2", "two = 22")
    assert project.debrief()["verdict"] == "clean"
    shown = [SED, "\x1b[31m-two = 2", "\x1b[32m+two = 22", "2 left", "+nine = 99", "1 left"]
    places = [screen.index(text) for text in (*shown, "1 accepted, 1 reverted", "Clean")]
    assert places == sorted(places)


def test_undo_skip_and_interrupt_keep_what_was_decided(project, agent):
    agent.bash(f"{SED}; echo x >> src/a.py")
    agent.stop()

    # The arrow key ends in a letter too.
    review(project, "\x1b[1;2ar", "u", "a", "u", "s", "a", None)

    assert project.read("src/a.py").endswith("x\n")
    project.debrief().assert_unclaimed({"src/a.py": [3], FILE: [9]})


def test_a_whole_cause_is_one_decision_and_one_that_stays_bars_no_undo(project, agent):
    agent.bash(SED)
    agent.bash("echo '# more' >> .nightledger.yaml")
    agent.bash("echo x > .git/hooks/pre-commit")
    agent.stop()

    screen = review(project, "a", "a", "u", "u", "s", "R")

    assert "cannot be undone" in screen and "0 accepted, 2 reverted" in screen
    assert (project.read(FILE), project.debrief().codes) == (APP, {"guard-file-changed"})


def test_revert_during_a_turn_is_asked_about(project, agent):
    agent.bash(SED)

    screen = review(project, "r", "n", "r", "y", "q")

    assert "middle of a turn" in screen and "Nothing was written" in screen
    assert project.read(FILE) == APP.replace("= 9", "= 99")


def test_without_a_terminal_it_names_what_to_use(project):
    assert "accept PATH --lines A-B" in project.says("review", status=2)
