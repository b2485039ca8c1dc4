import re
import tracemalloc
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail import pieces
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.mail.parse import parse_message

SIZE = 1_000_000


@given(st.text("a \n"), st.integers(0, 5))
def test_the_result_is_that_of_the_whole_text(text, length):
    with patch.object(pieces, "PIECE_LENGTH", length):
        assert list(pieces.lines_of(text)) == text.split("\n")
        assert pieces.without_spaces(text) == "".join(text.split())
        spaces = re.compile(r"\s+")
        assert pieces.substitute(spaces, " ", text, re.compile(r"\S")) == spaces.sub(" ", text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("opening", "line"),
    [
        (b"Content-Type: text/plain; format=flowed\n\n", b"ab\n"),
        (b"Content-Type: text/html\n\n<p>", b"ab\n"),
        (b"Content-Type: text/html\n\n<div hidden>", b"ab\n"),
        (b"Content-Transfer-Encoding: quoted-printable\n\n", b"ab= \n"),
        (b"\n", b"From a\n"),
    ],
)
def test_short_lines_are_read_and_exported_in_a_few_times_their_size(opening, line):
    header = b"Subject: lines\n" + opening
    parse_message(header + line)
    raw = header + line * (SIZE // len(line))
    tracemalloc.start()
    try:
        parse_message(raw)
        mbox_entry(raw, datetime.now(UTC))
        assert tracemalloc.get_traced_memory()[1] < 12 * SIZE
    finally:
        tracemalloc.stop()


def test_a_huge_text_with_one_emoji_is_read_in_part_and_hides_no_other_part():
    padding = "🎉".encode() + b"some plain words in a line\n" * SIZE
    raw = b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n%s\n--b\n\nthe end\n--b--" % padding
    parsed = parse_message(raw)
    assert parsed.text.startswith("🎉some") and parsed.text.endswith("line\nthe end")
    assert len(parsed.text) < 9 * SIZE and parsed.partly_read and parsed.is_cut_off


def test_huge_html_loses_its_embedded_images_before_its_words():
    raw = b'Content-Type: text/html\n\n<img src="data:image/png;base64,%s">the end' % (b"A" * 9 * SIZE)
    parsed = parse_message(raw)
    assert parsed.text == "the end" and parsed.partly_read and not parsed.is_cut_off
