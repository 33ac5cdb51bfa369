"""Which files set up a project's checks and dependencies, going by their paths."""

import re
from enum import StrEnum

from nightledger.checks.places import by_path, is_ours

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
    TOX = r"tox\.ini"
    PYPROJECT = r"pyproject\.toml"
    SCRIPT = (
        r"\.(?:husky|githooks)/(?:pre-\w+|commit-msg)"
        r"|(?:scripts?|\.?ci)/(?:check|lint|test|cov|ci|verify)[\w-]*(?:\.sh)?"
    )


# For each file of settings, its tool. Those without one have a section for each tool.
_TOOLS = {
    r"pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml": "",
    r"\.flake8|\.?mypy\.ini|\.?pytest\.(?:ini|toml)": "",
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
    r"\.?clippy\.toml": "clippy",
    r"\.?tarpaulin\.toml": "tarpaulin",
    r"\.?codecov\.ya?ml": "codecov",
}
_MANIFEST = (
    r"[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in)"
    r"|pyproject\.toml|setup\.cfg|Pipfile|package\.json|go\.mod|Cargo\.toml"
)
_CI = (TaskFile.GITHUB, TaskFile.GITLAB, r"\.circleci/.+|\.buildkite/.+|Jenkinsfile")
_MORE_CI = r"(?:\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml|\.github/actions/.+"
_INSTRUCTIONS = (
    r"(?i:(?:CLAUDE|AGENTS?|GEMINI)(?:\.\w+)?\.md)|\.(?:cursor|windsurf|cline)rules"
    r"|\.cursor/rules/.+|\.claude/(?:rules|commands|agents|skills)/.+\.md"
    r"|\.github/(?:copilot-instructions\.md|instructions/.+\.md)"
)


@by_path
def task_file(path: str) -> TaskFile | None:
    if not _is(path, "|".join(TaskFile)):
        return None
    return next(kind for kind in TaskFile if _is(path, kind))


def tool_set_by(path: str) -> str | None:
    """It is empty for a file that several tools share, and None for any other file."""
    if not _is(path, "|".join(_TOOLS)):
        return None
    return next(tool for pattern, tool in _TOOLS.items() if _is(path, pattern))


def is_manifest(path: str) -> bool:
    return _is(path, _MANIFEST)


@by_path
def is_ci(path: str) -> bool:
    return _is(path, "|".join((*_CI, _MORE_CI)))


def instructs_agents(path: str) -> bool:
    return _is(path, _INSTRUCTIONS)


def _is(path: str, ending: str) -> bool:
    return re.search(rf"/(?:{ending})$", f"/{path}") is not None and is_ours(path)
