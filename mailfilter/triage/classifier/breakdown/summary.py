"""A few sentences made from the sum: what decided, and what spoke against it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from mailfilter import policy
from mailfilter.deciding import Decision, FolderChoice
from mailfilter.models import Place, Rule, RuleEffect, RuleScope
from mailfilter.senders import Assessment, Check, is_check
from mailfilter.senders.findings import NO_CREDIT

from ..sentences import sentence_of
from .grouping import Clue, Groups
from .topics import ClueKind

ENOUGH = 2 / 3
"""A group with this much of its side's pull is named alone."""
NOTABLE = 0.1
"""What pulls the other way is named from this part of the winning side's pull."""
FAINT = 0.05
"""In log-odds. A group under this is no reason for anything."""
TELLING = 0.25
"""In log-odds. A trait that pulls this hard gets a sentence of its own."""
LONGEST_QUOTE = 40
PHRASE_PREFERENCE = 2
"""A lone word says less to a person, so it needs this many times a phrase's weight to be quoted first."""

_REASONS = {
    ClueKind.SENDER: gettext_lazy("its sender"),
    ClueKind.SUBJECT: gettext_lazy("its subject"),
    ClueKind.WORDING: gettext_lazy("its wording"),
    ClueKind.LINKS: gettext_lazy("its links"),
    ClueKind.LAYOUT: gettext_lazy("its layout"),
    ClueKind.ROUTE: gettext_lazy("its delivery route"),
}
# By whether it is spam, and whether colleagues taught most of the score.
_DECIDED = {
    (True, False): gettext_lazy("This looks like spam, mainly because of %(reasons)s."),
    (False, False): gettext_lazy("This looks like good mail, mainly because of %(reasons)s."),
    (True, True): gettext_lazy(
        "Going by what colleagues have taught, this is spam, mainly because of %(reasons)s."
    ),
    (False, True): gettext_lazy(
        "Going by what colleagues have taught, this is good mail, mainly because of %(reasons)s."
    ),
}
# By whether it is the site's, and whether it allows.
_RULES = {
    (True, True): gettext_lazy("The site’s rule allows %(sender)s."),
    (True, False): gettext_lazy("The site’s rule blocks %(sender)s."),
    (False, True): gettext_lazy("Your rule allows %(sender)s."),
    (False, False): gettext_lazy("Your rule blocks %(sender)s."),
}


@dataclass(frozen=True, slots=True)
class _Pull:
    weight: float
    describe: Callable[[int], str]
    """Names it, with at most this many examples."""


def summarise(explained: Decision, groups: Groups) -> str:
    for finding in explained.findings:
        if Assessment((finding,)).fixed_verdict:
            return sentence_of(finding)
        if finding.check in (Check.READING_FAULT, Check.CUT_OFF) and explained.verdict == policy.UNSURE:
            return _("The filter could not read all of this message, so it leaves the decision to you.")
    score = explained.explanation.log_odds
    is_spammy = score > 0
    pulls = _pulls(groups, explained.by_passage)
    reasons, against = _sides(pulls, 1 if is_spammy else -1)
    if explained.ruling.rule or not explained.is_ready:
        return _in_turn(_overriding(explained.ruling.rule), _leaning(is_spammy, reasons))
    if not reasons:
        return _("Nothing in it is familiar enough to point either way.")
    if explained.model_verdict == policy.UNSURE:
        return _doubt(is_spammy, reasons, against)
    decided = _DECIDED[is_spammy, explained.shared / score > 1 / 2] % {"reasons": reasons}
    if NO_CREDIT in groups[ClueKind.SENDER].tokens:
        return _in_turn(decided, _("The rest looks like good mail, but an impostor can copy that."))
    return _in_turn(_in_turn(decided, _telling_trait(groups, is_spammy)), _outweighed(against))


def summarise_folder(choice: FolderChoice, groups: Groups) -> str:
    prior = _("who writes to that folder") if choice.is_against_none else _("your recent filing")
    fits_none = choice.is_against_none and choice.explanation.log_odds < 0
    pulls = [*_pulls(groups), _Pull(choice.explanation.prior, lambda _examples: prior)]
    reasons, against = _sides(pulls, -1 if fits_none else 1)
    if not reasons:
        return _("Nothing in it is familiar enough to point either way.")
    best, runner_up = (str(folder or Place.INBOX.label) for folder in (choice.folder, choice.runner_up))
    if fits_none:
        decided = _("It fits no folder, not even “%(best)s”, mainly because of %(reasons)s.")
    else:
        decided = _("It fits “%(best)s” better than “%(runner_up)s”, mainly because of %(reasons)s.")
    named = {"best": best, "runner_up": runner_up, "reasons": reasons}
    return _in_turn(decided % named, _outweighed(against))


def _telling_trait(groups: Groups, is_spammy: bool) -> str:
    """The trait that pulled hardest towards the verdict, as a fact that the user can check."""
    direction = 1 if is_spammy else -1
    traits = [clue for group in groups.values() for clue in group.parts if clue.is_trait]
    strongest = max(traits, key=lambda clue: clue.contribution * direction, default=None)
    return strongest.name if strongest and strongest.contribution * direction >= TELLING else ""


def _overriding(rule: Rule | None) -> str:
    """What keeps the score from deciding: a rule, or else too few labels."""
    if rule is None:
        return _(
            "The filter stays unsure, whatever the score, until you have marked enough mail of each kind."
        )
    if rule.scope == RuleScope.SUBJECT:
        return _("Your rule for subjects with “%(words)s” decides.") % {"words": rule.value}
    return _RULES[rule.is_site, rule.effect == RuleEffect.ALLOW] % {"sender": rule.value}


def _leaning(is_spammy: bool, reasons: str) -> str:
    if not reasons:
        return ""
    if is_spammy:
        return _("The score leans to spam because of %(reasons)s.") % {"reasons": reasons}
    return _("The score leans to good mail because of %(reasons)s.") % {"reasons": reasons}


def _doubt(is_spammy: bool, reasons: str, against: str) -> str:
    if not against:
        return _in_turn(_leaning(is_spammy, reasons), _("That is too little to be sure."))
    spam, ham = (reasons, against) if is_spammy else (against, reasons)
    disagreement = _("The clues disagree: %(spam)s pointed to spam, but %(ham)s to good mail.")
    return disagreement % {"spam": spam, "ham": ham}


def _outweighed(against: str) -> str:
    if not against:
        return ""
    return str(capfirst(_("%(reasons)s pointed the other way, but less strongly.") % {"reasons": against}))


def _pulls(groups: Groups, by_passage: bool = False) -> list[_Pull]:
    names = _REASONS | ({ClueKind.WORDING: gettext_lazy("one passage")} if by_passage else {})
    return [
        _Pull(clue.contribution, partial(_reason, str(names[kind]), kind, clue))
        for kind, clue in groups.items()
    ]


def _sides(pulls: list[_Pull], direction: int) -> tuple[str, str]:
    """The reasons that pull this way, and the strongest that pulls the other. Either may be empty."""
    first, second, *_others, last = sorted(pulls, key=lambda pull: -pull.weight * direction)
    side = math.fsum(max(pull.weight * direction, 0) for pull in pulls)
    against = last.describe(1) if -last.weight * direction >= max(NOTABLE * side, FAINT) else ""
    if first.weight * direction < FAINT:
        return "", against
    if abs(first.weight) >= ENOUGH * side or second.weight * direction < FAINT:
        return first.describe(2), against
    return _("%(first)s and %(second)s") % {"first": first.describe(2), "second": second.describe(2)}, against


def _reason(reason: str, kind: ClueKind, group: Clue, examples: int) -> str:
    leading = [
        clue
        for clue in group.parts
        if clue.contribution * group.contribution > 0 and clue.tokens != [NO_CREDIT] and not clue.is_trait
    ]
    if check := next((clue for clue in leading if is_check(clue.tokens[0])), None):
        reason, shown = _("a check"), [_in_passing(check.name)]
    elif kind in (ClueKind.SUBJECT, ClueKind.WORDING):
        quoted = sorted((clue for clue in leading if clue.quote), key=_worth_quoting, reverse=True)
        most = examples if kind is ClueKind.WORDING else 1
        shown = [_("“%(words)s”") % {"words": _short(clue.quote)} for clue in quoted[:most]]
    else:
        shown = [_short(clue.quote) or _in_passing(clue.name) for clue in leading[:1]]
    listed = pgettext("between quotations", ", ").join(shown)
    return _("%(reason)s (%(examples)s)") % {"reason": reason, "examples": listed} if shown else reason


def _worth_quoting(clue: Clue) -> float:
    words = [word for word in clue.quote.split() if any(map(str.isalpha, word))]
    return abs(clue.contribution) * (PHRASE_PREFERENCE if len(words) > 1 else len(words))


def _short(quote: str) -> str:
    return Truncator(quote).chars(LONGEST_QUOTE, truncate="…")


def _in_passing(title: str) -> str:
    """As it reads in the middle of a sentence, where HTML keeps its capitals."""
    return title if title[:2].isupper() else title[:1].lower() + title[1:]


def _in_turn(first: str, second: str) -> str:
    if not second:
        return first
    return pgettext("two sentences", "%(first)s %(second)s") % {"first": first, "second": second}
