"""Tell a key that a machine made from a name that a person made."""

import re
from itertools import pairwise

# Each letter, and those that often follow it. These make up 94% of the pairs in programs' names.
_ROWS = (
    "abcdgiklmnprstuvxy baeilorsuy cacdehiklorstu dadefilorstu eabcdefgilmnopqrstvwxy faefilorstu "
    "gaehilnorsu haeiort iabcdefglmnoprstvxz je keis lacdeilopstuy mabeilmopsu nacdefgiklmnopstuv "
    "oabcdfgiklmnoprstuvw padehiloprstuy qu racdefgiklmnoprstuvy sacefhiklmopstuy "
    "tabcdefhilmoprstuy uabceilmnprst vaei waeior xept ynpst ze"
)
_FOLLOWERS = {row[0]: row[1:] for row in _ROWS.split()}


def looks_random(text: str) -> bool:
    """Half of its steps from one character to the next are rare in names, and it does not count up.

    In a key, some 70% are.
    """
    text = text[:200]
    steps = list(pairwise(text))
    if len({*text}) < 6 or sum(ord(b) - ord(a) == 1 for a, b in steps) * 2 > len(steps):
        return False
    if re.fullmatch(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}", text):
        return len(re.findall(r"\d[a-fA-F]", text)) > 1
    # Two digits tell nothing.
    telling = [(a, b) for a, b in steps if b.isalnum() and not (a + b).isdigit()]
    rare = sum(_is_rare(*step) for step in telling)
    return rare >= 6 and rare * 2 >= len(telling)


def _is_rare(a: str, b: str) -> bool:
    if not a.isalnum():
        return False
    return (a.islower() and b.isupper()) or b.lower() not in _FOLLOWERS.get(a.lower(), "")
