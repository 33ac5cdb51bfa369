"""Name the calls behind a change."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from nightledger.report.as_json import Json
from nightledger.report.document import Line, Span
from nightledger.store.store import Store


class CallSummary(NamedTuple):
    """`seq` is the record at which the call began."""

    seq: int
    session: str | None
    tool: str
    preview: str
    is_command: bool


def calls_at(store: Store, seqs: Collection[int]) -> dict[int, CallSummary]:
    return {
        record.seq: CallSummary(
            record.seq, record.session, call.tool, record.preview or "", call.shell
        )
        for record in store.call_starts(seqs)
        if (call := record.facts.call)
    }


def calls_json(calls: Iterable[CallSummary]) -> list[Json]:
    return [
        {"seq": call.seq, "session": call.session, "tool": call.tool, "preview": call.preview}
        for call in calls
    ]


def call_line(call: CallSummary) -> Line:
    return [Span(f"{call.tool} ", "strong"), Span(call.preview, "code" if call.is_command else "")]
