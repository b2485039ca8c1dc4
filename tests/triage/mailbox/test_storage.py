from io import BytesIO

import pytest
from django.db.models import Sum
from django.urls import reverse

from mailfilter import tasks
from mailfilter.models import Profile, Tally
from mailfilter.triage.core.errors import OverQuota
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.transfer import samples, uploads
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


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


def test_an_import_past_the_quota_says_why(owner):
    mail_import = uploads.upload(owner, [("a.eml", BytesIO(ham_mail()))])
    Profile.objects.update(quota_bytes=10)
    tasks.run_upload(mail_import.pk)
    mail_import.refresh_from_db()
    assert mail_import.status == "failed" and "does not fit" in mail_import.problems[0]["reason"]


def test_an_upload_stores_what_fits_and_names_the_rest(owner, client):
    mails = {"a": ham_mail(), "large": make_mail("large", "word " * 2000), "b": spam_mail(), "c": make_mail()}
    Profile.objects.update(quota_bytes=len(mails["a"]) + len(mails["b"]) + 1)

    def upload():
        mail_import = uploads.upload(owner, [(f"{name}.eml", BytesIO(raw)) for name, raw in mails.items()])
        tasks.run_upload(mail_import.pk)
        mail_import.refresh_from_db()
        return mail_import

    first = upload()
    assert (first.imported, first.over_quota) == (2, 2)
    assert [problem["name"] for problem in first.problems] == ["large.eml", "c.eml"]
    client.force_login(owner)
    page = client.get(reverse("import", args=[first.pk])).text
    assert "Did not fit" in page and "is full" not in page
    Profile.objects.update(quota_bytes=sum(map(len, mails.values())))
    second = upload()
    assert (second.status, second.imported, second.duplicates) == ("done", 2, 2)
