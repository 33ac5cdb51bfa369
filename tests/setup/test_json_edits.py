"""Settings files come back from `init` and `uninstall` byte for byte."""

import json
import random

import pytest

from nightledger.agents.json_edits import CommentInTheWayError, with_value, without_comments
from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError
from nightledger.recorder import hook_lines

OWN = '[{"matcher":"Bash","hooks":[{"type":"command","command":"./lint \\u00e9"}]}]'
FILES = [
    '{"model":"a","env":{"N":1.50,"M":1e3}}',
    '{ "permissions": { "allow": ["a", "b"] } }\n\n',
    '\ufeff{\r\n\t"a": [1,\r\n 2]\r\n}\r\n',
    f'{{"hooks":{{"PreToolUse":{OWN},"Other":[]}},"z":null}}',
    '{\n    "hooks": {\n        "Stop": []\n    }\n}\n',
    '{\n  "a": 1,\n  "hooks": {}\n}',
    '{"hooks": {\n}}',
    "{}",
    "{ }\n",
    "",
    "\ufeff\r\n",
]


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        *(("claude", text) for text in FILES),
        *(("cursor", text) for text in ("", "{}", '{"hooks": {"stop": [{"command": "a"}]}}')),
        ("cursor", '{\n  "version": 1\n}\n'),
        ("cursor", '{"version":1}'),
        ("copilot", '{\n  "a": {"version": 1}\n}'),
        *(("alfred", text) for text in ("", "{}", '{"hooks": []}', '{"a": 1}')),
        ("gemini", "// Nothing yet."),
        ("cursor", '{"version":1,"hooks":{}}'),
        ("cursor", '{\n  "version": 1,\n  "hooks": {"stop": [{"command": "a"}]}\n}\n'),
        ("gemini", '{"hooks": {\n// "AfterTool": []\n}}'),
    ],
)
def test_a_file_comes_back_as_it_was(tmp_path, agent, text):
    hooks, path = HOOKED[agent].hooks, tmp_path / "settings.json"
    path.write_bytes(text.encode())

    hooks.install(path, hook_lines.local_line(agent)._replace(unix=f"nightledger hook {agent}"))
    hooks.install(path, hook_lines.local_line(agent))
    assert hooks.covers([path])
    hooks.remove(path)
    assert path.read_bytes() == text.encode()


def test_a_file_in_another_encoding_is_left_alone(tmp_path):
    (path := tmp_path / "settings.json").write_text("{}", "utf-16")

    with pytest.raises(NightledgerError, match="not saved as UTF-8"):
        HOOKED["claude"].hooks.install(path, hook_lines.local_line("claude"))
    assert path.read_text("utf-16") == "{}"


def test_any_change_gives_the_value_that_was_asked_for():
    chance = random.Random(1)

    def value(depth):
        parts = [value(depth + 1) for _ in range(chance.randrange(4) if depth < 3 else 0)]
        members = {chance.choice("abc"): part for part in parts}
        return members if not depth else chance.choice([members, parts, 1, "a,//]"])

    for _ in range(500):
        text = json.dumps(value(0), indent=chance.choice([None, 2])).replace(",\n", ", // c\n", 1)
        new = value(0)
        try:
            changed = with_value(text, new)
        except CommentInTheWayError:
            continue
        assert json.loads(without_comments(changed)) == new, (text, new)
