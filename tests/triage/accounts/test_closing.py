import io

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from mailfilter import tasks
from mailfilter.models import Door
from mailfilter.triage.accounts import closing, staffing
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders, rules
from mailfilter.triage.transfer import uploads
from tests.support.mail import train


def furnish(user):
    messages = train(user)
    correcting.move(user, [messages[1].pk], folders.create_folder(user, "Work"), Door.WEB)
    rules.add_rule(user, "block", "domain", "lottery.example")
    uploads.upload(user, [("a.eml", io.BytesIO(b"Subject: a\n\nb"))])
    learn_all(user.pk)


def row_counts():
    return {model: model.objects.count() for model in apps.get_app_config("mailfilter").get_models()}


def test_an_account_goes_in_batches_and_takes_nothing_of_anothers(outsider, monkeypatch):
    furnish(outsider)
    before = row_counts()
    user = User.objects.create_user("leaver")
    furnish(user)
    for name, limit in (("ROWS_AT_ONCE", 5), ("COUNTS_AT_ONCE", 20), ("BYTES_AT_ONCE", 100)):
        monkeypatch.setattr(closing, name, limit)
    closing.delete_account(user)
    assert row_counts() == before and list(User.objects.all()) == [outsider]


def test_the_last_superuser_stays(outsider):
    User.objects.create_superuser("disabled", is_active=False)
    with pytest.raises(Refused, match="last superuser"):
        closing.delete_account(outsider)
    assert User.objects.get(pk=outsider.pk).is_active


def test_a_deletion_that_was_cut_short_cannot_be_enabled_and_is_finished_later(owner, outsider, monkeypatch):
    furnish(owner)
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(closing, "BYTES_AT_ONCE", None)
        closing.delete_account(owner)
    with pytest.raises(Refused, match="partly deleted"):
        staffing.enable(outsider, owner)
    tasks.delete_account(*closing.DELETION.waiting().values_list("pk", flat=True))
    assert list(User.objects.all()) == [outsider]


def test_a_large_account_is_shut_at_once_and_deleted_by_the_worker(owner, outsider, monkeypatch):
    furnish(owner)
    monkeypatch.setattr(closing, "FEW_MESSAGES", 5)
    assert not closing.request_deletion(owner)
    assert not User.objects.get(pk=owner.pk).is_active and owner.messages.exists()
    tasks.delete_account(owner.pk)
    assert list(User.objects.all()) == [outsider]
