"""Tell reformats from other changes, without keeping a hook waiting for a parser."""

from dataclasses import dataclass, field

from nightledger.facts import syntax
from nightledger.ledger.records import AssumedReformat

# Parsing this much takes about a tenth of a second.
_PARSED_AT_ONCE = 32_000


@dataclass
class ReformatJudge:
    """Once its `allowance` of bytes is spent, what looks like a reformat is `assumed` to be one."""

    allowance: int = _PARSED_AT_ONCE
    assumed: list[AssumedReformat] = field(default_factory=list)

    def holds(self, old: bytes, new: bytes, assumption: AssumedReformat) -> bool:
        self.allowance -= len(new)
        if self.allowance >= 0:
            return syntax.only_reformats(assumption.path, old, new)
        self.assumed.append(assumption)
        return True
