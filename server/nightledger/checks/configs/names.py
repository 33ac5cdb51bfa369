"""Which files set up a project's checks and dependencies, going by their paths."""

import re
from enum import StrEnum

from nightledger.checks.places import by_path, grammar_of, is_ours, language_of

_CODE = r"\.[cm]?[jt]s"
_DATA = r"\.(?:json[5c]?|ya?ml)"


class TaskFile(StrEnum):
    """Files that hold commands. The values are patterns for the ends of their paths."""

    GITHUB = r"\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.+/action)\.ya?ml"
    GITLAB = r"[^/]*\.gitlab-ci\.ya?ml|\.gitlab/(?:ci/.+|[^/]+)\.ya?ml"
    OTHER_YAML = (
        r"\.circleci/config\.ya?ml|(?:\.travis|azure-pipelines|[Tt]askfile|\.?lefthook)\.ya?ml"
    )
    PRE_COMMIT = r"\.pre-commit-config\.ya?ml"
    MAKE = r"(?:GNUm|[Mm])akefile|[^/]+\.mk"
    JUST = r"\.?[Jj]ustfile"
    PACKAGE = r"package\.json"
    LINT_STAGED = r"\.lintstagedrc(?:\.json|\.ya?ml)?"
    NOX = r"noxfile\.py"
    TOX = r"tox\.ini"
    PYPROJECT = r"pyproject\.toml"
    SCRIPT = (
        r"\.(?:husky|githooks)/(?:pre-\w+|commit-msg)"
        r"|(?:scripts?|\.?ci)/(?:check|lint|test|cov|ci|verify)[\w-]*(?:\.sh)?"
    )


# For each file of settings, its tool.
_SETTINGS = {
    r"pyproject\.toml|setup\.cfg|tox\.ini|\.flake8|\.?mypy\.ini|\.?pytest\.(?:ini|toml)": "python",
    r"package\.json": "npm",
    r"Cargo\.toml": "cargo",
    r"\.coveragerc": "coverage",
    r"\.?ruff\.toml": "ruff",
    r"\.?pylintrc": "pylint",
    r"pyrightconfig\.json": "pyright",
    r"ty\.toml": "ty",
    r"[jt]sconfig[\w.-]*\.json": "tsc",
    rf"\.eslintrc(?:{_CODE}|{_DATA})?|eslint\.config{_CODE}|\.eslintignore": "eslint",
    r"biome\.jsonc?": "biome",
    r"\.oxlintrc\.json": "oxlint",
    rf"jest\.config(?:{_CODE}|\.json)": "jest",
    rf"vite(?:st)?\.config{_CODE}": "vitest",
    rf"\.(?:nyc|c8)rc(?:{_DATA})?": "nyc",
    rf"next\.config{_CODE}": "next",
    r"\.golangci\.(?:ya?ml|toml|json)": "golangci-lint",
    r"\.testcoverage\.ya?ml": "go-test-coverage",
    r"staticcheck\.conf": "staticcheck",
    r"\.cargo/config\.toml": "cargo",
    r"\.?clippy\.toml": "clippy",
    r"\.?tarpaulin\.toml": "tarpaulin",
    r"\.?codecov\.ya?ml": "codecov",
    r"conftest\.py": "conftest",
    r"\.mocharc\.\w+": "mocha",
    r"nextest\.toml": "nextest",
}
# These stand for files with a section for each tool.
SHARED = ("python", "npm", "cargo")
# These only say which tests run.
CHOOSE_TESTS = ("conftest", "mocha", "nextest")
_MANIFEST = (
    r"[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in)"
    r"|pyproject\.toml|setup\.cfg|Pipfile|package\.json|go\.mod|Cargo\.toml"
)
_CI = (
    rf"{TaskFile.GITHUB}|{TaskFile.GITLAB}|\.(?:circleci|buildkite|github/actions)/.+|Jenkinsfile"
    r"|(?:\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml"
)
_INSTRUCTIONS = (
    r"(?i:(?:CLAUDE|AGENTS?|GEMINI)(?:\.\w+)?\.md)|\.(?:cursor|windsurf|cline)rules"
    r"|\.cursor/rules/.+|\.claude/(?:rules|commands|agents|skills)/.+\.md"
    r"|\.github/(?:copilot-instructions\.md|instructions/.+\.md)"
)


@by_path
def task_file(path: str) -> TaskFile | None:
    kinds = () if _is_plain_code(path) else TaskFile
    return next((kind for kind in kinds if _is(path, kind)), None)


@by_path
def tool_set_by(path: str) -> str | None:
    patterns = () if _is_plain_code(path) else _SETTINGS
    return next((_SETTINGS[pattern] for pattern in patterns if _is(path, pattern)), None)


def may_hold_tests(path: str) -> bool:
    return language_of(path) is not None or sets_up_tests(path)


def sets_up_tests(path: str) -> bool:
    return tool_set_by(path) in (*SHARED, *CHOOSE_TESTS, "jest", "vitest")


@by_path
def is_manifest(path: str) -> bool:
    return not _is_plain_code(path) and _is(path, _MANIFEST)


@by_path
def is_ci(path: str) -> bool:
    return not _is_plain_code(path) and _is(path, _CI)


@by_path
def instructs_agents(path: str) -> bool:
    return not _is_plain_code(path) and _is(path, _INSTRUCTIONS)


def _is(path: str, ending: str) -> bool:
    return re.search(rf"/(?:{ending})$", f"/{path}") is not None and is_ours(path)


@by_path
def _is_plain_code(path: str) -> bool:
    """Most changed files are, and so need none of the patterns compiled."""
    return grammar_of(path) is not None and not re.search(r"conf|noxfile|(?:^|/)\.", path)
