"""Scoring a message under the owner's current model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings

from mailfilter import policy
from mailfilter.bayes import Blended, Multinomial, Scorer, every_token, sigmoid
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.mail.origin import Origin
from mailfilter.models import Classifier
from mailfilter.senders import Assessment, Finding, Known, assess

from .counts import SpamState, spam_state
from .own_mail import facts_of
from .reading import parse_and_tokenise
from .rulings import RuleSet, Ruling
from .shared.colleagues import shared_state


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: str
    log_odds: float
    assessment: Assessment | None = field(default=None, compare=False)
    """None while only the words have been scored."""

    @classmethod
    def of(cls, log_odds: float, is_ready: bool, spam_threshold: float) -> "Judgement":
        return cls(policy.verdict_for(log_odds, ready=is_ready, spam_threshold=spam_threshold), log_odds)

    def under(self, ruling: Ruling) -> "Judgement":
        """A rule decides the verdict, and leaves the model's score as it is."""
        return replace(self, verdict=ruling.verdict(self.verdict))

    def checked(self, assessment: Assessment, judge: "Judge") -> "Judgement":
        """The words' judgement by `judge`, with the checks' terms added."""
        log_odds = assessment.log_odds(self.log_odds)
        return Judgement(
            assessment.verdict(log_odds, judge.is_ready, judge.spam_threshold), log_odds, assessment
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.assessment.findings if self.assessment else ()

    @property
    def spam_probability(self) -> float:
        return sigmoid(self.log_odds)


@dataclass(frozen=True, slots=True)
class Judge:
    """A user's spam model and threshold. It needs no database once it is made."""

    model: Multinomial
    spam_threshold: float
    rules: RuleSet | None = None
    scorer: Scorer | None = None
    """The model's sum by table look-up, for as long as the counts stand still."""
    known: Known | None = None
    """Of senders, for `judge_all`."""

    @classmethod
    def load(cls, owner_id: int, tokens: Sequence[str] | None = None) -> "Judge":
        """A judge for messages made of `tokens`, or for any message."""
        return cls.of(spam_state(owner_id), tokens)

    @classmethod
    def of(cls, state: SpamState, tokens: Sequence[str] | None) -> "Judge":
        model = state.load_model(None if tokens is None else every_token(tokens))
        return cls(model, state.spam_threshold, scorer=Scorer(model, policy.SPAM, policy.HAM))

    @classmethod
    def using(
        cls, model: Multinomial, classifier: Classifier, documents: Sequence[Sequence[str]] = ()
    ) -> "Judge":
        """A judge that follows a model while it learns, with what colleagues know of `documents`."""
        if any(documents) and (shared := shared_state(classifier.owner_id)):
            model = shared.blend(model, every_token(*documents))
        return cls(model, classifier.owner.profile.spam_threshold)

    @property
    def is_ready(self) -> bool:
        return isinstance(self.model, Blended) or policy.is_ready(self.model.counts)

    @property
    def has_only_colleagues(self) -> bool:
        """The user has taught nothing yet, and the shared model judges for them."""
        return isinstance(self.model, Blended) and not self.model.counts.examples.any()

    def assessed(self, tokens: Sequence[str], assessment: Assessment) -> Judgement:
        """The words and the checks together."""
        judge = self.for_sender(tokens, assessment)
        return judge.judge(tokens).checked(assessment, judge)

    def for_sender(self, tokens: Sequence[str], assessment: Assessment) -> "Judge":
        """Colleagues have no say where it would lead away from the label that the user gave the sender."""
        label = assessment.sender_label
        if not label or not isinstance(self.model, Blended):
            return self
        alone = Judge(self.model.own, self.spam_threshold)
        together = self.judge(tokens)
        if together.verdict == label:
            return self
        towards = 1 if label == policy.SPAM else -1
        return alone if (alone.judge(tokens).log_odds - together.log_odds) * towards > 0 else self

    def judge(self, tokens: Sequence[str]) -> Judgement:
        if self.scorer is None:
            log_odds = self.model.log_odds(tokens, policy.SPAM, policy.HAM)
        else:
            log_odds = self.scorer.log_odds(tokens)
        return Judgement.of(log_odds, self.is_ready, self.spam_threshold)

    def judge_all(
        self, found: Iterable[FoundMessage | Unreadable]
    ) -> list[tuple[str, Judgement] | Unreadable]:
        return [item if isinstance(item, Unreadable) else self._judge_found(item) for item in found]

    def _judge_found(self, message: FoundMessage) -> tuple[str, Judgement] | Unreadable:
        try:
            parsed, tokens = parse_and_tokenise(message.raw, settings.MAIL_LIMITS)
        except RefusedMail as error:
            return Unreadable.from_error(message.name, error)
        assessment = assess(facts_of(parsed), self.known or Known())
        ruling = self.rules.ruling(Origin.of(parsed), assessment) if self.rules else Ruling()
        return message.name, self.assessed(tokens, assessment).under(ruling)
