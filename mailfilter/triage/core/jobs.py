"""What long jobs share. A worker claims one, and shows as it goes that it is still at work."""

from datetime import timedelta

STALLED_AFTER = timedelta(minutes=1)
"""A job that has been quiet for this long may be claimed by another worker."""


class ClaimLost(Exception):
    """The job is deleted, or another worker has taken it up."""
