from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from mailfilter import policy
from mailfilter.models import Direction, Door, Place
from mailfilter.triage.accounts import preferences
from mailfilter.triage.classifier.explaining import explain_folder
from mailfilter.triage.classifier.learning import learn_all, request_rejudging
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, make_mail, train

TEXTS = {
    "Receipts": "Your receipt: order total, tax, card, paid, shipped",
    "家族": "週末に孫を連れて実家へ帰ります",
}


def mail_for(name, number, **headers):
    return make_mail(TEXTS[name][:12], f"{TEXTS[name]} {number}", f"{len(name)}@home.example", **headers)


@pytest.fixture
def filed(owner):
    train(owner)
    made = {name: folders.create_folder(owner, name) for name in TEXTS}
    for number in range(3):
        for name, folder in made.items():
            correcting.move(owner, [deliver(owner, mail_for(name, number)).pk], folder, Door.WEB)
    learn_all(owner.pk)
    return made


def file_when_sure(owner, is_on=True):
    preferences.set_preferences(owner, replace(preferences.preferences_of(owner), files_when_sure=is_on))


def test_new_ham_gets_a_suggestion_that_is_explained_against_the_runner_up(owner, filed):
    message = deliver(owner, mail_for("家族", 9))
    choice = explain_folder(message)
    assert (message.place, message.suggested_folder) == ("inbox", filed["家族"])
    assert (choice.folder, choice.runner_up) == (filed["家族"], filed["Receipts"])
    terms = sum(one.contribution for one in choice.explanation.contributions)
    assert choice.explanation.prior + terms == pytest.approx(choice.explanation.log_odds)


def test_the_prior_favours_the_folder_of_the_newest_mail_whenever_it_was_filed(owner, filed):
    message = deliver(owner, mail_for("家族", 9))
    before = explain_folder(message).explanation.prior
    filed["家族"].messages.update(received_at=F("received_at") - timedelta(days=30))
    assert before > 0 > explain_folder(message).explanation.prior


def test_recent_filing_alone_suggests_no_folder(owner, filed, monkeypatch):
    monkeypatch.setattr(policy, "FILING", replace(policy.FILING, prior_weight=1000))
    message = deliver(owner, b"Subject: unrelated\n\nnothing known")
    assert message.suggested_folder is None and not explain_folder(message).is_suggested


def stranger(owner):
    """Good mail that shares a few words with one folder, and none with the other."""
    text = (
        "The meeting agenda and project report: your order of the day, the total budget, a card for the team"
    )
    return deliver(owner, make_mail("Project meeting", text, "colleague@work.example"))


def test_a_strangers_mail_is_neither_filed_nor_given_a_suggestion(owner, filed, client):
    file_when_sure(owner)
    message = stranger(owner)
    assert (message.verdict, message.place, message.suggested_folder) == ("ham", "inbox", None)
    explanation = explain_folder(message).explanation
    terms = sum(one.contribution for one in explanation.contributions)
    assert explanation.prior + terms == pytest.approx(explanation.log_odds)
    client.force_login(owner)
    page = client.get(reverse("message", args=[message.pk]), {"about": "folder"}).text
    assert "It fits no folder, not even “Receipts”" in page and "Who writes there" in page


def test_a_folder_of_many_senders_takes_like_mail_from_a_new_one(owner, filed):
    def receipt(shop):
        return deliver(owner, make_mail("Your receipt", TEXTS["Receipts"], f"till@shop{shop}.example"))

    correcting.move(owner, [receipt(shop).pk for shop in range(4)], filed["Receipts"], Door.WEB)
    learn_all(owner.pk)
    assert receipt(9).suggested_folder == filed["Receipts"]


def test_a_deleted_folders_mail_stays_in_the_inbox_and_takes_none_away(owner, filed):
    twin = folders.create_folder(owner, "Twin")
    copies = [deliver(owner, mail_for("Receipts", number)).pk for number in range(10, 13)]
    correcting.move(owner, copies, twin, Door.WEB)
    add_rule(owner, "file", "address", "8@home.example", folder=twin)
    file_when_sure(owner)
    returned, other = deliver(owner, mail_for("Receipts", 9)), stranger(owner)
    assert returned.folder == twin
    folders.delete_folder(twin)
    learn_all(owner.pk)
    request_rejudging(owner.pk)
    rejudge(owner.pk)
    assert {one.place for one in owner.messages.filter(pk__in=[*copies, returned.pk, other.pk])} == {"inbox"}


def test_mail_is_filed_when_sure_only_if_the_user_asks_and_that_teaches_nothing(owner, filed):
    file_when_sure(owner)
    message = deliver(owner, mail_for("Receipts", 9))
    assert (message.folder, message.folder_label, message.lessons.count()) == (filed["Receipts"], "", 0)


@pytest.mark.parametrize("to", ["4@home.example", "8@home.example"])
def test_a_reply_to_the_users_own_mail_is_not_filed(owner, filed, to):
    file_when_sure(owner)
    sent = make_mail(sender="me@example.org", Message_ID="<mine@example.org>", Cc=to)
    receive_all(owner, [Arrival(read(sent), direction=Direction.SENT)], Door.IMPORT)
    reply = deliver(owner, mail_for("Receipts", 8, In_Reply_To="<mine@example.org>"))
    assert (reply.place, reply.suggested_folder) == ("inbox", filed["Receipts"])
    assert deliver(owner, mail_for("Receipts", 9)).folder == filed["Receipts"]
    assert rejudge(owner.pk) == []


def test_a_keep_rule_outranks_automatic_filing(owner, filed):
    file_when_sure(owner)
    add_rule(owner, "keep", "domain", "home.example")
    message = deliver(owner, mail_for("Receipts", 9))
    assert (message.place, message.suggested_folder) == ("inbox", None)


@pytest.mark.parametrize("cause", ["another folder is deleted", "filing is turned off"])
def test_filed_mail_stays_where_it_is(owner, filed, cause):
    file_when_sure(owner)
    message = deliver(owner, mail_for("Receipts", 9))
    if cause == "filing is turned off":
        file_when_sure(owner, is_on=False)
    else:
        folders.delete_folder(filed["家族"])
    for _again in range(2):
        request_rejudging(owner.pk)
        rejudge(owner.pk)
        assert owner.messages.get(pk=message.pk).folder == filed["Receipts"]


def test_filed_mail_follows_when_the_user_files_its_like_elsewhere(owner, filed):
    file_when_sure(owner)
    message = deliver(owner, mail_for("Receipts", 9))
    correcting.move(owner, filed["Receipts"].messages.exclude(pk=message.pk), Place.INBOX, Door.WEB)
    learn_all(owner.pk)
    rejudge(owner.pk)
    assert owner.messages.get(pk=message.pk).place == "inbox"


def test_deleting_a_folder_returns_its_mail_and_forgets_it(owner, filed):
    label, ids = filed["家族"].label, list(filed["家族"].messages.values_list("pk", flat=True))
    folders.delete_folder(filed["家族"])
    assert {message.place for message in owner.messages.filter(pk__in=ids)} == {"inbox"}
    assert label not in {label for _, label in stored_counts(owner, "folder")}
    assert_counts_equal_lessons(owner)


def test_restoring_from_trash_returns_mail_to_its_folder(owner, filed):
    message = filed["Receipts"].messages.first()
    correcting.move(owner, [message.pk], Place.TRASH, Door.WEB)
    correcting.restore(owner, [message.pk], Door.WEB)
    assert owner.messages.get(pk=message.pk).folder == filed["Receipts"]


@pytest.mark.parametrize("name", ["", " ", "ＲＥＣＥＩＰＴＳ", "inbox", "x" * 101, "a\0b"])
def test_a_name_that_is_taken_or_unfit_is_refused(owner, name):
    folders.create_folder(owner, "Receipts")
    with pytest.raises(Refused):
        folders.create_folder(owner, name)
