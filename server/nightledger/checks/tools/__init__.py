"""The table of the programs that run checks. Each is one entry, in the module for its kind."""

from nightledger.checks.tools.entry import Format, OptionRole, Tool
from nightledger.checks.tools.linters import LINTERS
from nightledger.checks.tools.runners import RUNNERS
from nightledger.checks.tools.task_runners import CUSTOM, SCRIPT, TASK_RUNNERS, WRAPPER

TOOLS = (*RUNNERS, *LINTERS, *TASK_RUNNERS)
BY_PROGRAM = {
    program: tuple(tool for tool in TOOLS if program in tool.programs)
    for program in {program for tool in TOOLS for program in tool.programs}
}

__all__ = ["BY_PROGRAM", "CUSTOM", "SCRIPT", "TOOLS", "WRAPPER", "Format", "OptionRole", "Tool"]
