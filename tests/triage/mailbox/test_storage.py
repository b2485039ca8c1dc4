from io import BytesIO

import pytest
from django.db.models import Sum

from mailfilter.models import Profile, Tally
from mailfilter.triage.core.errors import OverQuota
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.transfer import samples, uploads
from tests.support.mail import deliver, ham_mail, spam_mail, train


def test_tallies_outlive_deleted_mail_but_not_removed_samples(owner):
    train(owner)
    samples.add_samples(owner)
    samples.remove_samples(owner)
    delete_messages(owner, owner.messages.filter(label="spam"))
    assert Tally.objects.aggregate(all=Sum("count"))["all"] == 12
    assert Profile.objects.get(user=owner).stored_bytes == sum(
        message.size for message in owner.messages.all()
    )


def test_mail_past_the_quota_is_refused_until_some_is_deleted(owner):
    first = deliver(owner, ham_mail())
    Profile.objects.update(quota_bytes=first.size + 100)
    assert deliver(owner, ham_mail()) == first
    with pytest.raises(OverQuota):
        deliver(owner, spam_mail())
    delete_messages(owner, [first.pk])
    assert deliver(owner, spam_mail()) == owner.messages.get()


def test_an_import_past_the_quota_stops_and_says_why(owner):
    mail_import = uploads.upload(owner, [("a.eml", BytesIO(ham_mail()))])
    Profile.objects.update(quota_bytes=10)
    uploads.run_upload(mail_import.pk)
    mail_import.refresh_from_db()
    assert mail_import.status == "failed" and "storage is full" in mail_import.problems[0]["reason"]
