"""Any other harness, through `nightledger emit`."""

from nightledger.agents import replies
from nightledger.agents.events import Event, Reply


class Emit:
    name = "emit"
    title = "Another harness"

    def parse(self, raw: bytes) -> Event:
        # `status` loads the adapters, and has no use for these models.
        from nightledger.agents.neutral import event_of

        return event_of(raw)

    def render(self, reply: Reply) -> bytes:
        return replies.in_neutral_form(reply)
