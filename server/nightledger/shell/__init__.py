"""What a command line runs, whose status and output are whose, and what it writes. No I/O."""

from nightledger.shell import programs
from nightledger.shell.flow import Flow, View, pipelines
from nightledger.shell.parsing import Command, Script, Word, parse

__all__ = ["Command", "Flow", "Script", "View", "Word", "parse", "pipelines", "programs"]
