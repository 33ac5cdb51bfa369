"""Commands with which a person answers a decision's check, or pins a file."""

from nightledger.claims import baselines
from nightledger.claims.agenda import DecisionAnswer, record_outcome
from nightledger.claims.days import parse_day
from nightledger.claims.decision_views import answer_json, answer_text
from nightledger.claims.decisions import Decision
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import One, Text
from nightledger.report.as_json import Json


async def decision_outcome(
    call: CommandCall,
    *,
    date: str,
    title: str,
    interval: int,
    outcome: str,
    as_of: Text = None,
    source: Text = None,
    expected_file_sha: Text = None,
) -> Json:
    decision, day = Decision(parse_day(date, "date"), title), parse_day(as_of, "asOf")
    answer = DecisionAnswer(decision, interval, outcome, day, source, expected_file_sha)
    recorded = await call.folder.work(lambda store: record_outcome(store, answer))
    call.say(answer_text(recorded))
    return answer_json(recorded)


async def pin(call: CommandCall, *, path: One, optional: bool = False) -> Json:
    path = call.file(path)
    pinned = await call.folder.work(lambda it: baselines.pin(it.project, [path], optional=optional))
    call.say(f"Pinned {path}.")
    return {"pinned": list(pinned)}
