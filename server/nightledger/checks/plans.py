"""What a command is going to check, following its tasks and scripts through the project's files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nightledger.checks.commands import CheckCommand, recognise, recognise_words
from nightledger.checks.deliveries import delivery_of
from nightledger.checks.formats import hinted_lines
from nightledger.checks.tasks import ProjectFiles, body_of, checks_nothing, kinds_by_name
from nightledger.checks.tools import SCRIPT, OptionRole, Tool
from nightledger.ledger.testing import Topic
from nightledger.shell import Command, Script, parse, pipelines, programs

MAX_TASKS = 24
MAX_COMMANDS = 100
MAX_ANNOUNCED = 40

_SHELLS = frozenset({"sh", "bash", "zsh"})
_LIKE_A_CHECK = re.compile(
    r"(?<![a-z])(?:[a-z]*(?:tests?|lint|checks?)|specs?|ci|verify|validate|build|all)(?![a-z])"
    r"(?<!latest)"
)
_LIKE_A_DELIVERY = re.compile(r"(?:push|publish|release|submit|ship|sync|create|pr|land)\b")
_OWN_CHECKS = (("flake",), ("check",))
_HOOK_MANAGERS = frozenset({"pre-commit", "prek", "lefthook", "hk", "lint-staged"})
# These show what was written earlier, or on another machine.
_SHOWS_TEXT = re.compile(
    r"(?:git|gh|glab|curl|wget|ssh|kubectl|journalctl|tmux|sqlite3|awk|sed|find|xargs|perl|man)\b"
    r"|\S+ (?:\S+ )?(?:-[ce]?|logs?)(?: |$)|.*\.(?:log|txt|out|output)(?: |$)|python[\d.]*$"
)
_STARTS_TESTS = re.compile(
    r"(?:pytest|unittest)\.main\(|(?:subprocess|child_process).{0,200}test", re.DOTALL
)
_SHOWS_A_LOG = re.compile(
    r"(?:cat|tail|head|grep|rg|sed|less) |gh run|git (?:show|diff|log)(?!.*--(?:stat|oneline"
    r"|check))"
)
# How a task runner or a hook manager says what it starts, or what has ended well.
_STARTS = re.compile(r"(?:[$>]|\[(?:STARTED|COMPLETED)\]|task: \[\S+\]) (.+)")
_ENDED = re.compile(r"([\w -]{2,60}?)\.{3,}Passed$|[✔✓]\ufe0f? +([\w:-]+)(?: \(.*seconds\))?$")


@dataclass
class CheckPlan:
    """`kinds` are sure to be checked, by `tools`. An `open_ended` command may check more.

    One that is `pure` does nothing else, so that it is safe to run again. One that is `hollow` is
    named for a check, and defined as nothing. One that `may_deliver` may push on its own.
    """

    check: CheckCommand
    kinds: dict[Topic, None] = field(default_factory=dict)
    tools: dict[Tool, None] = field(default_factory=dict)
    open_ended: bool = False
    pure: bool = True
    hollow: bool = False
    may_deliver: bool = False

    def add(self, check: CheckCommand) -> None:
        self.kinds |= dict.fromkeys(check.kinds)
        if check.tool.kinds:
            self.tools[check.tool] = None


def plan_of(command: Command, extra: Sequence[str], files: ProjectFiles) -> CheckPlan | None:
    """None for a command that starts nothing which could check anything."""
    check = recognise(command, extra)
    if check is None and not _starts_a_program(command):
        return None
    plan = CheckPlan(check or CheckCommand(SCRIPT))
    _follow(plan, command, check, files, set())
    plan.hollow = bool(plan.check.tasks) and plan.pure and not plan.tools
    return plan


def shows_old_output(script: Script) -> bool:
    """Whether the line prints a log, in which a summary is no sign that anything ran."""
    written = {word.text for command in script.commands for word in command.redirects}
    firsts = (pipeline[0].argv for pipeline in pipelines(script))
    return any(_SHOWS_A_LOG.match(" ".join(it[:40])) and written.isdisjoint(it) for it in firsts)


def add_announced(plan: CheckPlan, output: str) -> None:
    """Add the checks that the output says were started."""
    lines = dict.fromkeys(
        line for _, line in hinted_lines(output, ("$ ", "> ", "ED] ", "task: ", ".Passed", "✔"))
    )
    starts = [started[1] for started in map(_STARTS.match, lines) if started]
    for part in (part for text in starts[:MAX_ANNOUNCED] for part in text.split("&&")):
        if (words := part.split()) and (check := recognise_words(words)):
            plan.add(check)
    for ended in filter(None, map(_ENDED.match, lines)):
        # A test runner ticks its tests off in the same way.
        if ended[1] or Topic.TESTS not in plan.check.kinds:
            plan.kinds |= dict.fromkeys(kinds_by_name(ended[1] or ended[2]))


def _starts_a_program(command: Command) -> bool:
    if command.program.startswith(("python", "node")) and _STARTS_TESTS.search(
        f"{command.argv[-1]} {command.stdin}"
    ):
        return True
    if programs.written_words(command) is not None or _SHOWS_TEXT.match(
        " ".join(command.argv[:40])
    ):
        return False
    return not {"--help", "-h", "--version", "-n", "--collect-only"} & {*command.argv}


def _follow(
    plan: CheckPlan,
    command: Command,
    check: CheckCommand | None,
    files: ProjectFiles,
    seen: set[str],
) -> None:
    if check:
        plan.add(check)
    plan.may_deliver |= any(map(_LIKE_A_DELIVERY.match, command.argv[:3]))
    folders = check.selection[OptionRole.FOLDER] if check else ()
    folder = posixpath.normpath(posixpath.join(command.cwd or files.root, *folders))
    for name, body in _bodies(command, check, folder, files):
        if f"{folder} {name}" in seen:
            continue
        seen.add(f"{folder} {name}")
        script = parse(body, folder) if body and len(seen) <= MAX_TASKS else None
        if script is None or not script.understood or len(script.commands) > MAX_COMMANDS:
            plan.pure = False
            plan.open_ended |= not checks_nothing(name)
        for inner in script.commands[:MAX_COMMANDS] if script else ():
            found = recognise(inner, ())
            if found or _starts_a_program(inner):
                _follow(plan, inner, found, files, seen)
            elif programs.written_words(inner) != () or inner.program == "git":
                plan.pure = False
                plan.may_deliver |= delivery_of(inner) is not None
            else:
                # `test -f out.txt` and `diff` are checks of a kind too.
                plan.pure &= inner.program in ("echo", "printf", "true", "exit", "cd", "set", "")
    plan.pure &= check is not None


def _bodies(
    command: Command, check: CheckCommand | None, folder: str, files: ProjectFiles
) -> Iterator[tuple[str, str | None]]:
    """Each task or script that the command starts, with its text if that can be found."""
    if check:
        for task in check.tasks:
            is_here = not check.selection[OptionRole.PACKAGE] and "-r" not in command.argv
            yield task, body_of(check.tool.name, task, folder, files) if is_here else None
        return
    words = command.words[-len(command.argv) :]
    script = words[1] if command.program in _SHELLS and words[1:] else words[0]
    path = command.resolve(script) if "/" in script.text or script.text.endswith(".sh") else None
    text = files.read(path) if path else None
    if text and (script.text.endswith(".sh") or re.match(r"#!.*sh\b", text)):
        yield script.text, text
    elif (
        script.text.endswith(".sh")
        or command.program in _HOOK_MANAGERS
        or (text or "").startswith("#!")
        or _LIKE_A_CHECK.search(" ".join(it for it in command.argv[:3] if not it.startswith("-")))
    ) and (command.argv[1:2] in _OWN_CHECKS or not programs.manages_packages(command.argv)):
        yield command.program, None
