import json

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from nightledger.ledger.chain import (
    GENESIS,
    ChainState,
    Fault,
    Head,
    check_chain,
    key_id,
    line_hash,
    signed_line,
)
from nightledger.ledger.files import parse_record, split_lines

KEY, STRANGER = (ec.derive_private_key(secret, ec.SECP256R1()) for secret in (1001, 2002))
KEYS = {key_id(KEY.public_key()): KEY.public_key()}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def chain(previews, key=KEY, after=None, **fields):
    lines, head = [], after or Head(-1, GENESIS)
    for preview in previews:
        start = {"v": 1, "seq": head.seq + 1, "ts": "2026-01-01T00:00:00.000Z", "kind": "observed"}
        end = {"key": key_id(key.public_key()), "prev": head.hash}
        lines.append(signed_line(start | {"preview": preview} | fields | end, key))
        head = Head(head.seq + 1, line_hash(lines[-1]))
    return lines, head


LINES, TIP = chain("abcdefgh")
places = st.integers(0, len(LINES) - 1)


@seeded
@given(st.lists(st.text() | st.just(',"key":"0123456789abcdef","prev":"'), min_size=1), places)
def test_any_text_makes_an_intact_chain_across_files(previews, cut):
    lines, tip = chain(previews)

    report = check_chain([lines[:cut], lines[cut:]], KEYS, tip)

    assert (report.state, report.records, report.signed) == (ChainState.INTACT, len(previews), True)
    assert [parse_record(line).preview for line in lines] == previews


@seeded
@given(places, st.integers(0, 10_000), st.integers(1, 255))
def test_any_changed_byte_is_found_at_its_record(index, offset, flip):
    line = bytearray(LINES[index])
    line[offset % len(line)] ^= flip

    report = check_chain([[*LINES[:index], bytes(line), *LINES[index + 1 :]]], KEYS, TIP)

    assert report.state is not ChainState.INTACT
    # A changed number in the first record moves where the chain seems to start.
    assert report.damage.seq == index or index == 0


@seeded
@given(st.lists(places, max_size=10))
def test_no_other_order_or_choice_of_records_passes(order):
    report = check_chain([[LINES[index] for index in order]], KEYS, TIP)

    assert (report.state is ChainState.INTACT) == (order == list(range(len(LINES))))


@pytest.mark.parametrize("kept", range(len(LINES)))
def test_a_cut_end_is_counted(kept):
    damage = check_chain([LINES[:kept]], KEYS, TIP).damage

    assert (damage.fault, damage.seq, damage.missing) == (Fault.CUT, kept, len(LINES) - kept)


def test_a_tip_that_lags_is_no_alarm():
    assert check_chain([LINES], KEYS, Head(3, line_hash(LINES[3]))).state is ChainState.INTACT


def test_without_a_tip_the_end_is_unknown():
    assert check_chain([LINES], KEYS, None).state is ChainState.UNKNOWN


def test_a_chain_rebuilt_with_the_right_key_misses_the_tip():
    assert check_chain([chain("abcdXfgh")[0]], KEYS, TIP).damage.fault is Fault.REWRITTEN


def test_a_later_file_does_not_vouch_for_a_strangers():
    forged, head = chain("abc", STRANGER)
    later, tip = chain("de", after=head)

    assert check_chain([forged, later], KEYS, tip).damage.fault is Fault.FOREIGN_KEY


@pytest.mark.parametrize(
    ("kind", "pruned_to", "state"),
    [
        ("prune", 4, ChainState.INTACT),
        ("prune", 3, ChainState.TRUNCATED),
        ("observed", 4, ChainState.TRUNCATED),
    ],
)
def test_a_missing_start_needs_a_signed_pruning(kind, pruned_to, state):
    facts = {"pruned": {"records_from": pruned_to, "contents_from": pruned_to}}
    pruning, tip = chain("p", after=TIP, kind=kind, facts=facts)

    assert check_chain([LINES[4:] + pruning], KEYS, tip).state is state


@pytest.mark.parametrize("ending", [b"\r\n", b"\n\n"])
def test_line_ends_and_a_byte_order_mark_are_not_part_of_a_record(ending):
    assert split_lines(b"\xef\xbb\xbf" + ending.join(LINES)) == (LINES, b"")


def test_kinds_and_facts_of_a_later_version_are_kept():
    [line], _ = chain("a", kind="telepathy", facts={"mood": {"calm": True}}, colour="blue")

    record = parse_record(line)

    expected = json.loads(line)
    assert record.model_dump(exclude_defaults=True) == expected


def test_a_change_to_the_spare_bits_of_a_signature_is_found_at_its_record():
    lines, tip = chain("x" * 40)
    index = next(at for at, line in enumerate(lines) if line.endswith(b'="}'))
    line = bytearray(lines[index])
    line[len(line.rstrip(b'="}')) - 1] += 1
    lines[index] = bytes(line)

    assert check_chain([lines], KEYS, tip).damage.seq == index
