import random
from dataclasses import replace

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from mailfilter.deciding import decide
from mailfilter.evaluation.sharing import colleagues_from
from mailfilter.models import Door, SharedCount, SharedModel, SharedPart, Sharer
from mailfilter.triage.accounts import closing
from mailfilter.triage.accounts.preferences import preferences_of, set_preferences
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.context import load_whole_context
from mailfilter.triage.classifier.counts import classifier_of, load_model, spam_state
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.rebuilding import rebuild
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.classifier.shared import outbox
from mailfilter.triage.classifier.shared.auditing import shared_discrepancies
from mailfilter.triage.classifier.shared.publishing import rebuild_shared, withdraw_departed
from mailfilter.triage.mailbox import correcting, listing, undoing
from mailfilter.triage.transfer.samples import add_samples
from tests.support import sharing
from tests.support.mail import HAM_WORDS, SPAM_WORDS, deliver, ham_mail, make_mail, spam_mail, train

OFFER = "Zirconium amulets ward off gremlins, goblins, trolls and banshees; guaranteed by druids worldwide"


@pytest.fixture
def settle(db, django_capture_on_commit_callbacks):
    return lambda: sharing.settle(django_capture_on_commit_callbacks)


def offer(number):
    return make_mail("Amulets", f"{OFFER} code{number}x", "druid@amulets.example")


def mark(user, raw, label="spam"):
    return correcting.label(user, [deliver(user, raw).pk], label, Door.WEB)


def site():
    sums = SharedModel.objects.values_list(
        "spam_labels", "ham_labels", "spam_total", "ham_total", "largest"
    ).get()
    return sums, *(set(model.objects.values_list()) for model in (SharedCount, SharedPart, Sharer))


def test_a_newcomer_and_a_stranger_are_protected_only_while_it_is_on(owner):
    sharing.colleagues()
    message = deliver(owner, spam_mail())
    assert message.place == "spam" != deliver(owner, ham_mail()).place
    explanation = explain(message).explanation
    assert all(one.shared == pytest.approx(one.contribution) for one in explanation.contributions)
    scores = [
        explanation.log_odds,
        classify(owner, spam_mail()).log_odds,
        classify(None, spam_mail()).log_odds,
        decide(read(spam_mail()), load_whole_context(owner.pk)).log_odds,
    ]
    assert scores == pytest.approx([message.log_odds] * 4)
    call_command("shared_model", "off")
    assert classify(owner, spam_mail()).verdict == "unsure" and not SharedCount.objects.exists()


@pytest.mark.parametrize("seed", range(2))
def test_kept_up_change_by_change_it_equals_one_built_afresh_and_the_one_in_memory(settle, seed, monkeypatch):
    monkeypatch.setattr(outbox, "TOKENS_AT_ONCE", 40)
    chance, users, actions = random.Random(seed), sharing.colleagues(4), []
    for number in range(25):
        user, roll = chance.choice(users), chance.random()
        if roll < 0.6:
            words = chance.sample([*SPAM_WORDS, *HAM_WORDS, *OFFER.split()], 9)
            actions.append(
                mark(user, make_mail(f"n{number}", " ".join(words)), chance.choice(["spam", "ham"]))
            )
        elif roll < 0.7 and actions:
            undoing.undo(actions.pop(), Door.WEB)
        elif roll < 0.8:
            set_preferences(user, replace(preferences_of(user), shares_learning=chance.random() < 0.6))
        elif roll < 0.85:
            rebuild(classifier_of(user.pk).pk)
        else:
            settle()
    for user in users:
        set_preferences(user, replace(preferences_of(user), shares_learning=True))
    settle()
    kept_up = site()
    assert shared_discrepancies() == []
    rebuild_shared()
    assert site() == kept_up
    own, *others = (load_model(classifier_of(user.pk)).counts for user in users)
    served = spam_state(users[0].pk).shared.adviser(None)
    assert served.ratios and served.ratios == pytest.approx(colleagues_from(others, own).ratios)


@pytest.mark.parametrize("leaving", ["undo", "opt out", "reset", "close", "delete"])
def test_a_part_is_taken_out_exactly(owner, settle, leaving):
    sharing.colleagues()
    before, action = site(), mark(owner, spam_mail())
    settle()
    assert site() != before
    {
        "undo": lambda: undoing.undo(action, Door.WEB),
        "opt out": lambda: set_preferences(owner, replace(preferences_of(owner), shares_learning=False)),
        "reset": lambda: reset_model(owner),
        "close": lambda: closing.delete_account(owner),
        "delete": lambda: (User.objects.filter(pk=owner.pk).delete(), withdraw_departed()),
    }[leaving]()
    settle()
    assert site() == before


def test_sample_mail_is_never_shared(owner, settle):
    sharing.colleagues()
    before = site()
    add_samples(owner)
    settle()
    assert site() == before and shared_discrepancies() == []


def test_two_reports_move_the_copies_of_colleagues_who_have_not_opened_them(owner, settle):
    first, second, third = sharing.colleagues(3)
    copies = [deliver(user, offer(number)) for number, user in enumerate((owner, third, third))]
    correcting.mark_read(third, [copies[2].pk])
    before = [copy.place for copy in copies]

    def places():
        settle()
        return [type(copy).objects.get(pk=copy.pk).place for copy in copies]

    mark(first, offer(7))
    assert places() == before and "spam" not in before
    mark(second, offer(8))
    assert places() == ["spam", "spam", before[2]]
    assert [move.message_count for move in listing.automatic_moves(owner)] == [1]


def test_a_users_own_label_for_a_sender_outweighs_colleagues(owner, settle):
    sharing.colleagues()
    mark(owner, spam_mail(1), "ham")
    settle()
    message = deliver(owner, spam_mail(2))
    assert "spam" not in (
        message.verdict,
        classify(owner, spam_mail(2)).verdict,
        explain(message).verdict,
    )


def test_teaching_a_word_does_not_reveal_that_one_colleague_has_it(owner, settle):
    first, second = sharing.colleagues()
    mark(first, make_mail("Private", "onlymine"), "spam")
    for user in (first, second):
        mark(user, make_mail("Private", "ourmerger"), "ham")
    train(owner)
    mark(owner, make_mail("Probe", "onlymine ourmerger"))
    settle()
    explanation = explain(deliver(owner, make_mail("Again", "onlymine ourmerger casino"))).explanation
    shared = {one.token: one.shared for one in explanation.contributions}
    assert (shared["onlymine"], shared["ourmerger"]) == (0, 0) and shared["casino"] > 0


def test_check_counts_finds_damage_and_a_rebuild_mends_it(db):
    sharing.colleagues()
    SharedCount.objects.filter(token="casino").update(spam=999)
    with pytest.raises(CommandError, match="the site's counts"):
        call_command("check_counts")
    call_command("shared_model", "rebuild")
    call_command("check_counts")
