from datetime import timedelta

import pytest
from django.utils import timezone

from mailfilter.models import Door, Feedback, Folder, Tally
from mailfilter.triage.classifier.second_look import keep_label
from mailfilter.triage.mailbox import correcting, undoing
from mailfilter.triage.operations.statistics import Statistics
from mailfilter.triage.transfer.samples import add_samples
from tests.support.mail import deliver, ham_mail, spam_mail, train


@pytest.fixture
def trained(owner):
    return train(owner)


def label(message, name):
    return correcting.label(message.owner, [message.pk], name, Door.WEB)


def corrections(**scope):
    statistics = Statistics(7, **scope)
    return sum(statistics.good_called_spam), sum(statistics.spam_let_through)


def test_the_two_kinds_of_mistake_are_counted_apart(owner, outsider, trained):
    label(deliver(owner, spam_mail(1)), "ham")
    label(deliver(owner, ham_mail(1)), "spam")
    label(deliver(owner, ham_mail(2)), "spam")
    assert corrections() == corrections(owner_id=owner.pk) == corrections(with_imports=False) == (1, 2)
    assert corrections(owner_id=outsider.pk) == (0, 0)


def test_standing_by_a_correction_leaves_it_counted_once(owner, trained):
    message = deliver(owner, spam_mail(1))
    label(message, "ham")
    assert keep_label(message, "ham", Door.WEB)
    assert (corrections(), Statistics(7).labelled) == ((1, 0), 1)


def test_agreeing_filing_and_settling_unsure_mail_correct_nothing(owner, outsider, trained):
    label(deliver(outsider, spam_mail()), "spam")
    filed = deliver(owner, ham_mail())
    label(filed, "ham")
    correcting.move(owner, [filed.pk], Folder.objects.create(owner=owner, name="Work"), Door.WEB)
    assert (corrections(), Statistics(7).labelled) == ((0, 0), 2)


def test_a_label_undone_or_replaced_is_no_correction(owner, trained):
    undoing.undo(label(deliver(owner, spam_mail(1)), "ham"), Door.WEB)
    replaced = deliver(owner, spam_mail(2))
    label(replaced, "ham")
    label(replaced, "spam")
    assert corrections() == (0, 0)


def test_a_correction_made_twice_counts_once_and_outlives_its_message(owner, trained):
    message = deliver(owner, spam_mail())
    label(message, "ham")
    undoing.undo(label(message, "spam"), Door.WEB)
    message.delete()
    assert corrections() == (1, 0)


def test_an_imported_label_is_not_the_users_even_when_undo_brings_it_back(trained):
    undoing.undo(label(trained[-1], "spam"), Door.WEB)
    assert Statistics(7).labelled == 0


def test_a_period_is_whole_days_in_utc(owner, trained):
    label(deliver(owner, spam_mail()), "ham")
    start = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=6)
    with timezone.override("America/Los_Angeles"):
        Feedback.objects.update(created_at=start)
        Tally.objects.update(day=start.date())
        assert Statistics(7).good_called_spam == [1, 0, 0, 0, 0, 0, 0]
        assert Statistics(7).by_day.total() == Statistics(7).by_score.total() == 13
        assert Statistics(6).by_day.total() == Statistics(6).labelled == 0


def test_imports_can_be_left_out(owner):
    add_samples(owner)
    deliver(owner, ham_mail())
    assert Statistics(30).imported == Statistics(30).by_day.total() - 1 > 0
    assert Statistics(30, with_imports=False).by_day.total() == 1


def test_a_day_without_mail_has_no_unsure_share(owner):
    deliver(owner, ham_mail())
    assert Statistics(2).unsure_percentages == [None, 100]
