"""Copilot's tools, as the CLI, its copies for Claude Code's hooks and VS Code each name them."""

import contextlib
import re
import shlex
from dataclasses import replace

from nightledger.agents import patches, payloads, tools
from nightledger.agents.events import MalformedEventError, ToolOutcome, ToolUse
from nightledger.agents.payloads import Payload, section, sections, text, texts
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_HARMLESS = tools.by_name(
    {
        Action.READ: "view grep rg glob read_bash list_bash read_powershell list_powershell "
        "fetch_copilot_cli_documentation session_store_sql Read Grep Glob read_file list_dir "
        "file_search grep_search semantic_search get_errors get_changed_files list_code_usages "
        "get_terminal_output terminal_last_command terminal_selection test_failure testFailure "
        "test_search get_task_output view_image tool_search search_workspace_symbols "
        "read_project_structure read_notebook_cell_output copilot_getNotebookSummary",
        Action.NET: "web_fetch web_search WebFetch WebSearch fetch_webpage github_repo "
        "github_text_search",
        Action.AGENT: "task read_agent write_agent list_agents skill sql ask_user report_intent "
        "update_todo stop_bash stop_powershell task_complete exit_plan_mode Agent Task TodoWrite "
        "AskUserQuestion runSubagent manage_todo_list memory kill_terminal search_subagent "
        "explore_subagent vscode_askQuestions switch_agent",
    }
)
_SHELLS = {
    "bash": tools.shell,
    "powershell": tools.powershell,
    "Bash": tools.systems_shell,
    "run_in_terminal": tools.systems_shell,
}
_EDITORS = frozenset(
    {"create", "edit", "apply_patch", "str_replace_editor", "Write", "Edit"}
    | {"create_file", "replace_string_in_file", "multi_replace_string_in_file"}
    | {"insert_edit_into_file", "edit_notebook_file", "editFiles"}
)
_PATHS = ("path", "filePath", "file_path")
_OLD, _NEW = ("old_str", "oldString", "old_string"), ("new_str", "newString", "new_string")
_PATCH = ("input", "patch")
_SEARCH_PATTERNS = {
    "glob": "pattern",
    "grep": "glob",
    "rg": "glob",
    "file_search": "query",
    "grep_search": "includePattern",
}
_SHELL_STATUS = re.compile(r"<([^<>\n]*(?:shellId|exit code)[^<>\n]*)>\s*\Z")
_EXIT_CODE = re.compile(r"with (?:exit )?code (\d{1,3})\Z")


def tool_use(payload: Payload) -> ToolUse:
    arguments, named = (
        _arguments(payload),
        (text(payload, "tool_use_id"), text(payload, "tool_name")),
    )
    tool = tools.unknown(*named, arguments, "command", *_PATHS, "url", "pattern", "agent_type")
    if action := _HARMLESS.get(tool.name):
        pattern = text(arguments, _SEARCH_PATTERNS.get(tool.name.lower(), ""))
        return tools.harmless(tool, action, [pattern], text(arguments, "paths", "path"))
    if tool.name == "str_replace_editor" and tool.subject == "view":
        return tools.harmless(tool, Action.READ)
    if tool.name in _EDITORS:
        return tools.editing(tool, text(payload, "cwd"), _claims(arguments), *_OLD, *_PATCH)
    if tool.name == "runTests":
        return _as_test_command(tool, text(payload, "cwd") or "")
    return _SHELLS[tool.name](tool) if tool.name in _SHELLS else tool


def outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    result = payloads.in_snake_case(section(payload, "tool_result"))
    failed = "error" in payload or result.get("result_type") in ("failure", "denied", "rejected")
    told = text(result, "text_result_for_llm") or text(payload, "tool_response", "error") or ""
    # The CLI ends a command's text with a note in angle brackets, and VS Code with a sentence.
    note = _SHELL_STATUS.search(told[-500:])
    output = told[: -len(note[0])] if note else told
    code = _EXIT_CODE.search(note[1] if note else _vscodes_note(told))
    exit_code, shell = int(code[1]) if code else None, text(tool.arguments, "shellId")
    if tool.name.startswith("stop_"):
        return ToolOutcome(failed, of_job=shell)
    if tool.name in ("read_bash", "read_powershell") and code:
        return ToolOutcome(failed, exit_code, output=output, of_job=shell)
    if tool.command is None:
        return ToolOutcome(failed)
    job = re.search(r"shellId: ([\w-]+)", note[1]) if note and not code else None
    return ToolOutcome(failed or bool(exit_code), exit_code, None, output, job[1] if job else None)


def _as_test_command(tool: ToolUse, cwd: str) -> ToolUse:
    """VS Code runs the tests itself. The table of runners knows that by the tool's name."""
    top = cwd.replace("\\", "/").rstrip("/") + "/"
    files = (path.replace("\\", "/").removeprefix(top) for path in texts(tool.arguments, "files"))
    names = (f"--name={name}" for name in texts(tool.arguments, "testNames"))
    command = shlex.join((tool.name, *files, *names))
    return replace(tool, subject=command, command=command)


def _vscodes_note(told: str) -> str:
    last = told.rstrip().rpartition("\n")[2]
    return last if last.startswith("Command exited") else ""


def _arguments(payload: Payload) -> Payload:
    """They may come as text: a patch, or JSON."""
    given = text(payload, "tool_args", "tool_input")
    if given is None:
        return section(payload, "tool_args") or section(payload, "tool_input")
    with contextlib.suppress(MalformedEventError):
        return payloads.load(given.encode(errors="replace"))
    return {_PATCH[0]: given}


def _claims(arguments: Payload) -> list[EditClaim]:
    if patch := text(arguments, *_PATCH):
        return patches.claims_of(patch)
    if files := texts(arguments, "files"):
        return [EditClaim(path) for path in files]
    return [_claim(edit) for edit in sections(arguments, "replacements") or [arguments]]


def _claim(edit: Payload) -> EditClaim:
    path, old = text(edit, *_PATHS) or "", text(edit, *_OLD)
    if old is None:
        return EditClaim(path, text(edit, "file_text", "content"))
    return EditClaim(path, replacements=(Replacement(old, text(edit, *_NEW) or ""),))
