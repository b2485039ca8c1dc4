"""How far a user's model has come."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User

from mailfilter import policy
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Backlog, Feedback

from ..core.bulk import messages_to_change
from .counts import classifier_of, starter_if
from .shared.colleagues import shared_state


@dataclass(frozen=True, slots=True)
class ModelStatus:
    version: int
    pending_feedback: int
    spam_labels: int
    ham_labels: int
    vocabulary_size: int
    trained_at: datetime | None
    is_rebuilding: bool
    last_change: int
    """Rises whenever anything changes in the user's mail."""
    has_colleagues: bool = False
    """The shared model gives verdicts, however few the user's own labels."""
    has_starter: bool = False
    """So does the starter."""
    backlog: Backlog | None = None
    """The pass over all mail, while one is under way."""

    messages_to_change: int = 0
    """About how many the worker has left of large actions, resets and folder deletions."""

    @property
    def messages_to_judge(self) -> int:
        return self.backlog.left if self.backlog else 0

    @property
    def spam_labels_needed(self) -> int:
        return max(policy.LABELS_NEEDED - self.spam_labels, 0)

    @property
    def ham_labels_needed(self) -> int:
        return max(policy.LABELS_NEEDED - self.ham_labels, 0)

    @property
    def is_ready(self) -> bool:
        return (
            self.has_colleagues or self.has_starter or not (self.spam_labels_needed or self.ham_labels_needed)
        )


def model_status(owner: User) -> ModelStatus:
    # Counted first, so that "none pending" never stands beside a version from before the learning.
    pending = Feedback.objects.filter(classifier__owner=owner, learned_at=None).count()
    classifier = classifier_of(owner.pk)
    return ModelStatus(
        version=classifier.version,
        pending_feedback=pending,
        spam_labels=classifier.examples.get(policy.SPAM, 0),
        ham_labels=classifier.examples.get(policy.HAM, 0),
        vocabulary_size=classifier.vocabulary_size,
        trained_at=classifier.trained_at,
        is_rebuilding=classifier.needs_rebuild or classifier.tokeniser_version != TOKENISER_VERSION,
        last_change=classifier.owner.profile.last_change,
        has_colleagues=shared_state(owner.pk) is not None,
        messages_to_change=messages_to_change(owner.pk),
        has_starter=bool(starter_if(classifier.owner.profile.uses_starter)),
        backlog=Backlog.objects.filter(pk=owner.pk).exclude(next_id=None).first(),
    )
