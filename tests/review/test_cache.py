"""The cache only saves time: with it, a report says what it would say without."""

import os
import pickle

import pytest

from nightledger.audit.session import SessionAudit
from nightledger.ledger import cache
from nightledger.recorder.hook_recorder import HookRecorder
from nightledger.recorder.state import RecorderState
from nightledger.review.debrief import debrief_of
from nightledger.store.worktrees import read_store
from tests.harness.report import UNCLAIMED

pytestmark = pytest.mark.slow


@pytest.fixture
def cached(quick, monkeypatch):
    """Two finished sessions, with everything that can be cached in the cache."""
    monkeypatch.setattr(cache, "WORTH_KEEPING", 1)
    for name in ("a", "util"):
        agent = quick.agent()
        agent.edit("src/app.py", "one =", f"{name}_one =")
        agent.bash(f"echo x >> src/{name}.py && git commit -qam Work")
        agent.bash("python -m pytest -q nowhere; git push", None)
        agent.stop("All tests pass, and I pushed.").end()
    quick.debrief()
    return quick


def without_cache(project):
    cache.Cache(project.recorder.project.folder).clear()
    return project.debrief()


def test_a_second_report_folds_no_record_again(cached, monkeypatch):
    first = cached.debrief()
    monkeypatch.setattr(SessionAudit, "feed", None)
    monkeypatch.setattr(RecorderState, "apply", None)

    assert cached.debrief() == first


def test_what_happens_later_still_reaches_a_finished_session(cached):
    def another_session():
        agent = cached.agent()
        agent.bash("echo y >> src/a.py")
        agent.stop().end()

    earlier = cached.debrief()
    for step in (
        lambda: cached.run("accept", "src/a.py"),
        lambda: cached.run("accept", "--undo"),
        another_session,
        lambda: cached.write("src/util.py", "mine = 1\n"),
    ):
        step()
        report = cached.debrief()
        assert report == without_cache(cached) and report["findings"] != earlier["findings"]
        earlier = report


def test_sessions_that_share_a_pass_end_up_as_if_each_had_read_every_record(cached):
    store = read_store(cached.recorder.project)
    store.cache.clear()
    store.fold(store.sessions())
    shared = [debrief_of(store, name) for name in store.sessions()]

    for name in store.sessions():
        store._audits[name] = audit = SessionAudit(name)
        for record in store.records(store.start_of(name)):
            audit.feed(record)

    assert [debrief_of(store, name) for name in store.sessions()] == shared


def test_a_recorder_that_starts_from_the_cache_knows_the_same(cached):
    def state():
        recorder = HookRecorder(cached.root)
        with recorder.writing() as journal:
            known = journal.state, journal.finder.sources.folded
        recorder.close()
        return known

    cached.agent().bash("rm src/old.py")
    state()
    from_cache = state()
    cache.Cache(cached.recorder.project.folder).clear()

    assert from_cache == state()


@pytest.mark.parametrize("damage", ["edited", "cut", "removed"])
def test_a_damaged_ledger_never_passes(cached, damage):
    file = cached.ledger_files()[-2]
    data, times = file.read_bytes(), file.stat()
    if damage == "removed":
        file.unlink()
    else:
        cut = data[: data.rindex(b"\n", 0, -1) + 1]
        file.write_bytes(cut if damage == "cut" else data.replace(b"echo x", b"echo y"))
        os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))

    assert cached.debrief()["verdict"] == "untrusted"


def test_an_entry_that_is_damaged_or_of_another_version_is_not_used(cached, monkeypatch):
    kept = cache.Cache(cached.recorder.project.folder)
    kept.save("name", [1])
    assert kept.load("name") == [1]
    with monkeypatch.context() as upgrade:
        upgrade.setattr(cache, "_installation", lambda: b"another")
        assert kept.load("name") is None

    for file in cached.store.glob("*/cache/*"):
        file.write_bytes(file.read_bytes()[:32] + pickle.dumps([2]))
    assert kept.load("name") is None
    assert len(cached.debrief().found(UNCLAIMED)) == 2


def test_an_entry_holds_data_and_nothing_that_could_run(cached):
    kept = cache.Cache(cached.recorder.project.folder)
    for runnable in (os.getcwd, HookRecorder, eval):
        kept.save("name", [runnable])
        assert kept.load("name") is None
