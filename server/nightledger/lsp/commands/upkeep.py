"""Commands that set recording up and look after it."""

import asyncio

from nightledger.chats import storage
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import Strings, Text
from nightledger.lsp.status import summary_of
from nightledger.report.as_json import Json
from nightledger.review.status import status_of
from nightledger.review.status_views import status_json
from nightledger.setup import install
from nightledger.setup.doctor import checks_document, checks_json, examine
from nightledger.store.store import Store


async def status(call: CommandCall) -> Json:
    def read(store: Store) -> Json:
        store.catch_up()
        return status_json(status_of(store))

    folder = call.folder
    data = await folder.work(read) if folder.set_up else {"recorder": {"running": False}}
    await folder.update()
    summary = summary_of([folder])
    call.say(f"Nightledger in {folder.path.name}: {summary['text']}.")
    return summary | data


async def init(
    call: CommandCall,
    *,
    goal: Text = None,
    scope: Strings = (),
    agent: Strings = (),
    shared: bool = False,
) -> Json:
    async with call.progress("Setting Nightledger up") as report:
        done = await asyncio.to_thread(
            install.init,
            call.folder.root,
            goal=goal,
            scope=scope,
            agents=agent,
            shared=shared,
            progress=lambda count: report(f"{count} files stored", None),
        )
    vault = await asyncio.to_thread(storage.set_up, None)
    steps = install.hook_steps(done.hooked, " there")
    call.say(" ".join((f"Nightledger is set up in {done.project.root}.", *steps)))
    return {
        "project": str(done.project.root),
        "scope": list(done.settings.scope),
        "hooks": [{"agent": it.title, "file": it.file} for it in done.hooked],
        "files": done.files,
        "steps": steps,
        "vault": vault.as_json(),
        "text": "\n".join(install.next_steps(done)),
    }


async def doctor(call: CommandCall) -> Json:
    async with call.progress("Checking the recording"):
        checks = await call.folder.work(examine)
    call.show_document("doctor", checks_document(checks))
    return checks_json(checks)


async def uninstall(call: CommandCall) -> Json:
    """It deletes no data, and `init` takes it back."""
    removal = await call.folder.work(lambda store: install.uninstall(store.project))
    call.say(" ".join(removal.summary()))
    removal.raise_problems()
    return {"removed": removal.cleaned}
