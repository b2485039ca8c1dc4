"""What the folder classifier says of a message."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mailfilter import policy
from mailfilter.bayes import Explanation
from mailfilter.models import Classifier, ClassifierKind, Folder

from .counts import classifier_of, load_model


@dataclass(frozen=True, slots=True)
class FolderChoice:
    """The best class and the runner-up. A folder of None stands for staying in the Inbox."""

    folder: Folder | None
    runner_up: Folder | None
    explanation: Explanation
    is_suggested: bool
    is_sure: bool


class FolderJudge:
    """A user's folder model, for messages made of the tokens that it is given."""

    def __init__(self, owner_id: int, tokens: Iterable[str], classifier: Classifier | None = None) -> None:
        classifier = classifier or classifier_of(owner_id, ClassifierKind.FOLDER)
        self.files_when_sure = classifier.owner.profile.files_when_sure
        has_rivals = len(classifier.examples) > 1
        self._model = load_model(classifier, set(tokens)) if has_rivals else None
        folders = Folder.objects.filter(owner_id=owner_id) if has_rivals else []
        self._folders = {folder.label: folder for folder in folders}

    def choose(self, tokens: Sequence[str]) -> FolderChoice | None:
        """None until mail has been filed in two ways."""
        if self._model is None:
            return None
        (best, _), (second, _) = self._model.ranking(tokens)[:2]
        explanation = self._model.explain(tokens, best, second)
        # Recent filing may choose between folders, but is no reason to take mail out of the Inbox.
        folder, lead = self._folders.get(best), explanation.log_odds - max(explanation.prior, 0)
        is_suggested = folder is not None and lead > policy.FOLDER_SUGGESTION_LEAD
        is_well_known = self._model.counts.examples_of(best) >= policy.FOLDER_LABELS_NEEDED
        is_sure = is_suggested and is_well_known and lead > policy.FOLDER_SURE_LEAD
        return FolderChoice(folder, self._folders.get(second), explanation, is_suggested, is_sure)
