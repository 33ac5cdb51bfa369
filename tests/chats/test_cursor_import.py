import contextlib
import sqlite3
import subprocess
import sys

import pytest

from nightledger.chats.cursor.history import read_history
from nightledger.errors import NightledgerError
from nightledger.system.foreign_sqlite import read_database
from tests.chats.cursor import Cursor
from tests.vault.chats import AWS_KEY, RULES, chats, messages, talk, texts

# Locks keep only other processes out.
WRITE_AT_ONCE = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
database.execute("UPDATE ItemTable SET value = 'new'")
assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
"""


@pytest.fixture
def cursor(home):
    cursor = Cursor(home)
    with contextlib.closing(cursor.database):
        yield cursor


def imported(project, *options, status=0):
    return chats(project, "import", "cursor", *options, status=status)


def test_each_kind_of_index_places_a_conversation(vaulted, cursor, tmp_path):
    for index in ("table", "key", "workspace"):
        cursor.begin(index, vaulted / "src", index)
        cursor.turn(index, f"Ask {index}", None, "Looking.", "Found.")
    cursor.begin("foreign", tmp_path / "project-two")
    cursor.turn("foreign", "Not ours")
    cursor.put("composerData:inline", {"conversation": [{"type": 1, "text": "Nowhere"}]})

    done = imported(vaulted)

    assert (done["imported"], done["unplaced_conversations"]) == (9, 1)
    assert texts(vaulted, "key") == ["Ask key", "Looking.", "Found."]
    assert messages(vaulted, "key")[0]["time"].startswith("2026-04-14T04:37:50")
    assert imported(vaulted, "--unplaced")["imported"] == 1
    listed = {it["session"] for it in chats(vaulted, "list")["conversations"]}
    assert listed == {"table", "key", "workspace", "inline"}
    assert all(cursor.user in place.parents for place in vaulted.places_holding("Ask key"))
    assert vaulted.json("sessions")["sessions"] == []
    assert vaulted.verify().codes == set()


def test_only_new_turns_are_taken_and_their_hits_recorded_once(vaulted, cursor):
    vaulted.append(".nightledger.yaml", RULES)
    cursor.begin("c", vaulted.root)
    cursor.turn("c", "Go on", "Hal")
    imported(vaulted)
    cursor.rewrite_last("c", "Half no more.")
    cursor.turn("c", "Go on", f"It is {AWS_KEY}.")

    second, third = imported(vaulted), imported(vaulted)

    assert second["hits"] == [{"session": "c", "rule": "aws", "outcome": "warned"}]
    assert (second["imported"], third["imported"], third["known"]) == (3, 0, 4)
    assert texts(vaulted) == ["Go on", "Half no more.", "Go on", "It is [REDACTED]."]
    assert "aws" in vaulted.says("chats", "show")


def test_turns_that_the_hooks_recorded_are_skipped(vaulted, cursor):
    session = talk(vaulted, "Go on", "Done.").session
    cursor.begin(session, vaulted.root)
    cursor.turn(session, "Go on", "Before the hooks.")
    cursor.turn(session, "Go on", "Looking.", "Done.")
    assert imported(vaulted)["known"] == 3
    assert texts(vaulted) == ["Go on", "Before the hooks.", "Go on", "Done."]


def test_texts_are_kept_once_there_is_a_key_and_do_not_return_once_pruned(keyless, cursor, request):
    cursor.begin("c", keyless.root)
    cursor.turn("c", "One", "Two")
    assert "no text is kept" in keyless.says("chats", "import", "cursor")
    request.getfixturevalue("passphrase")
    keyless.run("chats", "key", "--passphrase")
    imported(keyless)
    assert texts(keyless) == ["One", "Two"]

    keyless.run("prune", "--all")
    assert imported(keyless)["too_old"] == 2


@pytest.mark.parametrize("state", ["open", "closed", "checkpointed", "exclusive", "no log"])
def test_the_database_is_read_in_any_state_and_not_changed(home, tmp_path, state):
    cursor = Cursor(home, "delete" if state == "no log" else "wal")
    with contextlib.closing(cursor.database):
        cursor.turn("c", "One", "Two")
        if state == "closed":
            cursor.database.close()
        elif state == "checkpointed":
            cursor.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        elif state != "open":
            cursor.database.executescript("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE")
            cursor.turn("c", "Not committed")
        before = cursor.files()

        history = read_history(cursor.path, tmp_path, {}, unplaced=False)

        assert [bubble.text for bubble in history.conversations["c"]] == ["One", "Two"]
        assert cursor.files() == before


def test_the_owner_can_write_during_a_read_which_then_starts_again(cursor):
    cursor.put("a", "old", "ItemTable")
    seen = []

    def query(database):
        with database:
            seen.append(database.execute("SELECT value FROM ItemTable").get)
            if len(seen) == 1:
                subprocess.run([sys.executable, "-c", WRITE_AT_ONCE, cursor.path], check=True)
        return seen[-1]

    assert read_database(cursor.path, query) == "new"
    assert seen == ['"old"', "new"]


def test_a_conversation_is_read_again_only_if_it_has_changed(cursor, tmp_path):
    cursor.turn("a", "One")
    cursor.turn("b", "Two", "Thr")
    first = read_history(cursor.path, tmp_path, {}, unplaced=False)
    cursor.rewrite_last("b", "Three")
    assert [*read_history(cursor.path, tmp_path, first.stamps, unplaced=False).conversations] == [
        "b"
    ]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ([], "is no JSON object"),
        ({"turns": []}, "has no list of messages"),
        ({"conversation": "text"}, "has no list of messages"),
        ({"conversation": [{"role": "user", "text": "Hi"}]}, "neither type 1 nor type 2"),
        ({"conversation": [{"type": 1, "content": "Hi"}]}, "without `text`"),
        ({"fullConversationHeadersOnly": [{"bubbleId": n} for n in "abc"]}, "are not there"),
    ],
)
def test_a_conversation_in_an_unknown_layout_spares_the_others(cursor, tmp_path, data, problem):
    cursor.turn("good", "One")
    cursor.put("composerData:odd", data)
    history = read_history(cursor.path, tmp_path, {}, unplaced=False)
    assert [*history.conversations] == ["good"]
    assert problem in history.problems[0]


def test_a_database_that_is_missing_or_unknown_is_reported(keyless, cursor, tmp_path):
    cursor.put("thread:1", {})
    assert "no key that starts with" in keyless.says("chats", "import", "cursor", status=2)
    other = tmp_path / "odd ?#%.db"
    assert "is not at" in keyless.says("chats", "import", "cursor", "--db", other, status=2)
    with contextlib.closing(sqlite3.connect(other)) as database:
        database.execute("CREATE TABLE threads (id)")
    assert "no table cursorDiskKV" in imported(keyless, "--db", other, status=2)["problems"][0]
    other.write_text("words")
    with pytest.raises(NightledgerError, match="not a database"):
        read_history(other, tmp_path, {}, unplaced=False)
