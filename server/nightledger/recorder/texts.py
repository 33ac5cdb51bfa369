"""Put prompts and replies into the vault, and give the digests that a record holds of them."""

from nightledger.agents.events import Event, Moment
from nightledger.errors import NightledgerError
from nightledger.ledger.keys import Keys, load_keys
from nightledger.ledger.records import KEPT, Chat, Draft, Facts, Hit, Kind, Role
from nightledger.policy.rulebook import Rulebook
from nightledger.recorder.log import log_failure
from nightledger.recorder.spool import Spilled
from nightledger.system.clock import timestamp
from nightledger.vault.entries import Ref, Vault, text_digest
from nightledger.vault.key_file import sealing_key
from nightledger.worktree.project import Project

_ROLES = {Moment.PROMPT: Role.PROMPT, Moment.REPLY: Role.REPLY, Moment.TURN_END: Role.REPLY}


class TextKeeper:
    def __init__(self, project: Project, keys: Keys, book: Rulebook) -> None:
        self._project, self._keys, self._book = project, keys, book

    def keep(self, role: Role, text: str, label: str) -> dict[str, str]:
        """A text that cannot be sealed is lost, and its record is written all the same."""
        digests = {role.value: text_digest(self._keys, text)}
        try:
            if text and sealing_key() and (kept := self._allowed(text)):
                ref = Ref(text_digest(self._keys, kept), label)
                if Vault(self._project.folder).seal(ref, kept):
                    digests[KEPT] = ref.digest
        except (OSError, NightledgerError) as error:
            log_failure(self._project, error)
        return digests

    def draft(self, role: Role, text: str, chat: Chat, hits: tuple[Hit, ...] = ()) -> Draft:
        """The record of a text that no hook's record stands for."""
        digests = self.keep(role, text, chat.label)
        return Draft(kind=Kind.MESSAGE, digests=digests, facts=Facts(chat=chat, hits=hits))

    def _allowed(self, text: str) -> str | None:
        if not self._book.rules:
            return text
        from nightledger.policy.withholding import without_stopped

        return without_stopped(self._book, text)


def late_message(
    project: Project, book: Rulebook, event: Event, spilled: Spilled, *, refused: bool
) -> Draft | None:
    """For an event that goes to the spool: its text is sealed now, and its record waits there."""
    if not event.text or event.moment not in _ROLES:
        return None
    try:
        texts = TextKeeper(project, load_keys(), book)
    except (OSError, NightledgerError):
        return None
    chat = Chat(
        id=spilled.session or "",
        agent=spilled.agent or "",
        label=spilled.event or "",
        time=timestamp(),
        refused=refused,
    )
    return texts.draft(_ROLES[event.moment], event.text, chat)
