"""Add a pack of rules to a project: one that comes with Nightledger, or one from a URL."""

import hashlib
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nightledger.errors import NightledgerError, RefusedError
from nightledger.names import SETTINGS_FILE
from nightledger.policy.packs import pack
from nightledger.policy.rules import PACK_PREFIX, PACKS, RuleFile
from nightledger.policy.settings_text import parse_settings, with_values
from nightledger.policy.yaml_text import MAX_BYTES, parse
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.system.files import read_regular, write_atomically
from nightledger.worktree.project import Project

PACK_FOLDER = ".nightledger-packs"
_PERSON = "policy add"
_PATIENCE_SECONDS = 20


def add_pack(project: Project, source: str, sha256: str | None) -> tuple[str, int]:
    """Gives the entry of `include`, and the number of its rules."""
    remote.send(project, RecorderCommand(needs_person=_PERSON))
    text = read_regular(project.settings_file, MAX_BYTES)
    if text is None:
        raise NightledgerError(f"{SETTINGS_FILE} is missing. Restore it first.")
    included = parse_settings(text).include
    if (name := source.removeprefix(PACK_PREFIX)) in PACKS and sha256 is None:
        entry, count = PACK_PREFIX + name, len(pack(name)["rules"])
    else:
        entry, count = _install(project, source, _checked_hash(source, sha256))
    if entry not in included:
        edited = with_values(text, {"include": [*included, entry]})
        parse_settings(edited)
        remote.send(
            project, RecorderCommand(settings=(text.hex(), edited.hex()), needs_person=_PERSON)
        )
    return entry, count


def _checked_hash(source: str, sha256: str | None) -> str:
    if sha256 is None:
        raise NightledgerError(
            f"{source} is not one of the packs {', '.join(PACKS)}. "
            "For a URL or a file, give the hash that its author published, with --sha256."
        )
    if not re.fullmatch(r"[0-9a-fA-F]{64}", sha256.strip()):
        raise NightledgerError("--sha256 must be 64 hexadecimal digits, as `sha256sum` prints.")
    return sha256.strip().lower()


def _install(project: Project, source: str, sha256: str) -> tuple[str, int]:
    data = _fetch(source)
    if (found := hashlib.sha256(data).hexdigest()) != sha256:
        raise RefusedError(
            f"The pack's SHA-256 is {found}, not {sha256}, so nothing was installed. "
            "Check the address and the hash with its author."
        )
    stem = re.sub(r"[^\w-]", "", Path(urlsplit(source).path).stem, flags=re.ASCII)[:50] or "pack"
    count = len(parse(data, RuleFile, source).rules)
    # With the hash in its name, a pack never overwrites another.
    entry = f"{PACK_FOLDER}/{stem}-{sha256[:8]}.yaml"
    if project.relative(project.root / entry) != entry:
        raise RefusedError(f"{PACK_FOLDER} is a link. Make it a plain folder, then try again.")
    (project.root / PACK_FOLDER).mkdir(exist_ok=True)
    write_atomically(project.root / entry, data, 0o644, durable=True)
    remote.send(project, RecorderCommand(wrote=(PACK_FOLDER, entry), needs_person=_PERSON))
    return entry, count


def _fetch(source: str) -> bytes:
    if source.startswith(("http://", "https://")):
        data: bytes | None = _download(source)
    else:
        path = unquote(source.removeprefix("file://")) if "://" in source else source
        data = read_regular(path, MAX_BYTES)
    if data is None:
        raise NightledgerError(f"{source} is neither a file nor an http(s) address. Check it.")
    if len(data) > MAX_BYTES:
        raise NightledgerError(f"{source} is over {MAX_BYTES // 1024} kB, so it is no pack.")
    return data


def _download(url: str) -> bytes:
    import httpx

    data = b""
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_PATIENCE_SECONDS) as response:
            if response.status_code != 200:
                raise NightledgerError(
                    f"{url} answered with status {response.status_code}. Check the address."
                )
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NightledgerError(
            f"{url} could not be fetched ({error}). Check the address and your connection."
        ) from None
    return data
