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
    return _packs()[name]


def from_yaml() -> dict[str, Any]:
    from ruamel.yaml import YAML

    files = {file.name: file for file in (_FOLDER / "policies").iterdir()}
    names = sorted(name.removesuffix(".yaml") for name in files if name.endswith(".yaml"))
    return {name: YAML(typ="safe").load(files[f"{name}.yaml"].read_bytes()) for name in names}


@functools.cache
def _packs() -> dict[str, dict[str, Any]]:
    packs: dict[str, dict[str, Any]] = json.loads((_FOLDER / "packs.json").read_bytes())
    return packs


if __name__ == "__main__":
    with resources.as_file(_FOLDER / "packs.json") as parsed:
        parsed.write_text(json.dumps(from_yaml()) + "\n")
