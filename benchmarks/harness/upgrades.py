"""Runs inside the Django shell of a site with one user, to upgrade their model and score later mail."""

import json
from collections.abc import Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from mailfilter.bayes import Multinomial, TokenCounts
from mailfilter.evaluation.protocol import Example, Outcome, Task, judge
from mailfilter.evaluation.ranking import Ranks
from mailfilter.mail.tokens import TOKENISER_VERSION, TokenSource
from mailfilter.models import Classifier, Lesson, Reading
from mailfilter.policy import HAM, SPAM
from mailfilter.triage.classifier.counts import classifier_of, load_model, model_over
from mailfilter.triage.classifier.reading import pack, stored_tokens, unpack
from mailfilter.triage.classifier.rebuilding import rebuild
from mailfilter.triage.mailbox.deleting import delete_messages

_LACKING = tuple(
    f"{source}:"
    for source in (
        TokenSource.SUBJECT_PAIR,
        TokenSource.OPENING,
        TokenSource.CAPITALS,
        TokenSource.PUNCTUATION,
        TokenSource.HEADER_ORDER,
        TokenSource.LINK,
        TokenSource.HTML_ATTRIBUTE,
    )
)


def simulate_earlier_tokeniser(folder: str) -> None:
    """Leave the site, and `earlier.json`, as a tokeniser that lacks some families of tokens would have."""
    with transaction.atomic():
        for rows in (Lesson.objects.all(), Reading.objects.all()):
            for pk, packed in list(rows.values_list("pk", "tokens")):
                rows.filter(pk=pk).update(tokens=pack(_reduced(unpack(packed))))
    rebuild(_classifier().pk)
    for model in (Classifier, Lesson, Reading):
        model.objects.update(tokeniser_version=TOKENISER_VERSION - 1)
    mail = [(_reduced(one.features), one.label) for one in _later_mail(folder, "today")]
    Path(folder, "earlier.json").write_text(json.dumps(mail))


def print_before(folder: str) -> None:
    print(json.dumps(_rows("Before", load_model(_classifier()), _later_mail(folder, "earlier"))))


def print_after(folder: str, spam_kept: float) -> None:
    owner = User.objects.get()
    spam = list(owner.messages.filter(label=SPAM).order_by("-pk").values_list("pk", flat=True))
    delete_messages(owner, spam[round(spam_kept * len(spam)) :])
    rebuild(_classifier().pk)
    mail = _later_mail(folder, "today")
    rows = _rows("Upgraded", load_model(_classifier()), mail)
    print(json.dumps(rows + _rows("All stored mail read again", _all_read_again(), mail)))


def _all_read_again() -> Multinomial:
    """What the rebuild of 1.0.0 gives."""
    classifier = _classifier()
    lessons = list(classifier.lessons.order_by("pk").values_list("message_id", "tokens", "label"))
    with transaction.atomic():
        tokens = stored_tokens([message_id for message_id, _, _ in lessons if message_id])
    model = model_over(TokenCounts(), classifier)
    for message_id, packed, label in lessons:
        model.learn(tokens[message_id] if message_id else unpack(packed), label)
    return model


def _rows(name: str, model: Multinomial, mail: Sequence[Example[Sequence[str]]]) -> list[list[str]]:
    """The figures of the model as it stands, and as it goes on learning from mistakes and unsure mail."""
    standing = [judge(one, model, Task.SPAM) for one in mail]
    learning = []
    for one in mail:
        learning.append(judge(one, model, Task.SPAM))
        if not learning[-1].is_right:
            model.learn(one.features, one.label)
    return [[name, *_figures(standing)], [f"{name}, learning on", *_figures(learning)]]


def _figures(outcomes: Sequence[Outcome]) -> list[str]:
    spam, ham = ([one.verdict == SPAM for one in outcomes if one.label == label] for label in (SPAM, HAM))
    return [
        f"{Ranks(outcomes).misranked_percent():.3f}",
        f"{sum(spam) / len(spam):.1%}",
        f"{sum(ham) / len(ham):.2%}",
    ]


def _classifier() -> Classifier:
    return classifier_of(User.objects.get().pk)


def _later_mail(folder: str, tokeniser: str) -> list[Example[Sequence[str]]]:
    return [Example(*one) for one in json.loads(Path(folder, f"{tokeniser}.json").read_text())]


def _reduced(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if not token.startswith(_LACKING)]
