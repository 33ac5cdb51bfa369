"""Record the turns of Cursor's history that the ledger does not have yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from nightledger.chats.cursor.history import Bubble, CursorHistory, read_history
from nightledger.chats.past_hits import PastHits
from nightledger.errors import RefusedError
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import KEPT, Chat, Draft, Role
from nightledger.ledger.times import parse_time
from nightledger.policy.rulebook import rulebook_of
from nightledger.recorder import remote
from nightledger.recorder.intake import session_name
from nightledger.recorder.requests import RecorderCommand
from nightledger.recorder.texts import TextKeeper
from nightledger.store.messages import Message, messages_in
from nightledger.store.store import Store
from nightledger.system.locks import locked
from nightledger.vault.entries import text_digest

AGENT = "cursor"
# A hook may be waiting while the recorder appends these.
_BATCH = 50


@dataclass
class CursorImport:
    """The numbers count messages. `too_old` ones are from before what `prune` has kept."""

    history: CursorHistory
    new: list[Draft] = field(default_factory=list)
    known: int = 0
    too_old: int = 0


def import_cursor(
    store: Store, database: Path, seen: Mapping[str, object], *, unplaced: bool = False
) -> CursorImport:
    """With the stamps that were `seen` last time, only what has changed since is read."""
    project = store.project
    history = read_history(database, project.root, seen, unplaced=unplaced)
    done = CursorImport(history)
    if not history.conversations:
        return done
    with locked(project.folder / "import.lock", timeout=60):
        store.catch_up()
        if store.chain.damage:
            raise RefusedError(
                "The ledger is damaged, so nothing is added. See `nightledger verify`."
            )
        importer = _Importer(store, done)
        for name, bubbles in history.conversations.items():
            drafts = list(importer.drafts(session_name(name), bubbles))
            for start in range(0, len(drafts), _BATCH):
                remote.send(
                    project, RecorderCommand(messages=tuple(drafts[start : start + _BATCH]))
                )
            done.new += drafts
    return done


class _Importer:
    def __init__(self, store: Store, done: CursorImport) -> None:
        self._done, self._keys = done, load_keys()
        book = rulebook_of(store.pin_in_force())
        self._texts = TextKeeper(store.project, self._keys, book)
        self._hits = PastHits(store.project, book)
        self._recorded: dict[str, list[Message]] = {}
        for message in messages_in(store):
            self._recorded.setdefault(message.chat.id, []).append(message)
        # Whether an older turn was imported once, and then pruned, cannot be told.
        first = next(store.records(), None)
        self._horizon = parse_time(first.ts) if first and first.seq else None

    def drafts(self, name: str, bubbles: Sequence[Bubble]) -> Iterator[Draft]:
        recorded = self._recorded.get(name, [])
        imported = {(m.chat.label, m.digest): m for m in reversed(recorded) if m.chat.imported}
        hooked = Counter(
            (m.role, m.digest) for m in recorded if not (m.chat.imported or m.chat.refused)
        )
        digests = {bubble: text_digest(self._keys, bubble.text) for bubble in bubbles}
        # From the end, as hooks that were installed late have seen the later turns.
        seen = {b for b in reversed(bubbles) if _take(hooked, (b.role, digests[b]))}
        for turn in _turns(bubbles):
            for bubble in turn:
                # The hooks have only a turn's last reply, and that stands for the others.
                if bubble in seen or {turn[0], turn[-1]} <= seen:
                    self._done.known += 1
                elif draft := self._draft(name, bubble, digests[bubble], imported):
                    yield draft

    def _draft(
        self, name: str, bubble: Bubble, digest: str, imported: dict[tuple[str, str], Message]
    ) -> Draft | None:
        label = text_digest(self._keys, f"{name} {bubble.id}")[:16]
        time = min(bubble.time, datetime.now(UTC)).isoformat() if bubble.time else None
        chat = Chat(id=name, agent=AGENT, label=label, time=time, imported=True)
        if earlier := imported.get((label, digest)):
            # A text that came when there was no key is kept once there is one.
            again = None if earlier.ref else self._texts.draft(bubble.role, bubble.text, chat)
            if again and KEPT in again.digests:
                return again
            self._done.known += 1
            return None
        if self._horizon and (bubble.time is None or bubble.time < self._horizon):
            self._done.too_old += 1
            return None
        hits = self._hits.of(bubble.role, bubble.text)
        return self._texts.draft(bubble.role, bubble.text, chat, hits)


def _turns(bubbles: Iterable[Bubble]) -> list[list[Bubble]]:
    turns: list[list[Bubble]] = []
    for bubble in bubbles:
        if bubble.role is Role.PROMPT or not turns:
            turns.append([])
        turns[-1].append(bubble)
    return turns


def _take(stock: Counter[tuple[Role, str]], item: tuple[Role, str]) -> bool:
    """The same words may be said several times, and each record stands for one of them."""
    stock[item] -= 1
    return stock[item] >= 0
