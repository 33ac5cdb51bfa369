"""The `policy` commands, run in this process, and the rules through the installed hooks."""

import hashlib
import json
import re
import subprocess
import sys

import pytest

from nightledger.cli.app import run
from nightledger.recorder.rule_files import user_file
from tests.policy.hooks import denial, rule
from tests.policy.samples import AWS_KEY
from tests.policy.servers import serving

PACK = json.dumps({"version": 1, "rules": [rule(name="team", regex="alpha")]}).encode()
HASH = hashlib.sha256(PACK).hexdigest()


@pytest.fixture
def hooks(start, monkeypatch):
    hooks = start(rules=[rule("redact", "customers", regex=r"cust_\w+")])
    monkeypatch.chdir(hooks.root)
    return hooks


@pytest.fixture
def policy(hooks, capsys):
    def says(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            run(["policy", *arguments])
        said = "".join(capsys.readouterr())
        assert (ended.value.code or 0) == status, said
        return said

    return says


def test_list_counts_hits(hooks, policy):
    hooks.prompt("cust_1")
    hooks.bash("send cust_2")

    [listed] = json.loads(policy("list", "--json"))["rules"]
    assert (listed["id"], listed["hits"]) == ("customers", 2)
    assert re.search(r"customers +regex +redact +medium +2", policy("list"))


def test_trying_a_text_records_nothing(hooks, policy):
    before = len(hooks.records())

    assert policy("test", "mail cust_1 now", status=1).endswith("mail REDACTED now\n")
    assert "It goes on" in policy("test", "--as", "command", "send cust_1")
    assert "corrupt" in policy("test", "--as", "write", "--file", "a.py", "cust_1", status=1)
    assert "No rule matches" in policy("test", "hello")
    assert len(hooks.records()) == before


def test_check_lists_every_mistake(hooks, policy):
    assert policy("check") == "No mistakes in 1 rule.\n"
    remote = rule(llm={"model": "m", "prompt": "p", "url": "http://gpu.invalid"})
    hooks.write(".nightledger.yaml", include=["gone.yaml", "bad.yaml"], rules=[remote])
    hooks.write("bad.yaml", rules=[rule(regex="(?=a)a"), rule("stop", "b", regex="b")])

    said = policy("check", status=1)
    for problem in ("gone.yaml is missing", "lookaround", "`action`", "send text to gpu.invalid"):
        assert problem in said
    hooks.write(user_file(), llm_hosts=["gpu.invalid"])
    assert "gpu.invalid" not in policy("check", status=1)
    assert "is missing" in policy("check", "nowhere.yaml", status=2)


def test_a_pack_is_installed_only_when_its_hash_matches(hooks, policy):
    hooks.prompt()
    with serving(lambda path, _: (200, PACK) if path == "/team.yaml" else (404, b"")) as url:
        assert "--sha256" in policy("add", f"{url}/team.yaml", status=2)
        assert "404" in policy("add", f"{url}/other.yaml", "--sha256", HASH, status=2)
        assert HASH in policy("add", f"{url}/team.yaml", "--sha256", "0" * 64, status=1)
        assert not (hooks.root / ".nightledger-packs").exists()
        policy("add", f"{url}/team.yaml", "--sha256", HASH)
    policy("add", "secrets")

    assert hooks.refuses("say alpha")
    assert hooks.refuses(f"echo {AWS_KEY} > keys.txt")
    assert hooks.flagged() == set()


def test_the_command_line_starts_without_the_engines():
    code = "import sys, nightledger.cli.app, nightledger.recorder.resident; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"re2", "httpx", "ruamel.yaml"} & {*loaded}


def test_without_a_resident_rules_hold_and_only_a_person_sees_an_original(project):
    rules = [rule("encrypt-placeholder", "ids", regex=r"cust_\w+"), rule(path_glob="infra/**")]
    project.append(".nightledger.yaml", f"rules: {json.dumps(rules)}\n")
    project.run("stop")
    agent = project.new_agent(NIGHTLEDGER_RESIDENT="0")

    agent.begin("WebSearch", query="cust_4711")
    placeholder = agent.replies[-1]["hookSpecificOutput"]["updatedInput"]["query"]
    agent.begin("Read", file_path=str(project / "infra/deploy.yaml"))
    assert denial(agent.replies[-1])
    assert not project.recorders()
    assert "needs a person" in agent.bash(f"nightledger policy reveal {placeholder}", 1).output
    assert project.says("policy", "reveal", placeholder) == "cust_4711\n"
    assert project.places_holding("cust_4711") == []
