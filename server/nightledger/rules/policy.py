"""List, check and try the rules, and reveal what a placeholder stands for."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nightledger.agents.events import Event, Moment, ToolUse
from nightledger.audit.findings import Finding
from nightledger.audit.policy_hits import hit_findings
from nightledger.errors import NightledgerError
from nightledger.facts.edits import EditClaim
from nightledger.ledger.records import Action, Pin
from nightledger.names import SETTINGS_FILE
from nightledger.policy import placeholders
from nightledger.policy.classifier import forbidden_host
from nightledger.policy.rulebook import Listed, rule_files_of, rulebook_of
from nightledger.policy.rules import RuleFile, Use, UserRuleFile
from nightledger.policy.settings import Settings
from nightledger.policy.yaml_text import MAX_BYTES, SettingsError, parse
from nightledger.recorder import remote
from nightledger.recorder.apply_rules import RuleChecker, RuleResult
from nightledger.recorder.requests import RecorderCommand
from nightledger.recorder.rule_files import RuleFiles, user_file
from nightledger.store.store import Store
from nightledger.system.files import read_regular
from nightledger.system.project_root import find_root
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class RuleStatus:
    """`latest` is the rule's last hit in this worktree's ledger."""

    listed: Listed
    hits: int
    latest: Finding | None


@dataclass(frozen=True)
class Policy:
    pin: Pin
    rules: tuple[RuleStatus, ...]
    user_file: str


def policy_in_force(store: Store) -> Policy:
    counts: Counter[tuple[str, str]] = Counter()
    latest: dict[tuple[str, str], Finding] = {}
    for record in store.with_facts("hits"):
        for hit, finding in zip(record.facts.hits, hit_findings(record), strict=True):
            counts[hit.source, hit.rule] += 1
            latest.setdefault((hit.source, hit.rule), finding)
    pin = store.pin_in_force()
    rules = (
        RuleStatus(it, counts[it.source, it.rule.id], latest.get((it.source, it.rule.id)))
        for it in rulebook_of(pin).rules
    )
    return Policy(pin, tuple(rules), str(user_file()))


def hits_after(store: Store, seq: int) -> list[Finding]:
    return [hit for record in store.records(seq + 1) for hit in hit_findings(record)]


def holds_rules(path: Path) -> bool:
    """Whether this is a project's settings, a file that they include, or one of the user's."""
    if path.suffix not in (".yaml", ".yml"):
        return False
    if path.name == SETTINGS_FILE or path.parent.resolve() == user_file().parent.resolve():
        return True
    root = find_root(path.parent)
    try:
        text = read_regular(root / SETTINGS_FILE, MAX_BYTES) if root else None
        names = parse(text or b"", Settings, SETTINGS_FILE).include
    except (OSError, SettingsError):
        return False
    return root is not None and path.resolve() in {(root / name).resolve() for name in names}


def model_for(path: Path) -> type[Settings] | type[RuleFile]:
    if path.name == SETTINGS_FILE:
        return Settings
    return UserRuleFile if path.resolve() == user_file().resolve() else RuleFile


def check_file(path: Path) -> tuple[int, list[str]]:
    """How many rules one file holds, and its mistakes."""
    data = read_regular(path, MAX_BYTES)
    if data is None:
        raise NightledgerError(f"{path} is missing or is no file. Check its name.")
    try:
        return len(parse(data, model_for(path), str(path)).rules), []
    except SettingsError as error:
        return 0, _mistakes(error)


def check_project(project: Project) -> tuple[int, list[str]]:
    """How many rules the files on disk hold, and all their mistakes."""
    files = RuleFiles(project)
    pin = files.on_disk()
    problems = check_file(project.settings_file)[1]
    for name in rule_files_of(pin.settings, pin.included):
        try:
            files.read(name)
        except NightledgerError as error:
            problems += _mistakes(error)
    book = rulebook_of(pin)
    for source, rule in book.rules:
        if rule.detect.llm and (host := forbidden_host(rule.detect.llm, book.llm_hosts)):
            problems.append(
                f"{source}: the rule `{rule.id}` would send text to {host}, so it does not run; "
                f"to allow that, list the host under `llm_hosts` in {user_file()}"
            )
    return len(book.rules), [p.removeprefix(f"{project.root}/") for p in problems]


def try_text(project: Project, pin: Pin, text: str, use: Use, path: str | None) -> RuleResult:
    """What a hook would decide. Nothing is run, recorded or kept."""
    if (use is Use.WRITE) != (path is not None):
        raise NightledgerError("--as write and --file go together: TEXT is that file's content.")
    file = str(Path.cwd() / (path or ""))
    tool = {
        Use.COMMAND: ToolUse("", "Bash", Action.EXEC, command=text, arguments={"command": text}),
        Use.WRITE: ToolUse(
            "", "Write", Action.WRITE, edits=(EditClaim(file),), arguments={"content": text}
        ),
        Use.READ: ToolUse("", "Read", Action.READ, arguments={"file_path": text}),
        Use.SEND: ToolUse("", "WebFetch", Action.NET, arguments={"url": text}),
    }.get(use)
    moment = Moment.BEFORE_CALL if tool else Moment.PROMPT
    event = Event(moment, "", str(Path.cwd()), tool=tool, text=text)
    return RuleChecker(project, [pin], keep=lambda _: "0" * placeholders.ID_CHARS).check(
        event, None
    )


def reveal(project: Project, placeholder: str) -> str:
    remote.send(project, RecorderCommand(needs_person="policy reveal"))
    names = placeholders.ids_in(placeholder)
    if len(names) != 1:
        raise NightledgerError(
            "That is not one placeholder. They look like HIDDEN_0123456789abcdef, "
            "and only an `encrypt-placeholder` rule keeps an original."
        )
    return placeholders.Placeholders(project.store).reveal(names[0])


def _mistakes(error: NightledgerError) -> list[str]:
    if isinstance(error, SettingsError):
        return [f"{error.name}:{line}: {problem}" for line, problem in error.mistakes]
    return [str(error)]
