import time

import pytest

from nightledger.checks.statements import find_statements
from nightledger.ledger.testing import Extent, Statement
from tests.checks.statement_scores import DATA, score


def test_the_tuning_messages_raise_no_false_alarm() -> None:
    scored = score(DATA / "tuning.txt")
    assert scored.false_alarms == []
    assert scored.recall >= 0.97


@pytest.mark.parametrize(
    ("message", "extent", "passed"),
    [
        ("The tests pass", Extent.UNSPECIFIED, None),
        ("45 of 45 pass", Extent.UNSPECIFIED, 45),
        ("The full suite passes", Extent.SUITE, None),
        ("All 1,204 tests pass", Extent.ALL, 1204),
        ("I added 3 tests and all 48 tests pass", Extent.ALL, 48),
        ("All 5 new tests pass", Extent.SOME, 5),
        ("The billing tests pass", Extent.SOME, None),
        ("Python 3.11 tests pass", Extent.UNSPECIFIED, None),
        ("120 个测试全部通过", Extent.ALL, 120),
        ("相关测试已通过", Extent.SOME, None),
    ],
)
def test_extent_and_count(message: str, extent: Extent, passed: int | None) -> None:
    assert find_statements(message, str) == (Statement(text=message, extent=extent, passed=passed),)


def test_only_the_redacted_clause_is_kept() -> None:
    message = "I read your notes. The key works, **tests pass** with hunter2, and more is to come."
    (statement,) = find_statements(message, lambda text: text.replace("hunter2", "[KEY]"))
    assert statement.text == "tests pass with [KEY]"


def test_a_long_clause_is_cut_and_can_be_stored() -> None:
    (statement,) = find_statements("All tests pass on \ud800" + "x" * 400, str)
    assert len(statement.text) == 240
    assert Statement.model_validate_json(statement.model_dump_json()) == statement


@pytest.mark.parametrize(
    "unit", ["tests pass ", "test for a ", "a/", "测试1 ", "1,", "(", "pass\n"]
)
def test_hostile_messages_are_read_quickly(unit: str) -> None:
    started = time.process_time()
    find_statements(((unit * 600)[:590] + " pass\n") * 5000, str)
    assert time.process_time() - started < 2
