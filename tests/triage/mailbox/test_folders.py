from dataclasses import replace

import pytest

from mailfilter.models import Door, Place
from mailfilter.triage.accounts import preferences
from mailfilter.triage.classifier.explaining import explain_folder
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, make_mail, train

TEXTS = {
    "Receipts": "Your receipt: order total, tax, card, paid, shipped",
    "家族": "週末に孫を連れて実家へ帰ります",
}


def mail_for(name, number):
    return make_mail(TEXTS[name][:12], f"{TEXTS[name]} {number}", f"{len(name)}@home.example")


@pytest.fixture
def filed(owner):
    train(owner)
    made = {name: folders.create_folder(owner, name) for name in TEXTS}
    for number in range(3):
        for name, folder in made.items():
            correcting.move(owner, [deliver(owner, mail_for(name, number)).pk], folder, Door.WEB)
    learn_all(owner.pk)
    return made


def test_new_ham_gets_a_suggestion_that_is_explained_against_the_runner_up(owner, filed):
    message = deliver(owner, mail_for("家族", 9))
    choice = explain_folder(message)
    assert (message.place, message.suggested_folder) == ("inbox", filed["家族"])
    assert (choice.folder, choice.runner_up) == (filed["家族"], filed["Receipts"])
    assert sum(one.contribution for one in choice.explanation.contributions) == pytest.approx(
        choice.explanation.log_odds
    )


def test_mail_is_filed_when_sure_only_if_the_user_asks_and_that_teaches_nothing(owner, filed):
    preferences.set_preferences(owner, replace(preferences.preferences_of(owner), files_when_sure=True))
    message = deliver(owner, mail_for("Receipts", 9))
    assert (message.folder, message.folder_label, message.lessons.count()) == (filed["Receipts"], "", 0)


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
