"""The packs of rules that come with Nightledger.

People read and edit their YAML. A hook has no time to parse that, so it reads `packs.json`, which
`python -m nightledger.policy.packs` writes anew.
"""

import functools
import json
from importlib import resources
from typing import Any

_FOLDER = resources.files("nightledger.policy")


def pack(name: str) -> dict[str, Any]:
    """A pack in the form in which a file of rules is pinned."""
    content: dict[str, Any] = parsed()["packs"][name]
    return content


def secrets_by_clue() -> list[tuple[str, dict[str, Any]]]:
    """The rules of `secrets`, each with a short pattern that all its matches have in them."""
    return list(zip(parsed()["clues"], pack("secrets")["rules"], strict=True))


@functools.cache
def parsed() -> dict[str, Any]:
    content: dict[str, Any] = json.loads((_FOLDER / "packs.json").read_bytes())
    return content


def from_yaml() -> dict[str, Any]:
    from ruamel.yaml import YAML

    from nightledger.policy.clues import clue_of

    files = {file.name: file for file in (_FOLDER / "policies").iterdir()}
    names = sorted(name.removesuffix(".yaml") for name in files if name.endswith(".yaml"))
    packs = {name: YAML(typ="safe").load(files[f"{name}.yaml"].read_bytes()) for name in names}
    clues = [clue_of(rule["detect"]["regex"]) for rule in packs["secrets"]["rules"]]
    return {"packs": packs, "clues": clues}


if __name__ == "__main__":
    with resources.as_file(_FOLDER / "packs.json") as target:
        target.write_text(json.dumps(from_yaml()) + "\n")
