"""Assemble the server from its features."""

from nightledger.lsp import (
    actions,
    commands,
    cursor_history,
    diagnostics,
    file_actions,
    hits,
    hover,
    lenses,
    mistakes,
    onboarding,
    own_checks,
    saves,
    status,
    workspace,
)
from nightledger.lsp.core import LedgerServer

# In the order in which they hear of an event: a status follows the diagnostics that it counts.
_FEATURES = (
    workspace,
    saves,
    file_actions,
    diagnostics,
    mistakes,
    own_checks,
    hover,
    actions,
    lenses,
    commands,
    status,
    hits,
    onboarding,
    cursor_history,
)


def create_server() -> LedgerServer:
    server = LedgerServer()
    for feature in _FEATURES:
        feature.register(server)
    return server
