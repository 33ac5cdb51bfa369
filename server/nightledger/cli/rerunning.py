"""`debrief --verify` in a terminal."""

import sys

from nightledger.report.document import printable
from nightledger.review.debrief import Debrief
from nightledger.review.rerunning import rerun_tests
from nightledger.store.store import Store


def rerun_with_progress(store: Store, debrief: Debrief, last_n: int | None) -> Debrief:
    result = rerun_tests(store, debrief, last_n, _announce)
    if not (result.reruns or result.checks):
        print(
            "There is nothing to run: this session has no recorded test command, "
            "and .nightledger.yaml lists no `checks`.",
            file=sys.stderr,
        )
    return result


def _announce(command: str, number: int, total: int) -> None:
    print(f"[{number}/{total}] Running {printable(command)}", file=sys.stderr, flush=True)
