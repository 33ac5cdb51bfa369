"""Tell when an event is only another copy of one that is in the ledger.

An agent may run the user's hooks, the project's and another agent's for the same event. Each hook
line is a *route*. The copies differ in form, so they are compared by what they are about. The same
thing by the same route is a new event: a person can type one prompt twice.
"""

import json
import time
from collections.abc import Mapping

from nightledger.agents.events import Event, Moment
from nightledger.ledger.keys import Keys
from nightledger.recorder.state import OpenSession, RecorderState

# After that, a route that has gone quiet no longer stands in the way of another.
_PATIENCE_SECONDS = 60


def topic(keys: Keys, event: Event, rewritten: Mapping[str, str] = {}) -> str:
    """A short keyed digest that all copies of an event share."""
    subject = event.tool.subject if event.tool else ""
    about = event.text if event.moment is Moment.PROMPT else rewritten.get(subject, subject)
    parts = (event.session, event.subagent, event.moment.name, about)
    return keys.digest(json.dumps(parts).encode())[:16]


def came_by_another_route(state: RecorderState, event: Event, topic: str) -> bool:
    if topic not in state.routes:
        return False
    route, recorded = state.routes[topic]
    return route != event.route and abs(time.time() - recorded) < _PATIENCE_SECONDS


def repeats_open_call(session: OpenSession | None, event: Event) -> bool:
    """Whether an event that `may_repeat` is about a call that the agent has announced by its id."""
    if not (session and event.tool and event.may_repeat):
        return False
    named = (call for call in session.calls.values() if call.is_named)
    return any(call.tool == event.tool.name or (call.edits and event.tool.edits) for call in named)
