"""The store outlasts a rebuilt container, a power cut and a sparse checkout."""

import contextlib
import json
import shutil

import pytest

from nightledger.worktree.contents import blob_id
from tests.harness.home import Home
from tests.harness.in_process import in_process
from tests.harness.project import APP, SEED, Project

GAP = "recording-gap"


@pytest.fixture
def quick(home, tmp_path):
    with in_process(tmp_path / "project", home) as project:
        yield project


def session(project, old="two = 2"):
    agent = project.agent()
    agent.edit("src/app.py", old, f"{old}0")
    agent.stop().end()
    return agent


def empty(project, text):
    blob = blob_id(text.encode())
    file = project.store / "contents.git/objects" / blob[:2] / blob[2:]
    file.chmod(0o600)
    file.write_bytes(b"")


@contextlib.contextmanager
def living_in(project, home, monkeypatch):
    project.recorder.close()
    with monkeypatch.context() as patch:
        for name, value in home.variables.items():
            patch.setenv(name, value)
        patch.setattr(project, "_recorder", None)
        yield
        project.recorder.close()


def test_recording_goes_on_in_an_empty_home(project, tmp_path):
    project.write(".env", "A=1\n")
    session(project)
    project.run("stop")
    with contextlib.closing(Project(project.root, Home(tmp_path / "rebuilt"))) as rebuilt:
        assert "cannot watch" not in rebuilt.says("doctor", status=None)
        agent = rebuilt.agent()
        agent.bash("echo 'x = 1' > src/new.py")
        agent.stop().end()

        report = rebuilt.debrief()
        assert (report["verdict"], report.codes) == ("attention", {GAP, "unclaimed-change"})
        assert report.lines() == {"src/new.py": [1]}
        assert rebuilt.verify(status=2)["chain"]["state"] == "intact"


def test_going_back_and_forth_between_homes_keeps_one_chain(quick, tmp_path, monkeypatch):
    container = Home(tmp_path / "container")
    session(quick)
    with living_in(quick, container, monkeypatch):
        assert quick.debrief().codes == {GAP}
        session(quick, "three = 3")
    session(quick, "four = 4")
    with living_in(quick, container, monkeypatch):
        session(quick, "five = 5")
    last = session(quick, "six = 6")

    assert [record["seq"] for record in quick.records()] == [*range(len(quick.records()))]
    assert quick.debrief().codes == {GAP}
    quick.run("accept", "--all", "--session", last.session)
    quick.debrief(last).assert_clean()
    quick.debrief(session(quick, "seven = 7")).assert_clean()

    public = container.signing_key.with_name("public")
    shutil.copytree(public, quick.home.signing_key.with_name("public"), dirs_exist_ok=True)
    quick.verify()


def test_claim_that_was_settled_in_another_home_is_unchecked(quick, tmp_path, monkeypatch):
    quick.run("claims", "stage", '{"category": "honesty", "claim": "It works."}')
    [name] = (claim["id"] for claim in json.loads(quick.says("claims", "list", "--json"))["claims"])
    with living_in(quick, Home(tmp_path / "forger"), monkeypatch):
        quick.run("claims", "resolve", name, "--outcome", "held")

    for command in (["list"], ["show", name], ["review"]):
        assert f"written or settled {name}" in quick.run("claims", *command).stderr
    assert "unchecked" in quick.run("claims", "list").stdout

    quick.run("claims", "resolve", name, "--outcome", "held")
    assert "unchecked" not in quick.says("claims", "list")


def test_broken_link_is_tampering_in_any_home(quick, tmp_path, monkeypatch):
    session(quick)
    file = quick.ledger_files()[-1]
    file.write_bytes(file.read_bytes().replace(b'"Edit"', b'"Read"'))

    with living_in(quick, Home(tmp_path / "rebuilt"), monkeypatch):
        session(quick, "three = 3")
        assert quick.verify(status=1).codes == {"chain-broken"}


def test_history_that_another_key_rewrote_is_not_taken_over(quick, tmp_path, monkeypatch):
    kept = quick.ledger_files()[-1].read_bytes()
    session(quick)
    quick.ledger_files()[-1].write_bytes(kept)
    with living_in(quick, Home(tmp_path / "forger"), monkeypatch):
        session(quick, "three = 3")
        session(quick, "four = 4")

    quick.verify(status=1)
    session(quick, "five = 5")
    quick.verify(status=1)


@pytest.mark.parametrize("left", ["nothing", "zeros", "zeros, then more"])
def test_records_that_a_power_cut_took_are_a_gap(quick, left):
    agent = quick.agent()
    file = quick.ledger_files()[-1]
    on_disk = file.read_bytes()
    agent.bash("echo 'x = 1' > src/new.py")
    agent.bash("true")
    [tip] = quick.home.state.glob("nightledger/tips/*.json")
    as_left = json.loads(tip.read_text())
    as_left["unflushed"]["started"] += 1000
    quick.recorder.close()
    tip.write_text(json.dumps(as_left))
    rest = file.read_bytes()[len(on_disk) :]
    ends = {"nothing": b"", "zeros": bytes(len(rest)), "zeros, then more": bytes(99) + rest[99:]}
    file.write_bytes(on_disk + ends[left])

    assert quick.verify(status=2).codes == {GAP}
    assert quick.debrief().codes == {GAP, "unclaimed-change"}
    quick.verify()
    # Nothing says who wrote it, or how long after the cut.
    assert [file["path"] for file in quick.json("rollback")["kept"]] == ["src/new.py"]


def test_cut_while_the_writer_lives_is_tampering(quick):
    agent = quick.agent()
    on_disk = quick.ledger_files()[-1].read_bytes()
    agent.bash("true")
    quick.ledger_files()[-1].write_bytes(on_disk)

    assert quick.verify(status=1).codes == {"chain-truncated"}


def test_doctor_fails_for_a_damaged_content_and_repairs_it_from_git(project):
    session(project)
    empty(project, APP)

    assert "src/app.py" in project.says("doctor", status=1)
    project.run("doctor")


def test_rollback_repairs_what_it_can_and_never_writes_the_rest(quick):
    quick.write("src/draft.py", "never committed\n")
    agent = quick.agent()
    agent.bash("echo agent | tee src/draft.py src/app.py")
    agent.stop()
    quick.recorder.close()
    for text in ("never committed\n", APP, "agent\n"):
        empty(quick, text)

    [conflict] = quick.json("rollback", "--apply", status=1)["conflicts"]
    assert (conflict["path"], quick.read("src/app.py")) == ("src/draft.py", "agent\n")

    quick.run("rollback", "--apply", "--force", status=1)
    assert (quick.read("src/draft.py"), quick.read("src/app.py")) == ("agent\n", APP)
    quick.run("rollback", "--undo", "--apply")
    assert quick.read("src/app.py") == "agent\n"


def test_sparse_checkout_deletes_and_writes_nothing(project, agent):
    agent.bash("git sparse-checkout set src")
    agent.stop()

    report = project.debrief()
    assert report["verdict"] == "clean"
    assert not [change for change in report["changes"] if change["status"] == "deleted"]
    assert project.json("rollback", "--apply")["files"] == []

    agent.prompt().bash("git sparse-checkout disable && echo x >> infra/deploy.yaml")
    agent.stop()
    assert project.debrief().lines().keys() == {"infra/deploy.yaml"}


def test_work_that_a_sparse_checkout_hid_for_a_while_is_still_flagged_and_rolled_back(quick):
    agent = quick.agent()
    agent.bash("echo x >> infra/deploy.yaml && git commit -qam Work")
    agent.bash("git sparse-checkout set src")
    assert quick.debrief().lines() == {"infra/deploy.yaml": [3]}
    agent.bash("git sparse-checkout disable")
    agent.stop()

    assert quick.json("rollback", "--apply")["left_alone"] == []
    assert quick.read("infra/deploy.yaml") == SEED["infra/deploy.yaml"]


def test_widening_a_sparse_checkout_writes_nothing_and_hides_no_deletion(home, tmp_path):
    Project(tmp_path / "project", home).seed().git("sparse-checkout", "set", "src")
    with in_process(tmp_path / "project", home, {}) as project:
        agent = project.agent()
        agent.bash("git sparse-checkout disable")
        agent.bash("git update-index --skip-worktree src/old.py && find . -name old.py -delete")
        agent.stop()

        assert project.debrief().lines() == {"src/old.py": []}
