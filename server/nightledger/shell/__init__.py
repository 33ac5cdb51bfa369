"""What a command line runs, whose status and output are whose, and what it writes. No I/O."""

from nightledger.shell import programs
from nightledger.shell.flow import Flow, View, pipelines
from nightledger.shell.model import Command, Script, Word
from nightledger.shell.parsing import parse, salvage
from nightledger.shell.usage import Usage, usage_of

__all__ = [
    "Command",
    "Flow",
    "Script",
    "Usage",
    "View",
    "Word",
    "parse",
    "pipelines",
    "programs",
    "salvage",
    "usage_of",
]
