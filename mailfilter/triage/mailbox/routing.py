"""Where the filter puts a message that the user has not placed: by rule, by verdict, then by folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from mailfilter.mail.origin import Origin
from mailfilter.models import Classifier, Place, Rule, Verdict
from mailfilter.senders import Assessment

from ..classifier.filing import FolderJudge
from ..classifier.judging import Judgement
from ..classifier.rulings import RuleSet
from .standing import place_for


@dataclass(frozen=True, slots=True)
class Route:
    verdict: str
    log_odds: float
    rule: Rule | None
    place: str
    folder_id: int | None
    suggested_folder_id: int | None
    assessment: Assessment = field(default_factory=Assessment)

    @property
    def checks(self) -> list[Any] | None:
        """As a message stores them."""
        return [one.to_json() for one in self.assessment.findings] or None


class Router:
    def __init__(
        self,
        owner_id: int,
        origins: Iterable[Origin],
        tokens: Iterable[Sequence[str]],
        folder_classifier: Classifier | None = None,
    ) -> None:
        self._rules = RuleSet(owner_id, origins)
        self._folders = FolderJudge(owner_id, chain.from_iterable(tokens), folder_classifier)

    def route(
        self, judgement: Judgement, origin: Origin, tokens: Sequence[str], *, filed_in: int | None = None
    ) -> Route:
        """`filed_in` is the folder that the folder classifier has already put the message in."""
        ruling = self._rules.ruling(origin, judgement.assessment)
        assessment = judgement.assessment or Assessment()
        verdict = ruling.verdict(judgement.verdict)
        route = Route(verdict, judgement.log_odds, ruling.rule, place_for(verdict), None, None, assessment)
        if filing := ruling.filing_for(verdict, assessment):
            place = Place.FOLDER if filing.folder_id else Place.INBOX
            return replace(route, place=place, folder_id=filing.folder_id)
        if verdict != Verdict.HAM:
            return route
        choice = self._folders.choose(tokens, origin.address)
        suggested = choice.folder.pk if choice and choice.folder and choice.is_suggested else None
        if not (choice and self._folders.files_when_sure):
            # Nothing is filed now, which is no reason to unfile what was.
            folder_id = filed_in
        elif (choice.is_sure or suggested == filed_in) and not assessment.is_reply:
            folder_id = suggested
        else:
            folder_id = None
        if folder_id:
            return replace(route, place=Place.FOLDER, folder_id=folder_id, suggested_folder_id=folder_id)
        return replace(route, suggested_folder_id=suggested)
