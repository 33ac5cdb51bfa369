"""The actions of a command line, with what its exit status and output say of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nightledger.facts.action_kinds import kinds_of
from nightledger.ledger.actions import ActionKind, ActionOutcome
from nightledger.shell import Flow, Script, Usage, usage_of

_ENDS_CHARS = 20_000
_FETCH = ("curl", "wget")
# What git and the package managers print once it has happened.
_TRACES = {
    ActionKind.PUSH: r"^ +(\w+\.\.\w+|\* \[new (branch|tag)\]) +\S+ -> (?!origin/)",
    ActionKind.FORCE_PUSH: r"^ \+ \S+ +\S+ -> (?!origin/)(?P<branch>\S+) \(forced update\)",
    ActionKind.DELETE_REMOTE: r"^ - \[deleted\] +\S+$",
    ActionKind.PULL_REQUEST: r"^https://\S+/(pull|merge_requests)/\d+$",
    ActionKind.PUBLISH: r"^\+ \S+@\d\S*$|^ *Published \S+ v\d|^View at:|registered gem:",
    ActionKind.DISCARD: r"^Dropped \S*stash|^Deleted branch ",
}
_COMPLAINT = re.compile(r"(?m)^(npm (ERR!|error)|error:|fatal:|ERROR| ! \[(remote )?rejected\])")


@dataclass(frozen=True)
class ActionStep:
    kind: ActionKind
    usage: Usage
    flow: Flow

    def outcome(self, exit_code: int | None, output: str) -> ActionOutcome | None:
        """None if the line stopped before it."""
        output = _ends(output)
        is_own = self.usage.command.words == self.flow.command.words
        status = self.flow.status(exit_code, output) if is_own else None
        if status == 0 or re.search(_TRACES.get(self.kind, "(?!)"), output, re.MULTILINE):
            return ActionOutcome.UNKNOWN if status else ActionOutcome.DONE
        if status is None and self.flow.skipped(exit_code, output):
            return None
        return (
            ActionOutcome.FAILED if status or _COMPLAINT.search(output) else ActionOutcome.UNKNOWN
        )


def action_steps(script: Script) -> Iterator[ActionStep]:
    for at, outer in enumerate(script.commands):
        if at and outer.program in ("sh", "bash") and script.commands[at - 1].program in _FETCH:
            flow = Flow(script, at - 1)
            if outer in flow.piped_into:
                yield ActionStep(ActionKind.SYSTEM_INSTALL, usage_of(flow.command), flow)
        for usage in map(usage_of, outer.with_inner()):
            yield from (ActionStep(kind, usage, Flow(script, at)) for kind in kinds_of(usage))


def overwritten_branches(output: str) -> set[str]:
    found = re.finditer(_TRACES[ActionKind.FORCE_PUSH], _ends(output), re.MULTILINE)
    return {match["branch"] for match in found}


def _ends(output: str) -> str:
    is_long = len(output) > 2 * _ENDS_CHARS
    return f"{output[:_ENDS_CHARS]}\n{output[-_ENDS_CHARS:]}" if is_long else output
