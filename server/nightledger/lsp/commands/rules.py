"""Commands about the rules."""

import asyncio

from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import Text
from nightledger.report.as_json import Json
from nightledger.rules.packs import add_pack as add
from nightledger.rules.policy import policy_in_force
from nightledger.rules.policy_views import policy_document, policy_json


async def rules(call: CommandCall) -> Json:
    policy = await call.folder.work(policy_in_force)
    call.show_document("rules", policy_document(policy))
    return policy_json(policy)


async def add_pack(call: CommandCall, *, pack: str, sha256: Text = None) -> Json:
    entry, count = await asyncio.to_thread(add, call.folder.project, pack, sha256)
    call.say(f"The settings now include {entry}.")
    return {"include": entry, "rules": count}
