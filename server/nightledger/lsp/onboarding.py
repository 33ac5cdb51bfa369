"""Offer, once, to set up a folder that is not recorded yet."""

from nightledger.errors import NightledgerError, describe
from nightledger.lsp import window
from nightledger.lsp.commands import upkeep
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.core import FOLDER_CHANGED, LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.lsp.wording import for_editor
from nightledger.system.project_root import is_too_wide


def register(server: LedgerServer) -> None:
    seen: set[Folder] = set()

    async def offer(folder: Folder) -> None:
        said = f"Nightledger does not record in {folder.path.name} yet."
        capabilities = server.client_capabilities.window
        if not (capabilities and capabilities.show_message):
            window.say(server, f"{said} Run `nightledger init` there.")
        elif await window.confirm(server, said, "Set up recording", seconds=None):
            try:
                await upkeep.init(CommandCall(server, folder.root))
            except (NightledgerError, OSError) as error:
                window.say(server, for_editor(describe(error)), warn=True)
            await folder.update()

    def on_folder(folder: Folder) -> None:
        if folder not in seen and folder in server.folders:
            seen.add(folder)
            holds_others = any(folder.root in it.root.parents for it in server.folders)
            if not (
                holds_others
                or server.managed
                or folder.set_up
                or folder.problem
                or is_too_wide(folder.root)
            ):
                server.spawn(offer(folder))

    server.listen(FOLDER_CHANGED, on_folder)
