import pytest

from mailfilter import policy
from mailfilter.models import Door, Message
from mailfilter.triage.accounts.preferences import Preferences, preferences_of, set_preferences
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver, make_mail

CHOSEN = {"spam_threshold": "4.5", "files_when_sure": "on", "keep_spam_days": "7", "keep_trash_days": ""}


def test_choices_are_saved_and_an_empty_period_is_for_ever(signed_in, owner):
    assert "Settings saved." in signed_in.post("/settings/", CHOSEN, follow=True).text
    assert preferences_of(owner) == Preferences(4.5, True, 7, None)


@pytest.mark.parametrize("bad", [{"spam_threshold": "nan"}, {"spam_threshold": ""}, {"keep_spam_days": "0"}])
def test_a_choice_that_is_not_offered_saves_nothing(signed_in, owner, bad):
    before = preferences_of(owner)
    assert "Nothing was saved" in signed_in.post("/settings/", CHOSEN | bad).text
    assert preferences_of(owner) == before


def test_values_set_through_the_api_are_shown_and_survive_saving(signed_in, owner):
    set_preferences(owner, Preferences(3.125, False, 1, 45))
    page = signed_in.get("/settings/")
    assert "Your own" in page.text
    assert '<option value="45" selected>For 45 days' in page.text
    checked = [choice.data["value"] for choice, _ in page.context["choices"] if choice.data["selected"]]
    assert checked == [3.125]
    signed_in.post("/settings/", CHOSEN | {"spam_threshold": "3.125", "keep_trash_days": "45"})
    assert preferences_of(owner) == Preferences(3.125, True, 7, 45)


def test_each_threshold_shows_what_it_would_have_done_on_arrival(signed_in, owner):
    for label, score in [("spam", 5.0), ("ham", 2.0)]:
        message = deliver(owner, make_mail(label))
        correcting.label(owner, [message.pk], label, Door.WEB)
        Message.objects.filter(pk=message.pk).update(arrival_log_odds=score)
    page = signed_in.get("/settings/")
    shown = {
        choice.data["value"]: (effect.spam_caught, effect.ham_called_spam, effect.unsure)
        for choice, effect in page.context["choices"]
    }
    assert shown == {1.0: (1, 1, 0), policy.SPAM_THRESHOLD: (1, 0, 1), 4.5: (1, 0, 1), 7.0: (0, 0, 2)}
    assert "score on arrival" in page.text
