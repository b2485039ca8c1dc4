import pytest

from mailfilter.mail.mailboxes import BadIndex, IndexEntry, indexed_messages, read_index


def test_an_index_is_read_as_people_type_it(write):
    folder = write({"index": "\ufeffspam a.eml\r\n\r\n ham\t../my mail/会議.eml \r\n".encode()})
    assert read_index(folder / "index") == [
        IndexEntry("spam", folder / "a.eml"),
        IndexEntry("ham", folder / "../my mail/会議.eml"),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"spam a.eml\n\nham\n", "line 3: expected a label and a path"),
        (b"Subject: hello\n", "line 1: expected a label and a path"),
        ("spam a.eml\n".encode("utf-16"), "line 1: this is not UTF-8"),
    ],
)
def test_a_bad_line_is_named(write, content, words):
    with pytest.raises(BadIndex, match=words):
        read_index(write({"index": content}) / "index")


def test_a_missing_index_is_named(tmp_path):
    with pytest.raises(BadIndex, match="no such file"):
        read_index(tmp_path / "index")


def test_each_entry_gives_one_result_with_its_bytes_unchanged(write):
    raw = b"From - Mon Jan 05 10:00:00 2026\nSubject: a\n\n>From me\n\n" * 2
    folder = write({"index": b"ham absent\nspam a\n", "a": raw})
    missing, found = indexed_messages(read_index(folder / "index"))
    assert missing.name == str(folder / "absent")
    assert (found.raw, found.label, found.folder_label) == (raw, "spam", None)
