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
