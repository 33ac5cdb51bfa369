"""Whether texts are kept, and where the key to them is."""

from dataclasses import dataclass

from nightledger.errors import NightledgerError, describe
from nightledger.vault import keys
from nightledger.vault.key_file import Storage, off_path, read_key
from nightledger.vault.keychain import UNATTENDED_SECONDS, KeychainError

_PLACES = {Storage.KEYCHAIN: "in the OS keychain", Storage.PASSPHRASE: "under your passphrase"}


@dataclass(frozen=True)
class VaultStatus:
    """`problem` says why the key file cannot be used."""

    storage: Storage | None
    off: bool = False
    problem: str | None = None

    @property
    def keeps_text(self) -> bool:
        return self.storage is not None and not self.off

    @property
    def summary(self) -> str:
        if self.problem:
            return f"no text is kept. {self.problem}"
        if self.off:
            return "no text is kept, as you chose; `nightledger chats key --on` changes that"
        if self.storage is None:
            return (
                "no text is kept, as there is no key in a keychain and no passphrase; "
                "run `nightledger chats key --passphrase`, or `--keychain`"
            )
        return f"prompts and replies are kept encrypted, with the key {_PLACES[self.storage]}"

    def as_json(self) -> dict[str, object]:
        return {"keeps_text": self.keeps_text, "storage": self.storage, "message": self.summary}


def vault_status() -> VaultStatus:
    """It never asks the keychain."""
    try:
        key = read_key()
    except (NightledgerError, OSError) as error:
        return VaultStatus(None, problem=describe(error))
    return VaultStatus(key.storage if key else None, off_path().exists())


def lost_key() -> str | None:
    """Texts would go on being sealed to a key that a working keychain no longer has."""
    try:
        if vault_status().storage is Storage.KEYCHAIN:
            keys.unlock(str, UNATTENDED_SECONDS)
    except KeychainError:
        return None
    except NightledgerError as error:
        return str(error)
    return None
