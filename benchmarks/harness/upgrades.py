"""Runs inside the Django shell of a site with one user, to upgrade their model and score later mail."""

import json
from collections.abc import Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from mailfilter.bayes import Multinomial, TokenCounts
from mailfilter.bayes.document import Document, text_of
from mailfilter.deciding import Mail
from mailfilter.evaluation.protocol import Example, Outcome, Task, judge
from mailfilter.evaluation.ranking import Ranks
from mailfilter.mail.mailboxes.index import read_index
from mailfilter.mail.parse import parse_message
from mailfilter.models import Classifier
from mailfilter.policy import HAM, SPAM
from mailfilter.triage.classifier.counts import classifier_of, load_model, model_over
from mailfilter.triage.classifier.reading import stored_tokens, unpack
from mailfilter.triage.classifier.rebuilding import rebuild
from mailfilter.triage.core import jobs
from mailfilter.triage.core.bulk import BULK
from mailfilter.triage.mailbox.deleting import delete_messages


def save_later_mail(folder: str) -> None:
    entries = read_index(Path(folder, "later"))
    mail = ((Mail.of(parse_message(entry.path.read_bytes())).tokens, entry.label) for entry in entries)
    Path(folder, "later.json").write_text(json.dumps([(one, text_of(one), label) for one, label in mail]))


def print_before(folder: str) -> None:
    standing, learning = (
        [Outcome(label, verdict, log_odds, is_ready=True) for label, verdict, log_odds in judged]
        for judged in json.loads(Path(folder, "before.json").read_text())
    )
    print(json.dumps([["Before", *_figures(standing)], ["Before, learning on", *_figures(learning)]]))


def print_after(folder: str, spam_kept: float) -> None:
    owner = User.objects.get()
    spam = list(owner.messages.filter(label=SPAM).order_by("-pk").values_list("pk", flat=True))
    delete_messages(owner, spam[round(spam_kept * len(spam)) :])
    jobs.run(BULK, owner.pk)
    rebuild(_classifier().pk)
    mail = _later_mail(folder)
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
        model.learn(model.lesson_from(tokens[message_id], label) if message_id else unpack(packed), label)
    return model


def _rows(name: str, model: Multinomial, mail: Sequence[Example[Sequence[str]]]) -> list[list[str]]:
    """The figures of the model as it stands, and as it goes on learning from mistakes and unsure mail."""
    standing = [judge(one, model, Task.SPAM) for one in mail]
    learning = []
    for one in mail:
        learning.append(judge(one, model, Task.SPAM))
        if not learning[-1].is_right:
            model.learn(model.lesson_from(one.features, one.label), one.label)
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


def _later_mail(folder: str) -> list[Example[Sequence[str]]]:
    mail = json.loads(Path(folder, "later.json").read_text())
    return [Example(Document(tokens, text), label) for tokens, text, label in mail]
