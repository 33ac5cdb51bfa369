import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightledger.errors import NightledgerError
from nightledger.ledger import blocks, files, reader
from nightledger.ledger.chain import ChainState
from tests.ledger.test_chain import KEYS, chain, seeded

LINES, _ = chain(f"step {number:02}" for number in range(40))
DATA = b"".join(line + b"\r\n" for line in LINES)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, home):
    monkeypatch.setattr(files, "BLOCK_BYTES", 700)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 700)
    monkeypatch.setattr(reader, "_KEPT_BLOCKS", 2)


def reading(folder, data):
    files.file_for(folder, 0).write_bytes(data)
    view = reader.Reader(folder, folder)
    view.refresh(KEYS)
    return view


@settings(seeded, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(0, len(DATA)), max_size=6), st.integers(0, len(LINES)))
def test_a_growing_ledger_reads_the_same_wherever_it_was_seen(tmp_path, cuts, first):
    view = reading(tmp_path, b"")
    for cut in (*sorted(cuts), len(DATA)):
        files.file_for(tmp_path, 0).write_bytes(DATA[:cut])
        view.refresh(KEYS)

    assert (view.chain.damage, view.chain.records, view.last_seq) == (None, 40, 39)
    assert [record.seq for record in view.records(first)] == list(range(first, 40))
    assert [record.seq for record in view.search(b"step 03", b"step 39")] == [39, 3]
    assert view.rewrites == 0


def test_lines_that_changed_after_their_check_are_never_given_out(tmp_path):
    view = reading(tmp_path, DATA)
    files.file_for(tmp_path, 0).write_bytes(DATA.replace(b"step 03", b"step 33") + b"\n")

    with pytest.raises(NightledgerError, match="changed while"):
        list(view.records())
    view.refresh(KEYS)
    assert (view.chain.state, view.chain.damage.seq) == (ChainState.BROKEN, 3)


@pytest.mark.parametrize("torn", [b"", b'{"v":1,"seq":40,' + b" " * 9000])
def test_the_last_line_is_found_behind_a_torn_one(tmp_path, torn):
    path = tmp_path / "ledger.jsonl"
    path.write_bytes(DATA + torn)

    assert files.last_line(path) == (LINES[-1], torn)
    assert list(files.read_lines(path)) == LINES
