"""Name the globs of a scope that match no file. Each is a slip, or a folder that is yet to come."""

from collections.abc import Collection, Sequence

from nightledger.names import SETTINGS_FILE
from nightledger.policy.globs import matches


def scope_warning(scope: Sequence[str], paths: Collection[str]) -> str | None:
    allowing = (glob for glob in scope if not glob.startswith("!"))
    idle = [glob for glob in allowing if not any(matches([glob], path) for path in paths)]
    if not idle:
        return None
    named = " and ".join(f"{glob} matches no file" for glob in idle)
    return f"In the scope, {named}. If that is a slip, correct it in {SETTINGS_FILE}."
