"""What a call's end shows of how the run is going, while its output is still at hand."""

import re
from typing import TypedDict

from nightledger.agents.events import ToolOutcome
from nightledger.ledger.keys import Keys
from nightledger.shell import Script

_WAITING = re.compile(
    r"(sleep|wait|watch|pgrep|ping|pg_isready|wait-on|wait-for-it(\.sh)?|nc -\w*z\w*"
    r"|gh (pr checks|run (view|watch))|kubectl (wait|rollout status))( |$)"
)
# Times, process ids, addresses and temporary names differ from one try to the next.
_VARYING = re.compile(r"\d[0-9a-f]*|(?<=tmp)[\w./-]{1,200}")
_COMPARED_CHARS = 2000


class RunSigns(TypedDict, total=False):
    """Fields of `CallResult`."""

    error: str
    waited: bool
    interrupted: bool


def signs_of(script: Script | None, outcome: ToolOutcome, keys: Keys) -> RunSigns:
    if outcome.interrupted:
        return {"interrupted": True}
    if script is None:
        return {}
    if any(_WAITING.match(" ".join(command.argv[:3])) for command in script.commands):
        return {"waited": True}
    if not (outcome.failed or outcome.exit_code):
        return {}
    ending = _VARYING.sub("", outcome.output[-2 * _COMPARED_CHARS :])[-_COMPARED_CHARS:]
    return {"error": keys.digest(f"{outcome.exit_code} {ending}".encode(errors="replace"))[:12]}
