"""What the folder classifier says of a message."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from mailfilter.bayes import NONE_OF_THESE, Explanation, FilingMultinomial
from mailfilter.folder_policy import decide_folder
from mailfilter.models import Classifier, ClassifierKind, Folder, Message

from ..core.plain_sql import fetch
from .counts import classifier_of, load_model

SENDERS_FROM = 1000
"""How many of a folder's newest messages say who writes to it."""

_SENDERS = (
    f"SELECT from_address FROM {Message._meta.db_table} "
    # The first condition on the label is the index's own, without which SQLite would not use it.
    "WHERE owner_id = %s AND folder_label > '' AND folder_label = %s "
    "ORDER BY received_at DESC, id DESC LIMIT %s"
)


@dataclass(frozen=True, slots=True)
class FolderChoice:
    """The best class and its rival. A folder of None stands for staying in the Inbox."""

    folder: Folder | None
    runner_up: Folder | None
    explanation: Explanation
    is_suggested: bool
    is_sure: bool

    @property
    def is_against_none(self) -> bool:
        return self.explanation.against == NONE_OF_THESE


class FolderJudge:
    """A user's folder model, for messages made of the tokens that it is given."""

    def __init__(self, owner_id: int, tokens: Iterable[str], classifier: Classifier | None = None) -> None:
        classifier = classifier or classifier_of(owner_id, ClassifierKind.FOLDER)
        self.files_when_sure = classifier.owner.profile.files_when_sure
        is_taught = bool(classifier.examples)
        self._model = cast(FilingMultinomial, load_model(classifier, set(tokens))) if is_taught else None
        folders = Folder.objects.filter(owner_id=owner_id) if is_taught else []
        self._folders = {folder.label: folder for folder in folders}
        self._senders_in = cache(partial(_senders_in, owner_id))

    def choose(self, tokens: Sequence[str], sender: str) -> FolderChoice | None:
        """None until mail has been filed."""
        decision = self._model and decide_folder(self._model, tokens, sender, self._folders, self._senders_in)
        if not decision:
            return None
        explanation = decision.explanation
        folder, runner_up = self._folders.get(explanation.label), self._folders.get(explanation.against)
        return FolderChoice(folder, runner_up, explanation, decision.is_suggested, decision.is_sure)


def _senders_in(owner_id: int, label: str) -> Counter[str]:
    """Of the mail that the user filed, never of what the filter did."""
    return Counter(address for (address,) in fetch(_SENDERS, owner_id, label, SENDERS_FROM))
