"""Runs inside a site's Django shell, to fill it with sharing users and time them."""

import random
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from mailfilter.bayes import TokenCounts
from mailfilter.mail.mailboxes import IndexEntry
from mailfilter.models import Door, SharedModel, Sharer
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.counts import classifier_of, model_over, save_counts
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.shared.publishing import finish_sharing, turn_and_wait
from mailfilter.triage.mailbox import correcting, undoing
from tests.support.mail import deliver

from .corpora import Corpus
from .tables import print_table

USERS, TRAINED_USERS = 200, 3
MANY_LABELS, FEW_LABELS = 300, 4
MESSAGES, CORRECTIONS, REASONS = 400, 15, 5


def measure(index: str) -> None:
    entries = Corpus(Path(index)).entries
    mail = iter(random.Random(0).sample(entries, len(entries)))
    # No worker runs, so that all the work is done, and timed, here.
    with patch("mailfilter.triage.core.queue.send", return_value=True):
        users = [_user(number, mail, MANY_LABELS) for number in range(TRAINED_USERS)]
        turn_and_wait(True)
        corrected = [deliver(users[0], raw).pk for raw in _raw(mail, CORRECTIONS)]
        corrections = [_sharing(users[0], corrected)]
        with transaction.atomic():
            users += [_user(number, mail, FEW_LABELS) for number in range(TRAINED_USERS, USERS)]
            finish_sharing()
        corrections.append(_sharing(users[0], corrected))
    scored = {
        "One trained user": users[:1],
        "One newcomer": [User.objects.create_user("newcomer")],
        "Each user in turn": users,
    }
    rows = ([name, *_scoring(some, _raw(mail, MESSAGES))] for name, some in scored.items())
    print_table("Scoring a message", ["Scored for", "ms without", "ms with", "Ratio"], rows)
    print_table("Sharing a correction", ["Sharing users", "ms", "Queries"], corrections)


def _raw(mail: Iterator[IndexEntry], number: int) -> list[bytes]:
    return [entry.path.read_bytes() for entry in islice(mail, number)]


def _user(number: int, mail: Iterator[IndexEntry], labels: int) -> User:
    """With counts of their own, and one unread message."""
    user = User.objects.create_user(f"sharer{number}")
    classifier = classifier_of(user.pk)
    model = model_over(TokenCounts(), classifier)
    for entry in islice(mail, labels):
        model.learn(model.lesson_from(read(entry.path.read_bytes()).tokens, entry.label), entry.label)
    with transaction.atomic():
        save_counts(classifier, model.counts, [])
    deliver(user, *_raw(mail, 1))
    return user


def _sharing(user: User, message_ids: Sequence[int]) -> list[str]:
    seconds, queries = [], []
    for message_id in message_ids:
        action = correcting.label(user, [message_id], "spam", Door.WEB)
        assert action
        learn_all(user.pk)
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as captured:
            start = time.process_time()
            finish_sharing()
            seconds.append(time.process_time() - start)
        queries.append(len(captured))
        undoing.undo(action, Door.WEB)
        learn_all(user.pk)
        finish_sharing()
    return [str(Sharer.objects.count()), f"{1000 * median(seconds):.1f}", f"{median(queries):.0f}"]


def _scoring(users: Sequence[User], messages: Sequence[bytes]) -> list[str]:
    """Each message is scored both ways, and the two take turns to go first."""
    seconds = {False: 0.0, True: 0.0}
    for number, raw in enumerate(messages):
        for is_on in (False, True) if number % 2 else (True, False):
            SharedModel.objects.update(is_on=is_on)
            start = time.process_time()
            classify(users[number % len(users)], raw).strongest(REASONS)
            seconds[is_on] += time.process_time() - start
    each = (f"{1000 * taken / len(messages):.2f}" for taken in seconds.values())
    return [*each, f"{seconds[True] / seconds[False]:.2f}"]
