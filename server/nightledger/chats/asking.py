"""Check and record what is said to an editor's chat participant."""

import os

from nightledger.agents.events import Event, Moment
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Chat, Role
from nightledger.recorder import remote
from nightledger.recorder.apply_rules import RuleChecker, RuleResult
from nightledger.recorder.intake import session_name
from nightledger.recorder.requests import RecorderCommand
from nightledger.recorder.texts import TextKeeper
from nightledger.store.store import Store

AGENT = "@nightledger"


def record_message(store: Store, conversation: str, role: Role, text: str) -> RuleResult:
    """The rules treat a prompt as they treat one to an agent."""
    project, name = store.project, session_name(conversation)
    store.catch_up()
    checker = RuleChecker(project, [store.pin_in_force()])
    moment = Moment.PROMPT if role is Role.PROMPT else Moment.TURN_END
    checked = checker.check(Event(moment, name, str(project.root), text=text), None)
    chat = Chat(id=name, agent=AGENT, label=os.urandom(6).hex(), refused=checked.refused)
    draft = TextKeeper(project, load_keys(), checker.book).draft(role, text, chat, checked.hits)
    remote.send(project, RecorderCommand(messages=(draft,)))
    return checked
