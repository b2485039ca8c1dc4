"""A few users who share."""

from django.contrib.auth.models import User

from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.shared.publishing import finish_sharing, turn_and_wait
from mailfilter.triage.mailbox.rejudging import rejudge

from .mail import train


def colleagues(number=2):
    """Trained users, on a site whose shared model is on."""
    users = [User.objects.create_user(f"colleague{each}") for each in range(number)]
    for user in users:
        train(user)
    turn_and_wait(True)
    return users


def settle(capture_on_commit):
    """Do what the worker would."""
    with capture_on_commit(execute=True):
        for user in User.objects.all():
            learn_all(user.pk)
        finish_sharing()
    for user in User.objects.all():
        rejudge(user.pk)
