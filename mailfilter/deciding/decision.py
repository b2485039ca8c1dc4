"""From a message and what is known of its reader to a verdict, a place, a category and the reasons."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mailfilter import policy
from mailfilter.bayes import Contribution, Document, Explanation, NaiveBayes, SpamModel, sigmoid
from mailfilter.bayes.advisers import COLLEAGUES
from mailfilter.bayes.categories import CategoryModel
from mailfilter.bayes.document import without
from mailfilter.bayes.spam import Terms
from mailfilter.mail.tokens import all_spellings, without_file_words
from mailfilter.mail.tokens.message import FILE_WORDS
from mailfilter.senders import Assessment, Facts, Finding, Known, assess
from mailfilter.senders.findings import SENDER_LABEL

from .categories import CategoryChoice, choose_category
from .folders import Filing
from .mail import Mail
from .points import has_proof, points_for
from .rules import Rules, Ruling

if TYPE_CHECKING:
    from mailfilter.models import Folder, Rule

INBOX, FOLDER = "inbox", "folder"
_PLACES = {policy.SPAM: "spam", policy.HAM: INBOX, policy.UNSURE: "unsure"}


def place_for(verdict_or_label: str) -> str:
    return _PLACES[verdict_or_label]


@dataclass(frozen=True, slots=True)
class Context:
    """All that is known of one user's mail, or as much of that as bears on some messages."""

    model: SpamModel
    known: Known = field(default_factory=Known)
    spam_threshold: float = policy.SPAM_THRESHOLD
    rules: Rules = field(default_factory=Rules)
    filing: Filing | None = None
    categories: CategoryModel | None = None

    @property
    def has_only_colleagues(self) -> bool:
        """The user has taught nothing yet, and the shared model judges for them."""
        return (
            any(one.name == COLLEAGUES for one in self.model.advisers)
            and not self.model.counts.examples.any()
        )


@dataclass(frozen=True)
class Decision:
    verdict: str
    log_odds: float
    """The model's and the checks'. A rule changes the verdict, and leaves the score as it is."""
    place: str
    model_verdict: str = policy.UNSURE
    """What the verdict would be without a rule."""
    assessment: Assessment = field(default_factory=Assessment)
    ruling: Ruling = field(default_factory=Ruling)
    filing_rule: "Rule | None" = None
    """The rule that chose the place."""
    folder_id: int | None = None
    suggested_folder: "Folder | None" = None
    is_ready: bool = True
    spam_threshold: float = policy.SPAM_THRESHOLD
    sets_advisers_aside: bool = False
    """Colleagues or the starter would have led away from the label that the user gave the sender."""
    terms: Terms = field(default_factory=Terms, repr=False, compare=False)
    category_choice: CategoryChoice | None = field(default=None, compare=False)

    @property
    def category(self) -> str:
        """Empty if the context had no model for it."""
        return self.category_choice.category if self.category_choice else ""

    @property
    def rule(self) -> "Rule | None":
        return self.ruling.rule

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.assessment.findings

    @property
    def checks(self) -> list[Any] | None:
        """The findings as a message stores them."""
        return [one.to_json() for one in self.findings] or None

    @property
    def suggested_folder_id(self) -> int | None:
        return self.suggested_folder.pk if self.suggested_folder else None

    @property
    def spam_probability(self) -> float:
        return sigmoid(self.log_odds)

    @property
    def by_passage(self) -> bool:
        return self.terms.by_passage

    @cached_property
    def explanation(self) -> Explanation:
        terms = [*self.assessment.terms(self.terms.log_odds), *self.terms.strongest()]
        terms.sort(key=lambda one: -abs(one.contribution))
        return Explanation(policy.SPAM, policy.HAM, 0.0, tuple(terms), self.log_odds)

    @property
    def shared(self) -> float:
        """The part of the score that colleagues taught."""
        return math.fsum(one.shared for one in self.explanation.contributions)

    def points(self, *, is_for_owner: bool = True) -> float:
        """A user's rule is no proof where their model only stands in for another recipient's."""
        has_rule = self.rule is not None and (self.rule.is_site or is_for_owner)
        return points_for(
            self.verdict, self.log_odds - self.spam_threshold, has_proof(self.findings, has_rule)
        )

    def strongest(self, number: int) -> list[Contribution]:
        """The checks' terms, and then the model's."""
        of_model = [one for one in self.terms.strongest(number) if one.contribution]
        return [*self.assessment.terms(self.terms.log_odds), *of_model][:number]


def decide(
    mail: Mail, context: Context, *, filed_in: int | None = None, leave_out: Collection[str] = ()
) -> Decision:
    """`filed_in` is the folder that the filter has put it in before. `leave_out` are words and checks."""
    assessment = assess(mail.facts, context.known, mail.is_usual_server)
    tokens = _as_read(mail.tokens, assessment)
    if leave_out:
        tokens = without(tokens, all_spellings(leave_out))
        mail = replace(mail, tokens=without(mail.tokens, all_spellings(leave_out)))
        assessment = assessment.without(leave_out)
    model, terms = _scored(tokens, context, assessment.sender_label)
    is_taught = policy.is_ready(model.counts)
    if model is not context.model and not is_taught and SENDER_LABEL not in leave_out:
        assessment = replace(assessment, follows_label=True)
    log_odds = assessment.log_odds(terms.log_odds)
    is_ready = is_taught or bool(context.model.advisers)
    model_verdict = assessment.verdict(log_odds, is_ready, context.spam_threshold)
    ruling = context.rules.ruling(mail, assessment)
    verdict = _ruled(ruling.rule, assessment) if ruling.rule else model_verdict
    category_choice = (
        choose_category(mail, context.categories, ruling.category) if context.categories else None
    )
    decision = Decision(
        verdict,
        log_odds,
        place_for(verdict),
        model_verdict,
        assessment,
        ruling,
        is_ready=is_ready,
        spam_threshold=context.spam_threshold,
        sets_advisers_aside=model is not context.model,
        terms=terms,
        category_choice=category_choice,
    )
    return _filed(decision, mail, context.filing, filed_in)


def lesson_from(
    tokens: Sequence[str], facts: Facts | None, label: str, model: NaiveBayes[Sequence[str]], known: Known
) -> list[str]:
    """What a label should teach: the message as `decide` reads it, less any padding."""
    if facts and label == policy.SPAM:
        tokens = _as_read(tokens, assess(facts, known))
    elif label == policy.HAM and isinstance(model, SpamModel) and FILE_WORDS in tokens:
        # Its sender is known from now on, so its files cannot make up for a text that leans to spam.
        own = without_file_words(tokens)
        tokens = own if model.log_odds(own, policy.SPAM, policy.HAM) > 0 else tokens
    return list(model.lesson_from(tokens, label))


def _as_read(tokens: Sequence[str], assessment: Assessment) -> Sequence[str]:
    """Someone whom the user knows may quote or attach anything, so neither a passage nor a file decides."""
    return tokens if assessment.may_be_padded else Document(without_file_words(tokens))


def _scored(tokens: Sequence[str], context: Context, sender_label: str) -> tuple[SpamModel, Terms]:
    """Advisers have no say where they would lead away from the label that the user gave the sender."""
    model, is_suspect = context.model, sender_label == policy.SPAM
    terms = model.terms(tokens, is_suspect=is_suspect)
    verdict = policy.verdict_for(terms.log_odds, spam_threshold=context.spam_threshold)
    if model.advisers and sender_label not in ("", verdict):
        alone = model.advised_by()
        own = alone.terms(tokens, is_suspect=is_suspect)
        is_nearer = (own.log_odds - terms.log_odds) * (1 if is_suspect else -1) > 0
        if is_nearer or not policy.is_ready(alone.counts):
            return alone, own
    return model, terms


def _ruled(rule: "Rule", assessment: Assessment) -> str:
    if not rule.allows:
        return policy.SPAM
    # What could not be read might have shown a forgery, so the rule only keeps it out of Spam.
    return policy.UNSURE if assessment.has_fault else policy.HAM


def _filed(decision: Decision, mail: Mail, filing: Filing | None, filed_in: int | None) -> Decision:
    """By a rule, or else by the folder classifier."""
    is_doubted = decision.verdict == policy.UNSURE and any(one.weight > 0 for one in decision.findings)
    if (rule := decision.ruling.filing) and decision.verdict != policy.SPAM and not is_doubted:
        return replace(
            decision, filing_rule=rule, place=FOLDER if rule.folder_id else INBOX, folder_id=rule.folder_id
        )
    if decision.verdict != policy.HAM:
        return decision
    choice = filing and filing.choose(mail.tokens, mail.address)
    decision = replace(decision, suggested_folder=choice.folder if choice and choice.is_suggested else None)
    if not (choice and filing and filing.files_when_sure):
        # Nothing is filed now, which is no reason to unfile what was.
        folder_id = filed_in
    elif (choice.is_sure or decision.suggested_folder_id == filed_in) and not decision.assessment.is_reply:
        folder_id = decision.suggested_folder_id
    else:
        folder_id = None
    return replace(decision, place=FOLDER, folder_id=folder_id) if folder_id else decision
