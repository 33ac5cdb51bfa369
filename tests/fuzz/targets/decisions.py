"""A decision log, also taken as the file of outcomes. An answer added to it is read back."""

from contextlib import nullcontext
from datetime import date

from nightledger.claims import decisions
from nightledger.claims.decisions import DecisionCheck, DecisionOutcome
from tests.fuzz.targets import DATA

_TODAY = date(2026, 10, 1)
_LOG = """\
---
title: Decisions
---
# Decisions

## 2026-09-01 — Use SQLite ##
```
## 2026-09-02 - An example
```
<!-- ## 2026-09-03 - Dropped -->

**[2026/8/2]: Drop `IE` and C#**
---
> - quoted
"""


def seeds():
    return [_LOG.encode(), (DATA / "claims-v1/DECISION_OUTCOMES.md").read_bytes()]


def checker(root, home):
    return nullcontext(_check)


def _check(data):
    text = data.decode(errors="replace")
    log, answers = decisions.parse_log(text), decisions.parse_answers(text)
    decisions.due_checks(log, answers, _TODAY)
    decisions.missed_checks(log, answers, _TODAY)
    for decision in log.decisions[:3]:
        check = DecisionCheck(decision, 30)
        entry = decisions.entry_for("", check, DecisionOutcome.HELD, _TODAY, None)
        assert decisions.parse_answers(entry).to(check) is DecisionOutcome.HELD
