"""Makes a release's fixture, once, as `python -m tests.releases.small_site`: a backup and what it holds."""

import hashlib
import json
import tempfile
from pathlib import Path

import mailfilter
from tests.support.site import PASSWORD, Site

SECRET_KEY = "the key of the release fixtures"


def fill():
    """Runs in the shell of an empty site."""
    from django.contrib.auth.models import User

    from mailfilter.models import Direction, Door, MailAccount
    from mailfilter.triage.accounts.api_tokens import issue_token
    from mailfilter.triage.accounts.site_rules import add_site_rule
    from mailfilter.triage.classifier import learning, reading, tracing
    from mailfilter.triage.classifier.shared.publishing import turn_and_wait
    from mailfilter.triage.mailbox import correcting, deleting, folders, receiving, rules
    from mailfilter.triage.sync import passwords
    from tests.support import mail

    owner = User.objects.create_user("owner", password=PASSWORD, is_staff=True)
    deleted, *kept = mail.train(owner, each=7)
    for name, message in zip(["Work", "家族"], [one for one in kept if one.label == "ham"], strict=False):
        correcting.move(owner, [message.pk], folders.create_folder(owner, name), Door.WEB)
    mail.deliver(owner, mail.spam_mail())
    sent = receiving.Arrival(reading.read(mail.answer()), direction=Direction.SENT)
    receiving.receive_all(owner, [sent], Door.IMPORT)
    booking = mail.deliver(owner, mail.make_mail("会議室の予約", "予算の資料を確認します。" * 60))
    rules.add_rule(owner, "block", "domain", "blocked.example")
    add_site_rule(owner, "allow", "address", "payroll@office.example")
    tracing.set_ignored(owner, "bonus", True)
    password = passwords.encrypt("an IMAP password")
    MailAccount.objects.create(owner=owner, host="imap.example", username="o", encrypted_password=password)
    for name in ("first colleague", "second colleague"):
        mail.train(User.objects.create_user(name.replace(" ", ".")))
    learning.learn_all(owner.pk)
    deleting.delete_messages(owner, [deleted.pk])
    turn_and_wait(True)
    correcting.label(owner, [booking.pk], "spam", Door.WEB)
    messages = [
        {name: getattr(one, "pk" if name == "id" else name) for name in ("id", "subject", "label", "place")}
        | {"sha256": hashlib.sha256(reading.original_bytes(one)).hexdigest()}
        for one in owner.messages.order_by("pk")
    ]
    print(
        json.dumps(
            {"token": issue_token(owner, "fixture"), "messages": messages}, ensure_ascii=False, indent=1
        )
    )


if __name__ == "__main__":
    folder = Path(__file__).parent / mailfilter.__version__
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, (folder / "expected.json").open("x") as expected:
        site = Site(Path(scratch), MAILFILTER_SECRET_KEY=SECRET_KEY)
        site.run("migrate")
        print(site.python("from tests.releases.small_site import fill; fill()"), file=expected)
        site.run("backup", folder / "backup.zip")
