import json
import os
import time

import pytest

from nightledger.chats import storage
from nightledger.setup.doctor import _vault
from tests.vault import keychains
from tests.vault.chats import chats, entries, messages, talk, texts

DAY = 86_400


def test_conversations_are_listed_without_the_key_and_shown_by_a_prefix(vaulted, monkeypatch):
    assert "No conversation" in vaulted.says("chats", "show", status=2)
    first = talk(vaulted, "Fix the Login\n bug", "Fixed.")
    second = talk(vaulted, "Write docs", "The login is documented.")

    assert texts(vaulted) == ["Write docs", "The login is documented."]
    assert texts(vaulted, first.session[:8]) == texts(vaulted, "--session", first.session)
    assert "chats list" in vaulted.says("chats", "show", "nope", status=2)
    found = chats(vaulted, "search", "LOGIN")["matches"]
    assert [(it["session"], it["role"]) for it in found] == [
        (first.session, "prompt"),
        (second.session, "reply"),
    ]
    assert "Fix the Login bug" in vaulted.says("chats", "search", "login bug")
    assert chats(vaulted, "search", ".*")["matches"] == []
    monkeypatch.delenv("NIGHTLEDGER_PASSPHRASE")
    listed = chats(vaulted, "list")["conversations"]
    assert [(it["session"], it["texts"]) for it in listed] == [
        (first.session, 2),
        (second.session, 2),
    ]


def test_a_text_stays_text_in_the_terminal_and_in_an_export(vaulted, tmp_path):
    hostile = "```\n# Title\x1b[2J [red]x[/red]"
    talk(vaulted, hostile, "Done.")
    assert "    # Title\\x1b[2J [red]x[/red]\n" in vaulted.says("chats", "show")
    assert "````text\n```\n# Title\\x1b[2J [red]x[/red]\n````" in vaulted.says("chats", "export")

    file = tmp_path / "all.json"
    file.touch(0o644)
    vaulted.run("chats", "export", "-o", file)
    assert json.loads(file.read_text())["conversations"][0]["messages"][0]["text"] == hostile
    assert file.stat().st_mode & 0o777 == 0o600
    assert "a copy in clear" in vaulted.says("chats", "export", "-o", "chat.md")


def test_a_wrong_passphrase_is_a_clear_error_that_harms_nothing(vaulted, monkeypatch):
    talk(vaulted, "One", "Two")
    with monkeypatch.context() as patch:
        patch.setenv("NIGHTLEDGER_PASSPHRASE", "open barley")
        for command in ("show", "search One", "export -o out.md", "key --keychain"):
            assert "Wrong passphrase" in vaulted.says("chats", *command.split(), status=1)
    assert not (vaulted / "out.md").exists()
    assert texts(vaulted) == ["One", "Two"]


def test_a_damaged_entry_is_named_and_the_others_are_shown(vaulted):
    agent = vaulted.new_agent().prompt("One")
    [damaged] = entries(vaulted)
    agent.stop("Two")
    damaged.write_bytes(damaged.read_bytes()[:-1])

    shown = messages(vaulted, status=1)
    assert [(it["state"], it["text"]) for it in shown] == [("damaged", None), ("kept", "Two")]
    for command in ("show", "search two", "export"):
        done = vaulted.run("chats", *command.split(), status=1)
        assert "Two" in done.stdout and f"{damaged} is damaged" in done.stderr


def test_prove_takes_a_file_as_people_save_it(keyless, tmp_path):
    text, file = "Café\nau lait", tmp_path / "prompt.txt"
    talk(keyless, text, "Done.")
    windows = "Café\r\nau lait\r\n"
    for data, exact in ((text.encode("utf-8-sig"), True), (windows.encode("utf-16"), False)):
        file.write_bytes(data)
        assert [it["exact"] for it in chats(keyless, "prove", "--file", file)["matches"]] == [exact]
    file.write_bytes(text.encode("latin-1"))
    assert "not text in UTF-8" in keyless.says("chats", "prove", "--file", file, status=2)


def test_prove_fails_for_another_text_another_record_or_a_forged_ledger(keyless):
    talk(keyless, "Delete nothing", "Done.")
    prompt, reply = messages(keyless)
    assert "matches no digest" in keyless.says("chats", "prove", "Delete Nothing", status=1)
    keyless.run("chats", "prove", "Done.", "--seq", reply["seq"])
    keyless.run("chats", "prove", "Done.", "--seq", prompt["seq"], status=1)

    [ledger] = keyless.ledger_files()
    ledger.write_text(ledger.read_text().replace(prompt["digest"], reply["digest"]))
    assert not chats(keyless, "prove", "Done.", "--seq", prompt["seq"], status=1)["proven"]


def test_the_key_moves_between_places_and_still_opens_everything(
    vaulted, use_keychain, monkeypatch
):
    talk(vaulted, "One", "Two")
    assert "none was found" in vaulted.says("chats", "key", "--keychain", status=2)
    use_keychain()
    assert chats(vaulted, "key", "--keychain")["storage"] == "keychain"
    monkeypatch.setenv("NIGHTLEDGER_PASSPHRASE", "another")
    assert chats(vaulted, "key", "--passphrase")["storage"] == "passphrase"
    monkeypatch.setenv("NIGHTLEDGER_NEW_PASSPHRASE", "a third")
    vaulted.run("chats", "key", "--passphrase")
    monkeypatch.setenv("NIGHTLEDGER_PASSPHRASE", "a third")
    assert texts(vaulted) == ["One", "Two"]


def test_keeping_can_be_switched_off_and_init_leaves_it_off(vaulted):
    agent = vaulted.new_agent().prompt("One")
    vaulted.run("chats", "key", "--off")
    assert "as you chose" in vaulted.says("init", "--agent", "claude")
    agent.stop("Two")
    vaulted.run("chats", "key", "--on")
    agent.prompt("Three")
    assert texts(vaulted) == ["One", None, "Three"]


def test_doctor_fails_for_a_lost_key_and_not_for_having_none(use_keychain, home):
    assert "no text is kept" in _vault().detail and _vault().fix is None
    use_keychain()
    storage.set_up(None)
    (home.path / "keychain.json").unlink()
    assert "no longer has the vault's key" in _vault().fix


def test_an_agent_can_neither_read_nor_switch_off_the_vault(project):
    agent = project.agent()
    call = agent.bash("nightledger chats show; nightledger chats key --off; true")
    assert call.output.count("needs a person") == 2


@pytest.mark.parametrize("retention", ["max_chat_days: 7", "max_age_days: 7, max_chat_days: 30"])
def test_old_texts_expire_and_their_digests_stay(vaulted, retention):
    vaulted.append(".nightledger.yaml", f"retention: {{ {retention} }}\n")
    agent = vaulted.new_agent().prompt("Old")
    [old] = entries(vaulted)
    agent.stop("New")
    os.utime(old, (time.time() - 8 * DAY,) * 2)

    assert vaulted.json("prune", "--dry-run")["texts_expired"] == 1 and old.exists()
    assert vaulted.json("prune")["texts_expired"] == 1 and not old.exists()
    assert [it["state"] for it in messages(vaulted)] == ["deleted", "kept"]
    vaulted.run("chats", "prove", "Old")


def test_texts_go_with_their_records(vaulted):
    talk(vaulted, "One", "Two").end()
    vaulted.run("prune", "--all")
    assert entries(vaulted) == []


def test_purging_the_last_project_leaves_nothing(keyless, use_keychain, make_project, home):
    use_keychain()
    keyless.run("chats", "key", "--keychain")
    talk(keyless, "One", "Two").end()
    other = make_project("other").seed({"a": ""}).init()

    assert "Your keys stay" in other.says("uninstall", "--purge", "--yes")
    assert texts(keyless) == ["One", "Two"]
    assert "Deleted your keys" in keyless.says("uninstall", "--purge", "--yes")

    assert not keyless.store.exists()
    assert [*home.data.iterdir(), *home.state.iterdir()] == []
    assert keychains.entries() == {}
