"""Read from a command line what it will do to the worktree."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

from nightledger.checks.runs import is_test_command
from nightledger.facts.git_intent import (
    adds_ignored,
    git_usages,
    may_conflict,
    runs_commit_hook,
    sources_of,
)
from nightledger.facts.intent import Intent, Move
from nightledger.facts.named_writes import manifests, targets
from nightledger.ledger.records import Action
from nightledger.policy.settings import GeneratedRule, Settings
from nightledger.shell import Command, Script, Word, parse, programs

# Turns an absolute path into a project path, or None if it lies outside.
Relative = Callable[[str], str | None]


def action_of(script: Script) -> Action:
    names = {command.program for command in script.commands}
    if "git" in names:
        return Action.VCS
    if names & programs.NETWORK:
        return Action.NET
    written = [programs.written_words(command) for command in script.commands]
    if not script.understood or None in written:
        return Action.EXEC
    writes = any(written) or any(command.output_files for command in script.commands)
    return Action.WRITE if writes else Action.READ


def intent_of(
    script: Script, settings: Settings, relative: Relative, hook_fixes: Callable[[], bool] = bool
) -> Intent:
    """`hook_fixes` tells whether the project's commit hook runs a formatter or a fixer."""
    if not script.understood:
        return Intent(detaches=True, script=script)
    judged = [_of_command(command, settings, relative) for command in script.commands]
    parts = [intent for intent, _ in judged]
    credited = [] if any(writes_else for _, writes_else in judged) else parts
    gits = git_usages(script.all_commands)
    commits = any(map(runs_commit_hook, gits))
    writes = [path for part in parts for path in part.writes or ()]
    return Intent(
        removes=tuple(path for part in parts for path in part.removes),
        moves=tuple(move for part in parts for move in part.moves),
        targets=tuple(path for part in parts for path in part.targets),
        git_sources=tuple(dict.fromkeys(sources_of(script))),
        commits_in=tuple(folder for part in parts for folder in part.commits_in),
        writes=None if any(p.writes is None for p in parts) else tuple(dict.fromkeys(writes)),
        generates=tuple(globs for part in credited for globs in part.generates),
        fixes=any(part.fixes for part in credited) or (bool(credited and commits) and hook_fixes()),
        installs_hooks=any(part.installs_hooks for part in credited),
        may_conflict=any(map(may_conflict, gits)),
        adds_ignored=any(map(adds_ignored, gits)),
        detaches=any(part.detaches for part in parts),
        script=script,
    )


def _of_command(command: Command, settings: Settings, relative: Relative) -> tuple[Intent, bool]:
    """One command's intent, and whether it may write content that it has no credit for."""
    argv, is_git = command.argv, command.program == "git"
    located, words = programs.git_arguments(command) if is_git else (command, command.unwrapped)
    git_verb = words[0].text if is_git and words else None
    rules = tuple(rule.paths for rule in settings.generated if _is_command_of(rule, command))
    locks = (*programs.lockfiles(command), *manifests(command))
    named_targets = targets(command) if settings.shell_writes == "named" else ()
    is_test = is_test_command(command, settings.tests.commands)
    named = _paths(command, () if is_test else programs.written_words(command), relative)
    redirected = _paths(command, command.redirects, relative)
    elsewhere = located.cwd if located.cwd and relative(located.cwd) != "" else None
    intent = Intent(
        removes=tuple(_removed(located, words, relative)),
        moves=tuple(_moved(located, words, relative)),
        targets=tuple(filter(None, map(relative, named_targets))),
        commits_in=(elsewhere,) if git_verb == "commit" and elsewhere else (),
        writes=None if named is None or redirected is None else (*named, *redirected),
        generates=(*rules, locks) if locks else rules,
        fixes=programs.is_fixer(argv),
        installs_hooks=programs.manages_packages(argv) or programs.installs_hooks(argv),
        detaches=command.detaches,
    )
    only_deletes = command.program in ("rm", "rmdir")
    has_credit = bool(rules) or intent.fixes or intent.installs_hooks or only_deletes
    return intent, redirected != [] or (named != [] and not has_credit)


def _paths(command: Command, words: Sequence[Word] | None, relative: Relative) -> list[str] | None:
    """The project paths that some words name, or None if that cannot be told."""
    if words is None:
        return None
    resolved = [command.resolve(word) for word in words]
    paths = [relative(path) for path in resolved if path]
    if None in resolved or "" in paths:
        return None
    return [path for path in paths if path]


def _literal_paths(command: Command, words: Sequence[Word], relative: Relative) -> Iterator[str]:
    for word in words:
        if (
            not word.expanded
            and (absolute := command.resolve(word))
            and (path := relative(absolute))
        ):
            yield path


def _removed(command: Command, words: Sequence[Word], relative: Relative) -> list[str]:
    texts = [word.text for word in words]
    if texts[:1] != ["rm"] or "--cached" in texts:
        return []
    return list(_literal_paths(command, programs.operands(words[1:]), relative))


def _moved(command: Command, words: Sequence[Word], relative: Relative) -> list[Move]:
    texts = [word.text for word in words]
    named = programs.operands(words[1:])
    if texts[:1] != ["mv"] or len(named) < 2:
        return []
    target = named.pop(0 if "-t" in texts else -1)
    absolute = command.resolve(target)
    if absolute is None:
        return []
    place, sources = relative(absolute), list(_literal_paths(command, named, relative))
    # Where the disk ignores case, a name that is there now may be spelled as typed after the move.
    typed = place and posixpath.join(posixpath.dirname(place), posixpath.basename(absolute))
    places = dict.fromkeys((place, typed))
    return [Move(source, to) for source in sources for to in places if to != source]


def _is_command_of(rule: GeneratedRule, command: Command) -> bool:
    """A rule's command matches with further arguments too."""
    if rule.command is None:
        return False
    parts = [part.argv for part in parse(rule.command, None).commands if part.argv[:1] != ("cd",)]
    return any(part and command.argv[: len(part)] == part for part in parts)
