"""The `llm` detector, against a stand-in that follows Ollama's description of /api/generate."""

import json
import socket
import threading

import httpx  # noqa: F401 - Loading it is slow, and must not count against a rule's time limit.
import pytest

from nightledger.policy.classifier import _STAYING, forbidden_host
from nightledger.policy.rules import Llm
from tests.policy.hooks import Trial, rule
from tests.policy.servers import serving


class Ollama:
    def __init__(self):
        self.requests, self.url, self.over = [], "", threading.Event()

    def answer(self, path, body):
        request = json.loads(body)
        self.requests.append(request)
        model = request["model"]
        if path != "/api/generate" or model == "absent":
            return 404, json.dumps({"error": f"model '{model}' not found"}).encode()
        if model == "slow":
            self.over.wait()
        said = "Well…" if model == "vague" else json.dumps({"match": "merger" in request["prompt"]})
        return 200, json.dumps({"model": model, "response": said, "done": True}).encode()

    def rule(self, **options):
        llm = {"model": "tiny", "prompt": "Is it about a deal?", "url": self.url}
        return rule(llm=llm | {"timeout_seconds": 3} | options)


@pytest.fixture
def ollama():
    stand_in = Ollama()
    with serving(stand_in.answer) as stand_in.url:
        yield stand_in
        stand_in.over.set()


def test_a_yes_is_a_hit_wherever_in_a_long_text(ollama, tmp_path):
    trial = Trial(tmp_path, ollama.rule())

    assert not trial.prompt("Fix the tests").hits
    assert trial.prompt("word " * 2000 + "merger").refused
    first = ollama.requests[0]
    assert (first["stream"], first["format"]["required"]) == (False, ["match"])
    assert "Is it about a deal?" in first["system"]


def test_it_is_not_sent_what_other_rules_stop(ollama, tmp_path):
    others = (rule("redact", "a", regex="pin-1234"), rule("block", "b", regex="stop"))
    trial = Trial(tmp_path, ollama.rule(), *others)
    trial.bash("send pin-1234")
    trial.bash("send stop")

    assert [request["prompt"] for request in ollama.requests] == ["send [REDACTED]"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": "absent"}, "ollama pull absent"),
        ({"model": "vague"}, "neither yes nor no"),
        ({"model": "slow", "timeout_seconds": 0.05}, "did not answer in time"),
        ({"model": "big:120b-cloud"}, "not under `llm_hosts`"),
    ],
)
def test_when_it_is_down_the_rule_says_what_happens(ollama, tmp_path, options, said):
    allowed = Trial(tmp_path, ollama.rule(**options)).prompt("merger")
    blocked = Trial(tmp_path, ollama.rule(**options, when_down="block")).prompt("merger")

    assert [hit.outcome for hit in allowed.hits] == ["unchecked"]
    assert said in allowed.reply.message
    assert said in blocked.reply.refusal
    assert not any("cloud" in request["model"] for request in ollama.requests)


def test_a_request_that_is_too_late_stays_open_so_that_the_model_loads(tmp_path):
    with _STAYING:
        pass  # No earlier test's request is open any more.
    with socket.create_server(("127.0.0.1", 0)) as loading:
        cold = Ollama()
        cold.url = f"http://127.0.0.1:{loading.getsockname()[1]}"
        loading.settimeout(30)
        assert "in time" in Trial(tmp_path, cold.rule(timeout_seconds=1)).prompt("x").reply.message
        with loading.accept()[0] as request, pytest.raises(TimeoutError):
            request.settimeout(0.5)
            while request.recv(65536):
                pass


def test_a_server_that_has_gone_is_reported(tmp_path):
    gone = Ollama()
    with serving(gone.answer) as gone.url:
        pass
    assert "cannot be reached" in Trial(tmp_path, gone.rule()).prompt("merger").reply.message


def test_only_the_user_can_allow_another_host():
    def forbidden(url, *allowed):
        return forbidden_host(Llm(model="m", prompt="p", url=url), allowed)

    assert forbidden("http://localhost.gpu.invalid:1") == "localhost.gpu.invalid"
    assert forbidden("http://gpu.invalid:1", "other.invalid") == "gpu.invalid"
    assert forbidden("http://gpu.invalid:1", "gpu.invalid") is None
    assert forbidden("http://[::1]:1") is forbidden("http://localhost:1") is None
