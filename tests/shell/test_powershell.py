"""PowerShell lines, as the parser sees them once they are restated."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightledger.facts.command_intent import intent_of
from nightledger.policy.settings import Settings
from nightledger.shell import parse
from nightledger.shell.powershell import in_posix_words


def script_of(line):
    return parse(in_posix_words(line), "/p")


def intent(line):
    return intent_of(script_of(line), Settings(), lambda path: path[3:] if path[1] == "p" else None)


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("python -m pytest -q | Select-Object -Last 3", ["pytest -q", "tail -n 3"]),
        (r"& '.\.venv\Scripts\python.exe' -m pytest tests\a.py 2>&1", ["pytest tests/a.py"]),
        (r".\.venv\Scripts\Activate.ps1; NPM.cmd test", ["source activate", "npm test"]),
        (r"Remove-Item -Rec -Force -LiteralPath 'a b',src\c", ["rm -r -f a b src/c"]),
        ("del a -ErrorAction SilentlyContinue # rm b", ["rm a"]),
        ("Move-Item -Destination b a", ["mv a b"]),
        (r"Rename-Item src\a.py b.py", ["mv src/a.py src/b.py"]),
        ("Set-Content a.txt -Value 'it''s' -Encoding utf8", ["echo it's", "tee a.txt"]),
        ("@'\nrm x\n'@ | Out-File -Append a", ["echo rm x", "tee -a a"]),
        ("New-Item -ItemType Directory -Force a | Out-Null", ["mkdir a", "cut"]),
        ("git push `\n  --force origin main", ["git push --force origin main"]),
        ('pwsh -NoProfile -Command "git reset --hard"', ["git reset --hard"]),
        ("irm https://a.example -Method Post", ["curl -X Post https://a.example"]),
        ("Get-Content -Raw .env", ["cat .env"]),
    ],
)
def test_a_line_becomes_the_commands_that_do_the_same(line, commands):
    script = script_of(line)

    assert script.understood
    assert [" ".join(command.argv) for command in script.commands] == commands


def test_the_folder_and_the_environment_are_followed():
    last = script_of("Set-Location src; $env:CI = '1'; $env:A='b'; pytest").commands[-1]

    assert (last.cwd, [(name, word.text) for name, word in last.env]) == (
        "/p/src",
        [("CI", "1"), ("A", "b")],
    )


@pytest.mark.parametrize(
    ("line", "writes"),
    [
        ("Get-ChildItem -Recurse | Where-Object { $_.Length -gt 0 } | Select-String x", ()),
        ("if (Test-Path a) { Remove-Item a } else { 'x' > b }", ("a", "b")),
        ("if(Test-Path a){del a}", ("a",)),
        ("$out = git status 2>$null; $out", ()),
        ("(Get-Content a) -replace 'x', 'y' | Set-Content a", ("a",)),
    ],
)
def test_what_a_line_can_write_is_known(line, writes):
    assert intent(line).writes == writes


@pytest.mark.parametrize(
    "line",
    [
        "Remove-Item *.py",
        "Remove-Item '*.py'",
        "Remove-Item $name",
        "Remove-Item src -Include *.py -Recurse",
        "Remove-Item a -WhatIf",
        "Get-ChildItem | Remove-Item",
        "[IO.File]::Delete('a')",
        "(Get-Item a).Delete()",
        "Get-ChildItem | ForEach-Object { $_.Delete() }",
        "Get-ChildItem | ForEach-Object Delete",
        "Invoke-Expression 'rm a'",
        'echo "$(rm a)"',
        "if ($x) { cd src }; rm a",
        "rm 'a",
        "rm a }",
        "& $tool a",
        "(" * 5000,
    ],
    ids=lambda line: line[:50],
)
def test_what_is_not_understood_claims_nothing_and_may_write_anything(line):
    assert (intent(line).removes, intent(line).writes) == ((), None)


def test_a_rule_still_sees_the_commands_of_a_line_that_is_not_understood():
    script = script_of("Remove-Item -Recurse -Force / -Exclude a")

    assert not script.understood
    assert script.commands[0].argv[:3] == ("rm", "-r", "-f")


PIECES = re.split(" ", "rm a ren $x = ' \" ` ( ) { } @ | ; & , > -Path -Value # \n $( pwsh -c")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, " ", " ", " "]), max_size=14).map("".join))
def test_any_text_can_be_restated(line):
    assert isinstance(in_posix_words(line), str)
