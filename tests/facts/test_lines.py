from hypothesis import given, settings
from hypothesis import strategies as st

from nightledger.facts.lines import DiffSpan, diff, diff_lines, split

texts = st.lists(st.sampled_from([b"a\n", b"b\n", b"\n", b"}\n"]) | st.binary(max_size=2))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(texts, texts)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    result = list(old)
    for span in reversed(diff(old, new)):
        result[span.old_start : span.old_end] = new[span.new_start : span.new_end]

    assert result == new


def test_two_changes_among_many_equal_lines_stay_apart():
    old = [b"0\n"] * 50_000
    new = [b"1\n", *old[1:-1], b"1\n"]

    assert diff(old, new) == [DiffSpan(0, 1, 0, 1), DiffSpan(49_999, 50_000, 49_999, 50_000)]


def test_appending_to_an_unfinished_line_changes_only_the_new_one():
    assert diff_lines(split(b"a\nb"), split(b"a\nb\nc\n")) == [DiffSpan(2, 2, 2, 3)]


def test_a_form_feed_does_not_end_a_line():
    assert split(b"a\x0cb\r\nc\rd") == [b"a\x0cb\r\n", b"c\r", b"d"]
