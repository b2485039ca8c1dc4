import random
import zipfile
from io import BytesIO

import pytest

from mailfilter.mail.mailboxes import FoundMessage, Unreadable, find_messages, messages_in_file, zips

MESSAGE = b"Subject: hello\n\nbody\n"


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_japanese_names_are_read_without_the_unicode_flag(pack, encoding):
    name = "迷惑メール\\予定表.eml".encode(encoding)
    path = pack({"n" * len(name): MESSAGE})
    upload = BytesIO(path.read_bytes().replace(b"n" * len(name), name))
    assert list(messages_in_file(upload, "a.zip")) == [
        FoundMessage("a.zip/迷惑メール/予定表.eml", MESSAGE, folder_label="spam", is_sorted=True)
    ]


def test_the_folder_that_was_zipped_is_not_taken_for_a_mail_folder(pack):
    path = pack({"saved/": b"", "saved/1.eml": MESSAGE, "saved/Work/2.eml": MESSAGE})
    assert [found.folder_label for found in find_messages(path)] == [None, "ham"]


@pytest.mark.parametrize(
    ("limit", "words"),
    [("MAX_ENTRIES", "more entries"), ("EXPANSION_ALLOWANCE", "expands"), ("MAX_FOLDER_DEPTH", "nested")],
)
def test_a_zip_past_a_limit_is_refused_whole(pack, monkeypatch, limit, words):
    monkeypatch.setattr(zips, limit, 1)
    [refusal] = find_messages(pack({"a.eml": MESSAGE, "b/c.eml": MESSAGE + b"x" * 1_000_000}))
    assert words in refusal.reason


def test_a_zip_inside_a_zip_is_named(pack):
    inner = pack({"a.eml": MESSAGE}, root="inner").read_bytes()
    refusal, message = find_messages(pack({"a.zip": inner, "b.eml": MESSAGE}))
    assert "inside a zip" in refusal.reason
    assert message.raw == MESSAGE


def test_an_office_document_is_not_searched_for_mail(pack):
    [refusal] = find_messages(pack({"[Content_Types].xml": b"<a/>", "word/document.xml": b"<a/>"}))
    assert "Office document" in refusal.reason


def test_other_compression_methods_are_named(pack):
    [refusal] = find_messages(pack({"a.eml": MESSAGE}, method=zipfile.ZIP_BZIP2))
    assert "compression method" in refusal.reason


def test_a_password_is_named(pack):
    path = pack({"a.eml": MESSAGE})
    content = bytearray(path.read_bytes())
    content[content.index(b"PK\x01\x02") + 8] |= 1
    path.write_bytes(content)
    [refusal] = find_messages(path)
    assert "password" in refusal.reason


def test_a_download_cut_short_is_named(pack):
    path = pack({"a.eml": MESSAGE})
    path.write_bytes(path.read_bytes()[:-30])
    [refusal] = find_messages(path)
    assert "incomplete" in refusal.reason


def test_a_damaged_zip_never_raises_or_alters_a_message(pack):
    path = pack({"受信箱/a.eml": MESSAGE, "b.eml": MESSAGE})
    sound, chance = path.read_bytes(), random.Random(1)
    for _ in range(500):
        damaged = bytearray(sound)
        damaged[chance.randrange(4, len(sound))] = chance.randrange(256)
        path.write_bytes(damaged)
        found = list(find_messages(path))
        assert found and all(isinstance(one, Unreadable) or one.raw == MESSAGE for one in found)
