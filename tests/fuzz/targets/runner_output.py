"""A test command, then its output, which is also read as an agent's last message."""

import json
from contextlib import nullcontext

from nightledger.checks.runs import read_checks, read_rerun
from nightledger.checks.statements import find_statements
from nightledger.checks.tasks import ProjectFiles
from nightledger.ledger.testing import Outcome
from nightledger.shell.parsing import parse
from tests.fuzz.targets import DATA


def seeds():
    for file in sorted(DATA.glob("runner-output/*.json")):
        for sample in json.loads(file.read_bytes()):
            yield "\n".join((sample["command"], *sample["output"])).encode()
    yield from (DATA / "statements/tuning.txt").read_bytes().splitlines(keepends=True)[::10]


def checker(root, home):
    return nullcontext(_check)


def _check(data):
    text = data.decode(errors="surrogateescape")
    find_statements(text, str)
    command, _, output = text.partition("\n")
    script = parse(command, "/project")
    for status in (0, 1, None):
        found = {"output": output, "exit_code": status, "redact": str}
        for run in read_checks(script, ProjectFiles("/project"), extra=(), **found):
            for result in (run, read_rerun(run, **found)):
                assert not (
                    result.outcome == Outcome.PASSED and result.counts and result.counts.failed
                )
