import random

import pytest

from mailfilter.deciding import decide
from mailfilter.evaluation import RECIPES, Task, replay
from mailfilter.mail.parse import parse_message
from mailfilter.models import Door
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.context import load_whole_context
from mailfilter.triage.classifier.explaining import decide_again, explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox import correcting
from tests.support.mail import HAM_WORDS, SPAM_WORDS, deliver, make_mail

WORDS = {"ham": HAM_WORDS + [f"topic{number}x" for number in range(200)], "spam": SPAM_WORDS}
SENDERS = ["Ann Lee <ann@office.example>", "Ann Lee <ann@off1ce.example>", "win@prize.example", "a@b.example"]


def random_mail(chance, number):
    label = chance.choice(["spam", "ham"])
    words = chance.choices(WORDS["ham"], k=chance.choice([0, 0, 400])) + chance.choices(WORDS[label], k=12)
    raw = make_mail(f"Number {number}", " ".join(words), chance.choice(SENDERS))
    result = chance.choice([b"pass", b"pass", b"fail"])
    return b"Authentication-Results: mx.example; dmarc=" + result + b"\n" + raw, label


@pytest.mark.parametrize("seed", range(3))
def test_every_way_of_judging_gives_the_same_score(owner, seed):
    chance, recipe = random.Random(seed), RECIPES["multinomial"]
    mails = [random_mail(chance, number) for number in range(24)]
    examples = (recipe.example(parse_message(raw), label) for raw, label in mails)
    for (raw, label), outcome in zip(
        mails, replay(examples, recipe.model(Task.SPAM), Task.SPAM), strict=True
    ):
        message = deliver(owner, raw)
        ways = [
            message,
            classify(owner, raw),
            decide(read(raw), load_whole_context(owner.pk)),
            decide_again(owner.pk, [message])[message.pk],
            explain(message),
            explain(message, ["absent"]),
        ]
        assert [one.log_odds for one in ways] == pytest.approx([outcome.log_odds] * len(ways))
        assert {one.verdict for one in ways} == {outcome.verdict}
        terms = explain(message).explanation.contributions
        assert sum(one.contribution for one in terms) == pytest.approx(outcome.log_odds)
        correcting.label(owner, [message.pk], label, Door.WEB)
        learn_all(owner.pk)
