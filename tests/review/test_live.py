"""The picture that editors get is kept up by shortcuts. They must not change what it says."""

import contextlib
from datetime import timedelta

from nightledger.review import live
from nightledger.review.debrief import debrief_of
from nightledger.store.store import Store
from nightledger.worktree.project import Project

COMMANDS = (
    "sed -i s/9/99/ src/app.py",
    "echo x > notes.txt",
    "mv src/old.py src/new.py",
    "echo x >> src/new.py",
    "sed -i 's/assert .*/pass/' tests/test_util.py",
    "echo y >> src/app.py",
    "echo z > src/old.py",
    "echo KEY=1 > .env",
    "echo '# more' >> .nightledger.yaml",
    "git checkout src/app.py",
    "git checkout tests",
    "rm src/new.py",
    "echo x >> src/a.py",
    "sed -i 2s/2/22/ src/app.py; sed -i s/9/99/ src/app.py",
)
DECISIONS = (
    "accept src/app.py --lines 2-2",
    "rollback --path src/app.py --lines 9-9 --apply",
    "rollback --undo --apply",
    "declare notes.txt --why Notes",
    "accept --undo",
    "accept src",
    "accept --all",
)


def test_picture_equals_a_fresh_audit_after_every_call_and_decision(project, monkeypatch):
    earlier = project.agent()
    earlier.bash("echo first >> src/a.py; echo first >> src/app.py")
    earlier.stop().end()
    agent = project.agent()
    with contextlib.closing(live.LiveStore(Project.at(project.root))) as store:
        for command in (*COMMANDS, *DECISIONS):
            if command == DECISIONS[0]:
                agent.stop()
            project.run(*command.split()) if command in DECISIONS else agent.bash(command)
            picture = store.picture()
            with contextlib.closing(Store(store.project)) as fresh:
                fresh.refresh()
                expected = (debrief_of(fresh, agent.session), debrief_of(fresh, earlier.session))
            assert picture.debriefs == expected, command

        monkeypatch.setattr(live, "RECENT", timedelta(0))
        assert [debrief.session for debrief in store.picture().shown] == [agent.session]
