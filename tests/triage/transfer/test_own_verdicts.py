"""An import learns nothing from mail that the filter itself sorted."""

import pytest
from django.urls import reverse

from mailfilter.gateways.spamd.reports import Report
from mailfilter.mail.identity import digest_of
from mailfilter.mail.stamping import FOLDER_FIELD, stamp
from mailfilter.models import FormerCopy, Lesson
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.transfer import importing, uploads
from tests.support.mail import deliver, ham_mail, spam_mail, train
from tests.triage.transfer.test_survey import run, standings, uploaded


@pytest.fixture(autouse=True)
def trained(owner):
    train(owner)


def stamped(owner, raw, *fields):
    return b"".join(stamp(raw, [*Report.of(classify(owner, raw)).fields(), *fields]))


def untrained(owner):
    return standings(owner)[12:]


def kept(owner, raw):
    assert deliver(owner, raw).verdict != "unsure"
    return raw


@pytest.mark.parametrize("judged", [stamped, kept])
def test_only_the_users_own_moves_teach(owner, judged):
    folders = {
        "Junk": [spam_mail(1), ham_mail(1)],
        "Inbox": [ham_mail(2), spam_mail(2)],
        "Work": [ham_mail(3)],
    }
    folders = {name: [judged(owner, raw) for raw in raws] for name, raws in folders.items()}
    assert uploaded(owner, folders, keep_folders=True).labelled == 3
    assert untrained(owner) == [
        *(("", "spam", None), ("spam", "spam", None)),
        *(("", "inbox", None), ("ham", "inbox", None)),
        ("ham", "folder", "Work"),
    ]


def test_mail_filed_by_our_suggestion_or_category_is_filed_and_teaches_nothing(owner):
    folders = {
        "Work": [stamped(owner, ham_mail(1), (FOLDER_FIELD, "Work"))],
        "People": [stamped(owner, ham_mail(2))],
    }
    uploaded(owner, folders, keep_folders=True)
    learn_all(owner.pk)
    assert untrained(owner) == [("", "folder", "Work"), ("", "folder", "People")]
    assert Lesson.objects.count() == 12


def test_spam_that_has_expired_here_teaches_nothing_from_the_servers_junk(owner):
    FormerCopy.objects.create(owner=owner, digest=digest_of(spam_mail()))
    uploaded(owner, {"Junk": [spam_mail()]}, label_by_folder=True)
    assert untrained(owner) == [("", "spam", None)]


@pytest.mark.parametrize("batch", [1, 300])
@pytest.mark.parametrize("names", [("Inbox", "Junk"), ("Junk", "Inbox")])
def test_a_copy_left_in_the_inbox_does_not_make_it_good(owner, monkeypatch, names, batch):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", batch)
    raw = stamped(owner, spam_mail())
    uploaded(owner, {name: [raw] for name in names}, label_by_folder=True)
    [(label, place, _folder)] = untrained(owner)
    assert label != "ham" and place == "spam"


def test_a_label_that_the_user_gives_stands_but_an_unchanged_preview_gives_none(owner, client):
    def previewed(number):
        return uploaded(owner, {"Junk": [stamped(owner, spam_mail(number))]}, keep_folders=True, preview=True)

    unchanged, chosen = previewed(1), previewed(2)
    client.force_login(owner)
    client.post(reverse("start-import", args=[unchanged.pk]), {"row-0": "spam"})
    uploads.confirm(chosen, {0: "spam"})
    whole = uploaded(owner, {"Junk": [stamped(owner, spam_mail(3))]}, label="spam")
    results = [(one.imported, one.labelled) for one in (run(unchanged), run(chosen), whole)]
    assert results == [(1, 0), (1, 1), (1, 1)]
