"""Watches the lock that lets one process at a time hold a large message."""

import fcntl
from contextlib import contextmanager
from unittest.mock import patch

from django.conf import settings

from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core.memory import LARGE_BYTES


def is_locked():
    with (settings.DATA_DIR / "large-mail.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextmanager
def large_reads(function_name):
    """Gives a list that says, for each large message that the function reads, whether the lock was held."""
    were_locked = []

    def watch(raw):
        if len(raw) > LARGE_BYTES:
            were_locked.append(is_locked())
        return read(raw)

    with patch(function_name, watch):
        yield were_locked
