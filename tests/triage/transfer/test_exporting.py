from django.utils import timezone

from mailfilter.mail.mailboxes import find_messages
from mailfilter.models import Original
from mailfilter.triage.transfer import exporting
from mailfilter.triage.transfer.importing import begin_import, import_messages
from tests.support.mail import deliver, ham_mail

AWKWARD = [
    b"Subject: quoting\n\nFrom here\n>From there\n\nFrom a@b.example Mon Jan  1 00:00:00 2024\nTo: x\n",
    b"Subject: no final newline\n\ntext",
    b"Subject: crlf\r\n\r\n\x82\xa0\0\r\n\r\n",
    b"From a@b.example Mon Jan  1 00:00:00 2024\nSubject: envelope\n\ntext\n\n\n",
    b"X-Mozilla-Status: 0009\nSubject: expunged\n\ntext\n",
]


def test_an_export_imports_back_byte_for_byte(owner, outsider, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "PAGE_MESSAGES", 2)
    for raw in AWKWARD:
        deliver(owner, raw)
    owner.messages.update(received_at=timezone.now())
    (tmp_path / "out").write_bytes(b"".join(exporting.export(owner).entries))
    import_messages(begin_import(outsider, ["out"]), find_messages(tmp_path / "out"))
    originals = Original.objects.filter(message__owner=outsider).order_by("pk")
    assert [bytes(original.raw) for original in originals] == AWKWARD


def test_a_message_deleted_during_an_export_is_left_out(owner):
    messages = [deliver(owner, ham_mail(number)) for number in range(3)]
    entries = exporting.export(owner).entries
    next(entries)
    messages[1].delete()
    assert [b"ref2x" in entry for entry in entries] == [True]
