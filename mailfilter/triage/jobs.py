"""What long jobs share. A worker claims one, and shows as it goes that it is still at work."""

import logging
from datetime import timedelta

from .learning import classifiers_with_pending, learn

logger = logging.getLogger(__name__)

STALLED_AFTER = timedelta(minutes=1)
"""A job that has been quiet for this long may be claimed by another worker."""


class ClaimLost(Exception):
    """The job is deleted, or another worker has taken it up."""


def let_corrections_through() -> None:
    """Long jobs call this as they go, so that they hold up nobody's learning even on a single worker."""
    for classifier_id in classifiers_with_pending():
        try:
            learn(classifier_id)
        except Exception:
            logger.exception("Classifier %s failed to learn.", classifier_id)
