"""What an earlier release installed and recorded goes on working after an upgrade in place."""

import subprocess
import sys

from nightledger.provenance.trailers import marker_of
from tests.e2e.test_install import index_settings
from tests.harness import tools
from tests.harness.agent import SETTINGS
from tests.harness.home import BIN, CALLER_ENV
from tests.harness.tools import CHECKOUT

RELEASE = "4d82f79"


def test_hooks_of_the_first_release_go_on_recording_without_init(repo, tmp_path):
    def run(*argv):
        own = {"UV_CACHE_DIR": str(tmp_path / "cache")}
        subprocess.run(argv, cwd=tmp_path, env=CALLER_ENV | index_settings() | own, check=True)

    def install(source):
        pins = ("--constraint", CHECKOUT / ".ci/constraints.txt")
        options = ("--quiet", "--python", target, "--reinstall-package", "nightledger", *pins)
        run(BIN / "uv", "pip", "install", *options, source)

    target, release = tmp_path / "tools", tmp_path / "release.tar.gz"
    archive = ("archive", "--prefix=release/", "-o", release, RELEASE)
    if subprocess.run(["git", "-C", CHECKOUT, *archive], env=CALLER_ENV).returncode:
        tools.missing(f"the commit {RELEASE}", "run `git fetch --unshallow`")
    run(sys.executable, "-m", "venv", "--without-pip", target)
    install(release)
    repo.program = target / "bin/nightledger"
    repo.env["PATH"] = repo.env["PATH"].replace(str(BIN), str(target / "bin"))
    agent = repo.init("--scope", "src/**", "--trailers").agent()
    agent.bash("echo 'x = 1' > src/before.py")
    [old_recorder] = repo.recorders()

    install(CHECKOUT)

    agent.write("src/claimed.py", "y = 1\n")
    agent.bash("echo 'z = 1' > src/after.py")
    agent.bash("git add src && git commit -qm Work")
    assert marker_of(repo.git("log", "-1", "--format=%B")) == (agent.session, 0)
    stop = agent.payload("Stop", last_assistant_message="Done.").decode()
    repo.execute(target / "bin/python", "-m", "nightledger", "hook", "claude", stdin=stop)

    assert "recorder/client.py" in repo.read(SETTINGS)
    assert old_recorder not in repo.recorders()
    assert "turn_end" in {record["kind"] for record in repo.records()}
    assert repo.verify()["chain"]["state"] == "intact"
    report = repo.debrief()
    report.assert_unclaimed({"src/before.py": [1], "src/after.py": [1]})
    assert report.codes == {"unclaimed-change"}
