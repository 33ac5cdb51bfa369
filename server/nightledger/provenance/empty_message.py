"""Whether git would abort a commit for its message. Trailers must not stand in for one."""

import os
import re

from nightledger.system import processes
from nightledger.worktree.git import Git

_SCISSORS = " ------------------------ >8 ------------------------"
# Those from which git chooses, with `core.commentChar=auto`.
_ANY_COMMENT = tuple("#;@!$%^&|:")


def may_abort(git: Git, message: str, source: str | None) -> bool:
    """`source` is the hook's second argument. Git refuses a template that was left as it is."""
    if source == "template":
        return True
    lines = message.split("\n")
    end = next((at for at, line in enumerate(lines) if line.rstrip().endswith(_SCISSORS)), None)
    marks = _comment_marks(git)
    return all(
        not line.strip() or line.startswith(("Signed-off-by: ", *marks)) for line in lines[:end]
    )


def _comment_marks(git: Git) -> tuple[str, ...]:
    """None, if git will keep the comments of this commit."""
    listed = git.ask("config", "--get-regexp", r"^(commit\.cleanup|core\.comment(char|string))$")
    # Options of the command itself come after the settings, and win.
    said = f"{listed or ''}\n{processes.arguments_of_nearest('git', os.getpid())}"
    mode = re.findall(r"cleanup[= ](\w+)", said)[-1:]
    is_edited = os.environ.get("GIT_EDITOR") != ":"
    if mode != ["strip"] and not is_edited:
        return ()
    mark = ["#", *re.findall(r"(?i)core\.comment(?:char|string)[= ](\S+)", said)][-1]
    return _ANY_COMMENT if mark == "auto" else (mark,)
