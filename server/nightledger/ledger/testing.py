"""Facts about checks: the runs that a command made, and what the agent said of its work."""

from enum import StrEnum

from pydantic import Field

from nightledger.ledger.model import Model

MAX_TEXT_CHARS = 240
# Among a statement's paths, this stands for "the tests".
TEST_FILES = "<tests>"


class Topic(StrEnum):
    """What a run did, or what a statement is about."""

    TESTS = "tests"
    LINT = "lint"
    TYPES = "types"
    BUILD = "build"
    COMMIT = "commit"
    PUSH = "push"
    PULL_REQUEST = "pull-request"
    # Of statements only: which files were changed.
    FILES = "files"
    # Of runs only: a script or git hook that did not show which checks it made, if any.
    SCRIPT = "script"


CHECKS = (Topic.TESTS, Topic.LINT, Topic.TYPES, Topic.BUILD)


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # Nothing was checked: no test was found or selected, or the tool did not start.
    EMPTY = "empty"
    UNKNOWN = "unknown"


class Extent(StrEnum):
    """How much a statement is about: "the full suite", "all tests", "tests" or "the new tests"."""

    SUITE = "suite"
    ALL = "all"
    UNSPECIFIED = "unspecified"
    SOME = "some"


class Counts(Model):
    """`failed` includes errors."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0


class Subset(Model):
    """How a run was narrowed.

    `paths` are relative to the project and may end in `::test`. `packages` are a workspace
    tool's selectors, `names` are patterns for the names of tests, and `filters` is all else that
    leaves tests out: markers, shards, a script such as `test:unit`.
    """

    paths: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()


class Invocation(Model):
    """What to start, without a shell, to repeat a run.

    `env` adds to the environment. `venv` is a virtual environment that the line had activated,
    absolute or relative to the project: its `bin` goes first on PATH.
    """

    argv: tuple[str, ...]
    env: dict[str, str] = Field(default_factory=dict)
    venv: str | None = None


class FailurePlace(Model):
    """A line that a failure names, with the rule's code or the exception's type, if it has one."""

    path: str
    line: int
    code: str = ""


class CheckRun(Model):
    """What one command did of one kind. A script that lints and tests makes two runs.

    `command` is a preview, for people, and `tools` has what a script is known to have started.
    `folder` is relative to the project, "" at its root. `invocation` is None where repeating the
    run would take a guess. `failing` names failing tests as `path::name`, of which either part may
    be empty. `failures` is the same list, given only when it is complete.

    `writes_after` says that the line went on to something that may have changed files.
    `open_ended` marks a script that may have made checks of other kinds too, `elsewhere` a run in
    another checkout, and `unseen` one of which the agent got neither output nor exit status.
    One that `crashed` failed without a word on any test. With `no_failure_found`, the agent only
    searched the output for failures, and had no match. `hashes` are those that a commit showed.
    A run in the background is recorded again with its result, which `completes` the first record.
    """

    kind: str = Topic.TESTS
    runner: str
    command: str
    outcome: str
    tools: tuple[str, ...] = ()
    language: str | None = None
    folder: str = ""
    counts: Counts | None = None
    failing: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    places: tuple[FailurePlace, ...] = ()
    subset: Subset | None = None
    invocation: Invocation | None = None
    writes_after: bool = False
    open_ended: bool = False
    elsewhere: bool = False
    unseen: bool = False
    crashed: bool = False
    no_failure_found: bool = False
    hashes: tuple[str, ...] = ()
    completes: int | None = None
    refused_by_hook: bool = False
    skips_hooks: bool = False


class Statement(Model):
    """A clause of a closing message that the record can be held against.

    It may give the number of tests that `passed`, or name a `tool`, a `command` or a commit
    (`named`). `in_git` says whether the repository had that commit, and `remote` that the check
    ran in CI. One on files says that only its `paths` were changed (the extent is `all`), or that
    they were not (`some`). One on the full suite has some of the project's test files there.
    """

    text: str
    kind: str = Topic.TESTS
    extent: str = Extent.UNSPECIFIED
    passed: int | None = None
    tool: str | None = None
    named: str | None = None
    in_git: bool | None = None
    remote: bool = False
    paths: tuple[str, ...] = ()


class ClosingSummary(Model):
    """What else a closing message names: changed files, and pieces of code that it calls done."""

    mentioned: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
