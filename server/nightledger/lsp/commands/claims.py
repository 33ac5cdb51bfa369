"""Commands with which a person answers a decision's check, or pins a file."""

from nightledger.claims import baselines
from nightledger.claims.agenda import DecisionAnswer, record_outcome
from nightledger.claims.days import parse_day
from nightledger.claims.decision_views import answer_json, answer_text
from nightledger.claims.decisions import Decision
from nightledger.errors import NightledgerError
from nightledger.lsp.commands.call import CommandCall
from nightledger.report.as_json import Json


async def decision_outcome(call: CommandCall) -> Json:
    given = call.options
    given.refuse_unknown()
    if not (given.date and given.title and given.interval and given.outcome):
        raise NightledgerError("Give the decision's `date` and `title`, `interval` and `outcome`.")
    decision, day = (
        Decision(parse_day(given.date, "date"), given.title),
        parse_day(given.as_of, "asOf"),
    )
    answer = DecisionAnswer(
        decision, given.interval, given.outcome, day, given.source, given.expected_file_sha
    )
    recorded = await call.folder.work(lambda store: record_outcome(store, answer))
    call.say(answer_text(recorded))
    return answer_json(recorded)


async def pin(call: CommandCall) -> Json:
    call.options.refuse_unknown()
    path, optional = call.path, call.options.optional
    pinned = await call.folder.work(lambda it: baselines.pin(it.project, [path], optional=optional))
    call.say(f"Pinned {path}.")
    return {"pinned": list(pinned)}
