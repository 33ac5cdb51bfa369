"""Whatever happens on disk, the observer's tree is the one that git would list."""

import contextlib
import os
import random
import shutil

import psutil
import pytest

from nightledger.system.statuses import is_settled
from nightledger.worktree.contents import Contents, blob_id
from nightledger.worktree.observer import Observer
from nightledger.worktree.project import Project
from nightledger.worktree.watcher import CookieWatcher, InotifyWatcher
from tests.harness.waiting import wait_until

NAMES = ["a", "b", "c.log", "d e", os.fsdecode(b"\xff"), "数据"]
RULES = ["", "*.log\n", "b/\n", "/a\n!a/b\n", "*\n"]
WATCHERS = {
    "inotify": lambda project: InotifyWatcher(project.root),
    "cookie": lambda project: CookieWatcher(project.root, project.contents),
    "none": lambda project: None,
}


def disturb(root, dice, names):
    def anywhere():
        return root.joinpath(*dice.choices(names, k=dice.randint(1, 3)))

    path, action = anywhere(), dice.choice("wwwwrmlxi")
    with contextlib.suppress(OSError):
        if os.path.realpath(path) != str(path) and action != "r":
            return
        if action in "wli":
            path.parent.mkdir(parents=True, exist_ok=True)
        if action == "w":
            path.write_text(str(dice.random()))
        elif action == "r":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        elif action == "m":
            path.rename(anywhere())
        elif action == "l":
            path.symlink_to("nowhere")
        elif action == "x":
            path.chmod(0o755)
        else:
            path.with_name(".gitignore").write_text(dice.choice(RULES))


def as_git_sees_it(repo):
    listed = repo.execute("git", "ls-files", "-z", "--others", "--exclude-standard").stdout
    files = {name: repo / name for name in listed.split("\0") if name}
    return {
        name: blob_id(os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes())
        for name, path in files.items()
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("watcher", WATCHERS)
def test_the_tree_follows_the_disk(make_project, watcher, seed):
    repo = make_project()
    repo.git("init", "-q")
    project, dice, tree = Project.at(repo.root), random.Random(seed), {}
    contents = Contents(project.contents)
    contents.create()
    # watchfiles stops at a name that is not UTF-8; the observer then falls back to scanning.
    names = NAMES if seed else [name for name in NAMES if name.isprintable()]
    observer = Observer(project, contents, WATCHERS[watcher](project), ())

    with contextlib.closing(observer), contextlib.closing(contents):
        for _ in range(40):
            for _ in range(dice.randint(1, 5)):
                disturb(repo.root, dice, names)
            found = observer.observe(tree, since_ns=0, max_bytes=2**20).found
            tree = {path: entry for path, entry in (tree | found).items() if entry}

            assert {p: e.id for p, e in tree.items() if e.stored} == as_git_sees_it(repo)


def rewrite_keeping_times(path):
    before = path.stat()
    path.write_bytes(path.read_bytes().swapcase())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda repo: rewrite_keeping_times(repo / "src/a.py"), {"src/a.py"}),
        (lambda repo: (repo / "src/a.py").chmod(0o755), {"src/a.py"}),
        (lambda repo: (repo / "src/a.py").unlink(), {"src/a.py"}),
        (lambda repo: repo.write("src/new.py", "new\n"), {"src/new.py"}),
        (lambda repo: repo.append(".gitignore", "loose.txt\n"), {".gitignore", "src/loose.txt"}),
    ],
)
def test_a_scan_alone_finds_a_change_in_a_folder_that_was_quiet(repo, change, expected):
    repo.write("src/loose.txt", "not committed\n")
    project = Project.at(repo.root)
    contents = Contents(project.contents)
    contents.create()
    observer = Observer(project, contents, None, ())
    wait_until(lambda: is_settled((repo / "src/loose.txt").stat()), "the clock to tick")

    with contextlib.closing(observer), contextlib.closing(contents):
        tree = observer.observe({}, since_ns=0, max_bytes=2**20).found
        for _ in range(2):
            assert not observer.observe(tree, since_ns=0, max_bytes=2**20).found
        change(repo)

        assert set(observer.observe(tree, since_ns=0, max_bytes=2**20).found) == expected


@pytest.mark.parametrize("watcher", ["inotify", "cookie"])
def test_a_flood_of_events_loses_no_change(repo, watcher):
    project = Project.at(repo.root)
    contents = Contents(project.contents)
    contents.create()
    observer = Observer(project, contents, WATCHERS[watcher](project), ())
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        flood = min(int(limit.read()), 200_000) + 10

    with contextlib.closing(observer), contextlib.closing(contents):
        tree = observer.observe({}, since_ns=0, max_bytes=2**20).found
        wait_until(
            lambda: (
                not observer.observe(tree, since_ns=0, max_bytes=2**20).found
                and not observer.take_events()
            ),
            "the watcher to start",
        )
        readers = [it for it in psutil.Process().children() if "watchfiles" in str(it.cmdline())]
        for reader in readers:
            reader.suspend()
        for index in range(flood):
            os.utime(repo / ("src/a.py", "src/old.py")[index % 2])
        repo.write("src/app.py", "after the overflow\n")
        for reader in readers:
            reader.resume()

        assert set(observer.observe(tree, since_ns=0, max_bytes=2**20).found) == {"src/app.py"}
