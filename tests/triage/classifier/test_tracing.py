from mailfilter.models import Door
from mailfilter.triage.classifier import tracing
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.mailbox import undoing
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.rejudging import rejudge
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, spam_mail, train


def test_a_words_lessons_add_up_to_its_count_and_can_each_be_taken_back(owner):
    delete_messages(owner, [train(owner)[0].pk])
    trace = tracing.trace(owner, "casino")
    assert trace.counts == {"spam": sum(lesson.weight for lesson in trace.lessons), "ham": 0}
    assert trace.counts["spam"] > 0 and not tracing.trace(owner, "casin").lessons
    for lesson in trace.lessons:
        undoing.withdraw(lesson, Door.WEB)
    learn_all(owner.pk)
    assert tracing.trace(owner, "casino").counts["spam"] == 0
    assert_counts_equal_lessons(owner)


def test_an_ignored_word_counts_nowhere_until_that_is_reversed(owner):
    train(owner)
    message = deliver(owner, spam_mail())
    without = explain(message, leave_out=["winner"]).explanation
    assert not [
        one for one in without.contributions if one.token in ("winner", "subject:winner", "opening:winner")
    ]
    tracing.set_ignored(owner, "subject:winner", True)
    assert explain(message).explanation == without
    assert abs(classify(owner, spam_mail()).log_odds - without.log_odds) < 1e-9
    tracing.set_ignored(owner, "winner", False)
    assert abs(explain(message).explanation.log_odds - message.log_odds) < 1e-9


def test_a_reset_forgets_every_label_and_keeps_the_mail(owner, outsider):
    train(owner), train(outsider)
    unread = deliver(owner, spam_mail())
    reset_model(owner)
    assert not rejudge(owner.pk) and owner.messages.get(pk=unread.pk).place == "spam"
    assert (stored_counts(owner), owner.messages.filter(label="").count()) == ({}, 13)
    assert stored_counts(outsider)
    assert_counts_equal_lessons(owner)
