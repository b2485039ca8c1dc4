import base64
import bz2
import gzip
import plistlib
import random
import struct
import tarfile
import zipfile
import zlib
from io import BytesIO

import inflate64
import pytest
import zstandard

from mailfilter.mail.limits import Limits
from mailfilter.mail.mailboxes import find_messages, messages_in_file, zips
from mailfilter.mail.parse import parse_message

MESSAGE = b"From: a@example.com\nSubject: hello\n\nbody\n"
ENVELOPE = b"From - Mon Jan 05 10:00:00 2026\n"
MBOX = ENVELOPE + MESSAGE + b"\n"
STORE = "0A1B2C3D-0000-4000-8000-000000000001/Data/1"
COMPRESSORS = [gzip.compress, zstandard.compress, bz2.compress]


def tar(files):
    with tarfile.open(fileobj=(out := BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return out.getvalue()


@pytest.fixture(params=["folder", "zip", "tgz"])
def read(request, write, pack):
    def read(files, **options):
        if request.param == "tgz":
            return upload(gzip.compress(tar(files)), "export.tgz", **options)
        return list(find_messages((write if request.param == "folder" else pack)(files), **options))

    return read


def upload(content, name="Inbox", **options):
    return list(messages_in_file(BytesIO(content), name, **options))


def emlx(raw, flags=0):
    return b"%d\n%b%b" % (len(raw), raw, plistlib.dumps({"flags": flags}))


@pytest.mark.parametrize(
    ("path", "folder", "kind", "label"),
    [
        ("Old spam.mbox", "Old spam", "spam", "spam"),
        ("Spamverdacht.mbox", "Spamverdacht", "spam", "spam"),
        ("Spam to report.mbox", "Spam to report", "other", None),
        ("Junko.mbox", "Junko", "other", "ham"),
        ("Éléments envoyés.mbox/mbox", "Éléments envoyés", "sent", None),
        ("Gel&APY-schte Elemente", "Gelöschte Elemente", "trash", None),
        ("Черновики", "Черновики", "drafts", None),
        ("ImapMail/imap.example.com/INBOX.sbd/Work", "INBOX/Work", "other", "ham"),
        ("imap.example.jp/Work", "Work", "other", "ham"),
        ("Archives.sbd/2024", "Archives/2024", "archive", "ham"),
        (".INBOX.Work.Bills/cur/1:2,S", "Work/Bills", "other", "ham"),
        ("cur/1:2,S", "Inbox", "inbox", "ham"),
        (f"Work.mbox/{STORE}/Messages/1.emlx", "Work", "other", "ham"),
        ("saved.eml", "", "none", None),
    ],
)
def test_a_folder_has_a_name_a_kind_and_a_label(read, path, folder, kind, label):
    [found] = read({path: MBOX})
    assert (found.folder, found.folder_kind, found.folder_label) == (folder, kind, label)


@pytest.mark.parametrize(
    ("labels", "folder", "label"),
    [
        ("Gesendet,Geöffnet", "Gesendet", None),
        ("Papelera,No leídos", "Papelera", None),
        ("Wichtig,垃圾邮件", "垃圾邮件", "spam"),
        ("Archived,Category Updates,Work/Bills", "Work/Bills", "ham"),
        ("Archived,Opened", "Archive", "ham"),
    ],
)
def test_takeouts_labels_are_read_in_any_language(labels, folder, label):
    [found] = upload(
        ENVELOPE + f"X-Gmail-Labels: {labels}\n".encode() + MESSAGE, "Alle E-Mails mit Spam.mbox"
    )
    assert (found.folder, found.folder_label) == (folder, label)


def test_mail_flagged_deleted_teaches_nothing(read):
    files = {
        "cur/1:2,ST": MESSAGE,
        ".Junk/cur/2:2,T": MESSAGE,
        "Inbox": ENVELOPE + b"X-Mozilla-Status2: 00200000\n" + MESSAGE,
        "Work": ENVELOPE + b"X-Status: D\n" + MESSAGE,
        "INBOX.mbox/Messages/1.emlx": emlx(MESSAGE, flags=3),
    }
    assert [(one.folder_label, one.is_trashed) for one in read(files)] == [(None, True)] * 5


@pytest.mark.parametrize("disposition", [b"attachment", b"inline"])
def test_detached_parts_go_back_into_their_message(read, disposition):
    raw = (
        b"Subject: look\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nsee\n--b\n"
        b"Content-Type: message/rfc822\nContent-Disposition: %b\nX-Apple-Content-Length: 9\n\n\n--b\n"
        b"Content-Type: image/png\nContent-Transfer-Encoding: base64\nX-Apple-Content-Length: 9\n\n--b--\n"
    ) % disposition
    files = {
        f"INBOX.mbox/{STORE}/Messages/7.partial.emlx": emlx(raw),
        f"INBOX.mbox/{STORE}/Messages/7.3.emlxpart": base64.b64encode(b"picture"),
        f"INBOX.mbox/{STORE}/Attachments/7/2/spam.eml": MESSAGE,
    }
    [found] = read(files)
    assert b"9\n\n" + MESSAGE + b"\n--b\n" in found.raw
    assert parse_message(found.raw).attachments[-1].content == b"picture"
    files[f"INBOX.mbox/{STORE}/Attachments/7/2/spam.eml"] *= 100
    assert [one.code for one in read(files, limits=Limits(message_bytes=2000))] == ["message_too_large"]


@pytest.mark.parametrize("end", [b".\r\n", b""])
def test_full_stops_separate_messages_whatever_the_files_name(end):
    found = upload(MESSAGE + b".\nmore\n..dot\n.\r\n" + MESSAGE + end, "Box.txt")
    assert [one.raw for one in found] == [MESSAGE + b".\nmore\n.dot\n", MESSAGE]
    assert [one.raw for one in upload(MESSAGE + b"..a\n.\n", "1.txt")] == [MESSAGE + b"..a\n.\n"]


@pytest.mark.parametrize(("error", "count"), [(0, 2), (9, 3), (-9, 3), (9999, 3)])
def test_content_length_counts_only_where_it_is_right(error, count):
    body = b">From me\n\n" + ENVELOPE + MESSAGE
    first = b"Content-Length: %d\n\n%b" % (len(body) + error, body)
    found = upload(ENVELOPE + first + b"\n" + MBOX)
    assert (len(found), found[0].raw == first) == (count, not error)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_files_are_read_wherever_they_lie(read, compress):
    found = read({"Junk.mbox.gz": compress(MBOX) * 2, "cur/1:2,S": compress(MESSAGE)})
    assert [(one.raw, one.folder_label) for one in found] == [(MESSAGE, "spam")] * 2 + [(MESSAGE, "ham")]
    assert [one.code for one in upload(compress(MBOX)[:-4])] == ["archive_damaged"]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_files_are_held_to_the_limit_on_expansion(read, monkeypatch, compress):
    monkeypatch.setattr(zips, "EXPANSION_ALLOWANCE", 100_000)
    [refusal] = read({"Inbox": compress(MBOX + b"x" * 1_000_000)})
    assert refusal.code.endswith("expands_too_far")


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "EXPANSION_ALLOWANCE", "MAX_FOLDER_DEPTH"])
def test_a_tar_past_a_limit_is_refused_whole(monkeypatch, limit):
    monkeypatch.setattr(zips, limit, 1)
    [refusal] = upload(gzip.compress(tar({"a.eml": MESSAGE, "b/c.eml": b"x" * 1_000_000})))
    assert "limit of" in refusal.reason


def test_a_tar_that_is_cut_short_or_nested_is_named():
    content = tar({"a.eml": MESSAGE, "b.eml": MESSAGE})
    assert [one.code for one in upload(content[:1024])] == ["archive_damaged"]
    assert [one.code for one in upload(tar({"a.tgz": gzip.compress(content)}))] == ["archive_inside_archive"]


def test_deflate64_is_read_and_held_to_its_declared_size(pack):
    raw = MESSAGE + base64.encodebytes(random.Random(1).randbytes(30_000)) * 8
    deflater = inflate64.Deflater()
    content = bytearray(
        pack({"a.eml": deflater.deflate(raw) + deflater.flush()}, method=zipfile.ZIP_STORED).read_bytes()
    )
    entry = content.rindex(b"PK\x01\x02")
    struct.pack_into("<H4xI", content, entry + 10, 9, zlib.crc32(raw))
    assert [one.code for one in upload(content)] == ["zip_entry_damaged"]
    struct.pack_into("<I", content, entry + 24, len(raw))
    assert [one.raw for one in upload(content)] == [raw]


def test_takeouts_settings_are_passed_over_in_any_language(read):
    [found] = read({"Takeout/Gmail/Inbox.mbox": MBOX, "Takeout/Gmail/Nutzereinstellungen/Filter.json": b"{}"})
    assert (found.raw, found.folder) == (MESSAGE, "Inbox")
