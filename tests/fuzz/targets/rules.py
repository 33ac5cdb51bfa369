"""A file of rules, and after `---` a command. Rules that are accepted can be applied to any."""

from contextlib import nullcontext
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.policy.settings_text import parse_settings
from tests.policy.hooks import Trial

_DETECTORS = {
    "{runs: [git stash drop|clear, '* a*']}": "git -C a stash drop; b a",
    "{runs: {command: rm, options: [-r|-R], without: -i, path: [., ~/a/**, /b*]}}": "rm -r ~/a '",
    "{runs: {command: cp|dd, operand: ^a, input: b, output: c, target: .git}}": "cp a b .git >c",
    "{path_glob: ['~/.a/**', '!*.pub', '[b]?'], opened: true}": "cat ~/.a/* <bc",
    r"{regex: 'a=(?P<secret>\w+)|b', unless: c, random: true}": "x a=q7Zk2Lm9Xw4R >d",
    r"{regex: '\d+', checksum: luhn}": "echo 4111111111111111",
    "{command: 'npm (publish|x)'}": "eval 'npm publish'",
    "{ast: {language: python, pattern: eval($X)}}": "python -c 'eval(a)'",
}


def seeds():
    rule = "version: 1\nrules: [{{id: a, action: redact, detect: {}}}]\n---\n{}"
    return [rule.format(*pair).encode() for pair in _DETECTORS.items()]


def checker(root, home):
    return nullcontext(_check)


def _check(data):
    settings, _, command = data.partition(b"\n---\n")
    try:
        rules = parse_settings(settings).pinned().get("rules", ())
    except NightledgerError:
        return
    # A classifier would be asked over the network, and an encrypted original would be stored.
    local = (it | {"action": "redact"} for it in rules if "llm" not in it["detect"])
    trial, text = Trial(Path("/project"), *local), command.decode(errors="replace")
    trial.bash(text)
    trial.prompt(text)
    trial.call("Write", file_path="a.py", content=text)
