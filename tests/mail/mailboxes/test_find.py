import os
from io import BytesIO
from pathlib import Path

import pytest

from mailfilter.mail.limits import Limits
from mailfilter.mail.mailboxes import FoundMessage, Unreadable, find_messages, messages_in_file

MESSAGE = b"Subject: hello\n\nbody\n"
MBOX = b"From - Mon Jan 05 10:00:00 2026\n" + MESSAGE + b"\n"


def labels(path):
    return {found.name.removeprefix(f"{path}/"): found.folder_label for found in find_messages(path)}


def test_an_eml_file_keeps_its_bytes_even_with_a_from_line(write):
    path = write({"spam.eml": MBOX + b">From me\n"}, root="Junk") / "spam.eml"
    assert list(find_messages(path)) == [FoundMessage(str(path), MBOX + b">From me\n")]


def test_files_come_in_order_of_name(tree):
    names = ["c.eml", "a/z.eml", "b.EML", "a/y.txt"]
    assert list(labels(tree(dict.fromkeys(names, MESSAGE)))) == sorted(names)


def test_a_thunderbird_profile_is_read_without_its_index_files(tree):
    mail = dict.fromkeys(["Inbox", "Inbox.sbd/Work", "Junk", "Trash.sbd/Old", "subscriptions"], MBOX)
    others = dict.fromkeys(["Inbox.msf", ".DS_Store", "__MACOSX/._Inbox", "Inbox.mozmsgs/1.wdseml"], b"x")
    assert labels(tree({**mail, **others, "Trash": b""})) == {
        "Inbox#1": "ham",
        "Inbox.sbd/Work#1": "ham",
        "Junk#1": "spam",
        "Trash.sbd/Old#1": None,
        "subscriptions#1": "ham",
    }


def test_apple_mails_export_and_its_emlx_files_are_read(tree):
    emlx = b"%d   \n%b<?xml?>" % (len(MESSAGE), MESSAGE)
    path = tree({"mbox": MBOX, "table_of_contents": b"\0", "Messages/1.emlx": emlx}, root="Junk.mbox")
    assert [(found.raw, found.folder_label) for found in find_messages(path)] == [(MESSAGE, "spam")] * 2


def test_a_maildir_gives_folders_and_flags(tree):
    mail = [".&j,dg0TDhMPww6w-/cur/1:2,", ".INBOX.Sent/cur/2!2,S", "cur/3:2,RS", "new/4", "tmp/5"]
    path = tree({**dict.fromkeys(mail, MBOX), "dovecot-uidlist": b"3 V1", "subscriptions": b"Sent"})
    assert [(found.raw, found.folder_label, found.is_read) for found in find_messages(path)] == [
        (MBOX, "spam", False),
        (MBOX, None, True),
        (MBOX, "ham", True),
        (MBOX, "ham", False),
    ]


@pytest.mark.parametrize(
    ("folder", "label"),
    [
        ("Junk E-mail", "spam"),
        ("[Gmail]/Spam", "spam"),
        ("spam_2/2025", "spam"),
        ("迷惑ﾒｰﾙ", "spam"),
        ("Spam research", None),
        ("R&D", "ham"),
        ("spam/not-spam", "ham"),
        ("Deleted Items", None),
        ("コ\u3099ミ箱", None),
        ("下書き", None),
    ],
)
def test_a_folders_name_suggests_a_label(tree, folder, label):
    path = tree({f"{folder}/1.eml": MESSAGE, "loose.eml": MESSAGE})
    assert labels(path) == {f"{folder}/1.eml": label, "loose.eml": None}


def test_only_names_from_the_given_path_downwards_count(write):
    junk = write({"saved/1.eml": MESSAGE}, root="Junk")
    assert labels(junk) == {"saved/1.eml": "spam"}
    assert labels(junk / "saved") == {"1.eml": None}


def test_a_senders_gmail_header_does_not_lift_spam_out_of_junk(write):
    assert labels(write({"Junk/1.eml": b"X-Gmail-Labels: Inbox\n" + MESSAGE})) == {"Junk/1.eml": "spam"}


def test_an_upload_is_judged_by_its_own_name():
    assert list(messages_in_file(BytesIO(MBOX), "Junk")) == [
        FoundMessage("Junk#1", MESSAGE, folder_label="spam", is_sorted=True)
    ]
    assert list(messages_in_file(BytesIO(MBOX), "a.eml")) == [FoundMessage("a.eml", MBOX)]


def test_bad_files_are_named_and_the_rest_goes_on(tree):
    path = tree({"a.pdf": b"%PDF-1.7", "b.eml": b"", "c.eml": MESSAGE * 9, "d.eml": MESSAGE})
    pdf, empty, large, good = find_messages(path, Limits(message_bytes=100))
    assert "PDF" in pdf.reason
    assert "empty" in empty.reason
    assert "100 bytes" in large.reason
    assert good.raw == MESSAGE


def test_a_path_without_mail_says_so(tmp_path):
    assert list(find_messages(tmp_path)) == [Unreadable(str(tmp_path), "There are no messages in it.")]
    assert list(find_messages(Path("absent"))) == [Unreadable("absent", "There is no such file or folder.")]


def test_links_and_pipes_do_not_stall_the_walk(write):
    folder = write({"a.eml": MESSAGE})
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    message, pipe = find_messages(folder)
    assert message.raw == MESSAGE
    assert "not an ordinary file" in pipe.reason
