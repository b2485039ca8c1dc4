"""What the shared model does for a new user: each Enron corpus in turn, with the other two as colleagues."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import numpy as np

from mailfilter import policy
from mailfilter.bayes import Adviser, Multinomial, TokenCounts
from mailfilter.deciding.starter import contradicts_starter
from mailfilter.evaluation import Outcome
from mailfilter.evaluation.ranking import Ranks
from mailfilter.evaluation.sharing import colleagues_from
from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import tokenise

from .harness.corpora import Corpus
from .harness.options import named_corpora
from .harness.tables import print_table

NAMES = ("enron1", "enron2", "enron5")
FIRST = 200
REFRESHES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.25, 0.5, 0.75, 1.0)
"""The corpora have no dates, so the same fraction of each index stands for the same moment."""
FAR_MORE = 10
OPPOSITE = {policy.SPAM: policy.HAM, policy.HAM: policy.SPAM}

Mail = list[tuple[Sequence[str], str]]


class Stage(NamedTuple):
    fraction: float
    colleagues: Adviser | None


def run(corpora: Sequence[Corpus]) -> None:
    unlabelled, learning = [], []
    for newcomer in corpora:
        split, whole = (corpus for corpus in corpora if corpus != newcomer)
        histories = [_history(split, 0, 2), _history(split, 1, 2), _history(whole, 0, 1)]
        three = [history[-1] for history in histories]
        two = [_history(split, 0, 1)[-1], three[-1]]
        all_along = [Stage(0, colleagues_from(three))]
        earlier = [
            Stage(fraction, colleagues_from(users))
            for fraction, *users in zip(REFRESHES[:-1], *histories, strict=False)
        ]
        wrong = [_wrong_way_round(whole), _wrong_way_round(split)]
        sites = {
            "Three": all_along,
            "Two": [Stage(0, colleagues_from(two))],
            "One": [Stage(0, colleagues_from(three[-1:]))],
            "Three, earlier mail only": earlier,
            "Three and a contrary one": [Stage(0, colleagues_from(_admitted([*three, wrong[0]])))],
            "The same, importing far more": [
                Stage(0, colleagues_from(_admitted([*three, _multiplied(wrong)])))
            ],
        }
        mail = _mail(newcomer)
        unlabelled += [[newcomer.name, name, *_rates(_unlabelled(mail, one))] for name, one in sites.items()]
        compared = {
            "None": [],
            **{name: sites[name] for name in ("Three", "Two", "Three, earlier mail only")},
        }
        for name, outcomes in zip(compared, _learning(mail, list(compared.values())), strict=True):
            figures = (Ranks(some).misranked_percent() for some in (outcomes[:FIRST], outcomes))
            learning.append([newcomer.name, name, *(f"{figure:.3f}" for figure in figures)])
    columns = ["Newcomer", "Colleagues"]
    print_table("With no labels", [*columns, "Spam caught", "Ham lost", "Ham unsure"], unlabelled)
    print_table("(1-ROCA)%, labelling every message", [*columns, f"First {FIRST}", "All"], learning)


def _admitted(users: Sequence[TokenCounts]) -> list[TokenCounts]:
    return [user for user in users if not contradicts_starter(user)]


@cache
def _mail(corpus: Corpus) -> Mail:
    return [
        (list(tokenise(parse_message(entry.path.read_bytes(), read_past_limits=True))), entry.label)
        for entry in corpus.entries
    ]


def _teach(model: Multinomial, mail: Iterable[tuple[Sequence[str], str]]) -> TokenCounts:
    for tokens, label in mail:
        model.learn(model.lesson_from(tokens, label), label)
    return model.counts


@cache
def _history(corpus: Corpus, first: int, step: int) -> list[TokenCounts]:
    """The counts at each refresh of a colleague who has every `step`th message."""
    mail, model = _mail(corpus)[first::step], policy.spam_model()
    ends = [int(fraction * len(mail)) for fraction in REFRESHES]
    return [deepcopy(_teach(model, mail[start:end])) for start, end in zip([0, *ends], ends, strict=False)]


@cache
def _wrong_way_round(corpus: Corpus) -> TokenCounts:
    return _teach(policy.spam_model(), ((tokens, OPPOSITE[label]) for tokens, label in _mail(corpus)))


def _multiplied(parts: Sequence[TokenCounts]) -> TokenCounts:
    total = TokenCounts()
    for part in parts:
        tokens = part.vocabulary()
        for label, column in zip(part.classes, np.transpose(part.of(tokens)), strict=True):
            total.add(tokens, label, FAR_MORE * column)
            total.add_examples(label, FAR_MORE * part.examples_of(label))
    return total


def _colleagues_at(stages: Sequence[Stage], fraction: float) -> Adviser | None:
    return next((stage.colleagues for stage in reversed(stages) if stage.fraction <= fraction), None)


def _outcome(label: str, log_odds: float, is_ready: bool) -> Outcome:
    return Outcome(label, policy.verdict_for(log_odds, ready=is_ready), log_odds, is_ready)


def _unlabelled(mail: Mail, stages: Sequence[Stage]) -> list[Outcome]:
    outcomes, empty = [], policy.spam_model()
    for position, (tokens, label) in enumerate(mail):
        colleagues = _colleagues_at(stages, position / len(mail))
        log_odds = empty.advised_by(colleagues).terms(tokens).log_odds if colleagues else 0.0
        outcomes.append(_outcome(label, log_odds, bool(colleagues)))
    return outcomes


def _learning(mail: Mail, sites: Sequence[Sequence[Stage]]) -> list[list[Outcome]]:
    """The outcomes on each site. Lessons do not depend on colleagues, so one model serves them all."""
    own = policy.spam_model()
    outcomes: list[list[Outcome]] = [[] for _ in sites]
    for position, (tokens, label) in enumerate(mail):
        for found, stages in zip(outcomes, sites, strict=True):
            colleagues = _colleagues_at(stages, position / len(mail))
            log_odds = (own.advised_by(colleagues) if colleagues else own).log_odds(
                tokens, policy.SPAM, policy.HAM
            )
            found.append(_outcome(label, log_odds, bool(colleagues) or policy.is_ready(own.counts)))
        _teach(own, [(tokens, label)])
    return outcomes


def _rates(outcomes: Sequence[Outcome]) -> list[str]:
    spam, ham = ([one.verdict for one in outcomes if one.label == label] for label in OPPOSITE)
    return [
        f"{spam.count(policy.SPAM) / len(spam):.1%}",
        f"{ham.count(policy.SPAM) / len(ham):.2%}",
        f"{ham.count(policy.UNSURE) / len(ham):.1%}",
    ]


if __name__ == "__main__":
    run(named_corpora(__doc__, NAMES))
