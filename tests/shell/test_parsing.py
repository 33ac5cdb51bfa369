import pytest

from nightledger.shell import Command, Word, parse
from nightledger.shell.parsing import MAX_COMMAND_CHARS


def commands(line: str) -> tuple[Command, ...]:
    script = parse(line, "/project")
    assert script.understood
    return script.commands


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q",
        "timeout -k 5 60 uv run --with rich python3 -X dev -m pytest -q",
        "env -u HOME CI=1 .venv/bin/pytest '-q'",
        "coverage run --source src -m pytest -q",
        'RUNNER=pytest; "$RUNNER" -q',
        "bash -lc 'pytest -q'",
        "pytest 2>/dev/null -q",
    ],
)
def test_argv_is_that_of_the_innermost_program(line: str) -> None:
    assert commands(line)[-1].argv == ("pytest", "-q")


def test_connectors_follow_the_order_of_the_text() -> None:
    line = "cd a && b 2>&1 | c || d; e &\nf\ng"
    assert [command.then for command in commands(line)] == ["&&", "|", "||", ";", "&", "", ""]


@pytest.mark.parametrize("line", ["cd a && x && cd - && y", "pushd a; cd b; popd >/dev/null; y"])
def test_going_back_to_the_earlier_folder(line: str) -> None:
    assert commands(line)[-1].cwd == "/project"


def test_a_subshell_keeps_its_folder_to_itself() -> None:
    found = commands("cd a; (cd b; x); y; cd $WHERE; z")
    folders = {command.argv[0]: command.cwd for command in found}
    assert (folders["x"], folders["y"], folders["z"]) == ("/project/a/b", "/project/a", None)


@pytest.mark.parametrize("word", ["*.py", "$UNSET", "~/a", '"$(date)"', "{a,b}"])
def test_what_the_shell_expands_is_not_literal(word: str) -> None:
    assert not commands(f"rm {word}")[-1].words[1].literal


def test_standard_output_is_told_from_other_redirects() -> None:
    (command,) = commands("x > out 2> err 3>&1 < in")
    assert (command.redirects, command.stdout) == ((Word("out"), Word("err")), Word("out"))
    assert commands("x 2>/dev/null")[0].stdout is None


def test_options_hold_until_they_are_switched_off() -> None:
    found = commands("a; set -euo pipefail; b; bash -c c; set +o pipefail; d")
    options = [(c.errexit, c.pipefail) for c in found if c.argv[0] != "set"]
    assert options == [(False, False), (True, True), (False, False), (True, False)]


def test_only_exported_variables_are_inherited() -> None:
    (command,) = commands("A=1; export B=2 B=3; C=4 sh -c 'D=5 x'")
    assert dict(command.env) == {"B": Word("3"), "C": Word("4"), "D": Word("5")}


@pytest.mark.parametrize("line", ["! x", "if x; then :; fi", "y=$(x)", "for a in b; do x; done"])
def test_enclosed_commands(line: str) -> None:
    found = commands(f"{line}; z")
    assert found[0].enclosed
    assert not found[-1].enclosed


@pytest.mark.parametrize(
    "line",
    ["echo 'open", "x" * (MAX_COMMAND_CHARS + 1), "$(" * 500 + ")" * 500, "a " * 20_000],
    ids=len,
)
def test_what_cannot_be_read_is_not_understood(line: str) -> None:
    assert not parse(line, "/project").understood


@pytest.mark.parametrize(
    ("inner", "folder"),
    [
        ("git rev-parse --show-toplevel 2>/dev/null", "/project"),
        ("pwd", "/project/a"),
        ("git -C .. rev-parse --show-toplevel", None),
        ("GIT_DIR=x git rev-parse --show-toplevel", None),
        ("git rev-parse --show-toplevel | rev", None),
        ("pwd >/dev/null", None),
    ],
)
def test_a_folder_that_a_substitution_is_sure_to_print(inner: str, folder: str | None) -> None:
    script = parse(f'cd "$({inner})" && x', "/project/a", {"/project/a": "/project"}.get)
    assert script.commands[-1].cwd == folder
