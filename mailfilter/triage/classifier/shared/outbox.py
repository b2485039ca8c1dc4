"""Noting what the shared model has yet to take in."""

from collections.abc import Sequence

from mailfilter.models import SharedChange, Sharer

from ...core import jobs
from ...core.batches import slices
from .colleagues import is_on

JOB_NAME = "share"
TOKENS_AT_ONCE = 3000


def note_change(owner_id: int, tokens: Sequence[str]) -> None:
    """Call it in the transaction that changes the counts, even for no token: the labels have changed."""
    if is_on():
        queue_tokens(owner_id, tokens)
        jobs.call_by_name(JOB_NAME, owner_id)


def note_everything(owner_id: int) -> None:
    """For when a user's whole part may have to come or go."""
    if is_on() or Sharer.objects.filter(pk=owner_id).exists():
        SharedChange.objects.create(owner_id=owner_id, is_everything=True)
        jobs.call_by_name(JOB_NAME, owner_id)


def queue_tokens(owner_id: int, tokens: Sequence[str], *, is_everything: bool = False) -> None:
    batches = list(slices(tokens, TOKENS_AT_ONCE)) or [[]]
    SharedChange.objects.bulk_create(
        SharedChange(owner_id=owner_id, tokens="\n".join(some), is_everything=is_everything)
        for some in batches
    )
