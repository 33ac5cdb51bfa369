"""Tell the person at once when a prompt or a call runs into a rule."""

from nightledger.audit.findings import Finding, Severity
from nightledger.lsp import window
from nightledger.lsp.core import FOLDER_CHANGED, LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.report.catalogue import Catalogue
from nightledger.report.findings import headline
from nightledger.rules.policy import hits_after
from nightledger.store.store import Store


def register(server: LedgerServer) -> None:
    # What was in a ledger before the editor opened it is no news.
    told: dict[Folder, int] = {}

    def news(folder: Folder, store: Store) -> list[Finding]:
        last = store.last_seq
        before, told[folder] = told.get(folder, last), last
        return hits_after(store, before) if last > before else []

    async def announce(folder: Folder) -> None:
        found = await folder.work(lambda store: news(folder, store)) if folder.set_up else []
        if hits := [hit for hit in found if hit.severity is not Severity.INFO]:
            more = f" There are {len(hits)} new hits in all." if len(hits) > 1 else ""
            window.say(server, f"Nightledger: {headline(hits[-1], Catalogue())}{more}", warn=True)

    def on_change(folder: Folder) -> None:
        if folder.set_up and folder in server.folders:
            server.spawn(announce(folder))
        else:
            told.pop(folder, None)

    server.listen(FOLDER_CHANGED, on_change)
