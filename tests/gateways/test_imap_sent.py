from imapclient import SEEN

from mailfilter.gateways.imap import pulling
from mailfilter.models import Door, Place
from mailfilter.triage.mailbox import correcting
from tests.support.dovecot import Dovecot
from tests.support.mail import answer, question

FLAGGED = "namespace inbox {\n inbox = yes\n mailbox Gesendet {\n special_use = \\Sent\n }\n}"


def sent(owner):
    return sorted(owner.messages.filter(place=Place.SENT).values_list("answered_id", flat=True))


def test_the_newest_are_read_at_first_and_the_folder_is_followed(owner, mailbox, connect, sync, monkeypatch):
    monkeypatch.setattr(pulling, "RECENT", 2)
    mailbox.client.create_folder("送信済み")
    for number in (1, 2, 3):
        mailbox.deliver(answer(number), "送信済み")
    account = connect(mailbox)
    assert not sync(account)
    assert sent(owner) == ["q2@example.com", "q3@example.com"]
    mailbox.deliver(question(4))
    mailbox.deliver(answer(4), "送信済み")
    assert not sync(account)
    assert owner.messages.get(message_id="q4@example.com").label == "ham"


def test_the_flag_outranks_the_name(owner, connect, sync):
    with Dovecot(FLAGGED) as server:
        mailbox = server.new_mailbox("Junk", "Gesendet", "Sent")
        mailbox.deliver(answer(1), "Gesendet")
        mailbox.deliver(answer(2), "Sent")
        assert not sync(connect(mailbox))
    assert sent(owner) == ["q1@example.com"]


def test_an_account_of_1_0_0_has_its_sent_folder_read(owner, mailbox, account, sync):
    mailbox.client.create_folder("Sent")
    mailbox.deliver(answer(), "Sent")
    validity = mailbox.client.folder_status("Sent")[b"UIDVALIDITY"]
    account.remote_folders.create(name="Sent", role="other", uid_validity=validity, last_uid=1)
    assert not sync(account)
    assert sent(owner) == ["q0@example.com"]


def test_nothing_done_to_sent_mail_reaches_the_server(owner, mailbox, account, sync):
    mailbox.client.create_folder("Sent")
    mailbox.deliver(answer(), "Sent")
    sync(account)
    assert correcting.move(owner, owner.messages.filter(is_sent=True), Place.TRASH, Door.WEB)
    assert not sync(account)
    assert mailbox.folders_with(answer()) == ["Sent"]
    assert not any(SEEN in flags for _, flags in mailbox.messages("Sent").values())


def test_mail_to_oneself_stays_in_both_inboxes(owner, mailbox, account, sync):
    raw = answer(to="me@example.org")
    mailbox.client.create_folder("Sent")
    for folder in ("Sent", "INBOX"):
        mailbox.deliver(raw, folder)
        assert not sync(account)
    assert not owner.messages.filter(is_sent=True).exists()
    assert sorted(mailbox.folders_with(raw)) == ["INBOX", "Sent"]
