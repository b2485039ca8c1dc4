import mailbox
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.mail.limits import Limits
from mailfilter.mail.mailboxes import FoundMessage, Unreadable, find_messages, mbox_entry, messages_in_file

ENVELOPE = b"From a@example.com Mon Jan  5 10:00:00 2026\n"
ONE, TWO = b"Subject: one\n\nfirst\n", b"Subject: two\n\nsecond\n"
WHEN = datetime(2026, 1, 5, tzinfo=UTC)


@pytest.fixture
def read(write):
    return lambda content, **options: list(find_messages(write({"Inbox": content}) / "Inbox", **options))


def raws(found):
    return [message.raw for message in found]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\n"])
@pytest.mark.parametrize(
    "envelope",
    [
        ENVELOPE,
        b"From - Mon Jan 05 10:00:00 2026\n",
        b"From 1790000000000000000@xxx Mon Jan 05 10:00:00 +0000 2026\n",
        b"From a at example.com  Mon Jan  5 10:00 JST 2026\n",
        b"From a@example.com Mon, 5 Jan 2026 10:00:00 +0900 (JST)\n",
        b"From \n",
        b"From MAILER-DAEMON\n",
    ],
)
def test_each_programs_mbox_splits_alike(read, envelope, start, newline):
    content = (start + envelope + ONE + b"\n" + envelope + TWO + b"\n").replace(b"\n", newline)
    assert raws(read(content)) == [ONE.replace(b"\n", newline), TWO.replace(b"\n", newline)]


def test_messages_split_without_a_blank_line_between_them(read):
    assert raws(read(ENVELOPE + ONE + ENVELOPE + TWO)) == [ONE, TWO]


@pytest.mark.parametrize(
    "lines",
    [
        b"From the desk of the editor\nNote: read this\n",
        b"From Mon Jan 5 10:00 2026 we are closed\nPlace: Tokyo\n",
        b"From a@example.com\nwith love\n",
        b"From \nhttps://example.com\n",
    ],
)
def test_a_body_line_that_starts_with_from_does_not_split(read, lines):
    assert raws(read(ENVELOPE + ONE + b"\n" + lines)) == [ONE + b"\n" + lines]


def test_quoted_from_lines_are_restored(read):
    assert raws(read(ENVELOPE + ONE + b">From a\n>>From b\n>Fromage\n")) == [
        ONE + b"From a\n>From b\n>Fromage\n"
    ]


def test_an_oversized_message_is_named_and_never_held(write):
    huge = ENVELOPE + ONE + b"x" * 20_000_000 + b"\n\n"
    path = write({"Inbox": huge + ENVELOPE + TWO}) / "Inbox"
    tracemalloc.start()
    with path.open("rb") as file:
        skipped, kept = messages_in_file(file, "Inbox", Limits(message_bytes=1000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert skipped == Unreadable("Inbox#1", "The message is larger than the size limit of 1,000 bytes.")
    assert kept == FoundMessage("Inbox#2", TWO, folder_label="ham")
    assert peak < 2_000_000


def test_quoting_does_not_count_towards_the_size_limit(read):
    raw = b"From \n" * 100
    assert raws(read(mbox_entry(raw, WHEN), limits=Limits(message_bytes=len(raw)))) == [raw]


def test_mail_that_thunderbird_has_deleted_is_left_out(read):
    assert raws(read(ENVELOPE + b"X-Mozilla-Status: 0009\n" + ONE + b"\n" + ENVELOPE + TWO)) == [TWO]


@pytest.mark.parametrize(
    ("header", "folder_label", "is_read"),
    [
        ("To: a@example.com", "ham", None),
        ("Status: RO", "ham", True),
        ("Status: O", "ham", False),
        ("Status: 5.1.1", "ham", None),
        ("X-Mozilla-Status: 0001", "ham", True),
        ("X-Mozilla-Status: 0000", "ham", False),
        ("X-Gmail-Labels: Archived,Opened", "ham", True),
        ("X-Gmail-Labels: Category Promotions,\n Spam,Unread", "spam", False),
        ("X-Gmail-Labels: 迷惑メール,未読", "spam", False),
        ("X-Gmail-Labels: =?UTF-8?B?6L+35oOR44Oh44O844Or?=", "spam", True),
        ('X-Gmail-Labels: Inbox,"Eggs,spam,bacon"', "ham", True),
        ("X-Gmail-Labels: Sent", None, True),
        ("X-Gmail-Labels: Trash,Opened", None, True),
        ("To: a@example.com\n\nX-Gmail-Labels: Spam", "ham", None),
    ],
)
def test_the_marks_of_mail_programs_are_read(read, header, folder_label, is_read):
    [found] = read(ENVELOPE + header.encode() + b"\n" + ONE)
    assert (found.folder_label, found.is_read) == (folder_label, is_read)


def test_another_reader_takes_the_export(write):
    path = write({"out": mbox_entry(ONE + b"From me", WHEN) + mbox_entry(TWO, WHEN)}) / "out"
    box = mailbox.mbox(path)
    assert [box.get_bytes(key) for key in box.iterkeys()] == [ONE + b">From me\n", TWO]
    box.close()


PIECES = [b"\n", b"\r\n", b"\r", b">", b"From ", ENVELOPE, ONE, b"X-Mozilla-Status: 0008\n"]
MESSAGES = st.lists(st.sampled_from(PIECES) | st.binary(min_size=1, max_size=8), min_size=1).map(b"".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(MESSAGES, min_size=1, max_size=4))
def test_an_export_gives_the_same_messages_back(tmp_path_factory, messages):
    path = tmp_path_factory.getbasetemp() / "round-trip.mbox"
    path.write_bytes(b"".join(mbox_entry(raw, WHEN) for raw in messages))
    assert raws(find_messages(path)) == messages


def test_classic_mac_line_ends_are_named(read):
    [refusal] = read((ENVELOPE + ONE).replace(b"\n", b"\r"))
    assert "line ends" in refusal.reason
