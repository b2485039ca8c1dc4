"""Which of the Inbox's tabs a message is for, and why."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mailfilter import policy
from mailfilter.bayes import Explanation, TokenCounts
from mailfilter.bayes.categories import LIST_FIELDS, CategoryModel

from .mail import Mail

if TYPE_CHECKING:
    from mailfilter.models import Rule

COUNTS = Path(__file__).with_name("categories.tsv")
"""A line for each token, with its count in each of `policy.CATEGORIES`. `make starter` writes it."""
MESSAGES = 2000
"""The counts are for this many messages of each category."""


@dataclass(frozen=True)
class CategoryChoice:
    best: str
    """The model's."""
    runner_up: str
    rule: "Rule | None"
    model: CategoryModel = field(repr=False, compare=False)
    tokens: Sequence[str] = field(repr=False, compare=False)
    gmail_category: str = ""
    """It stands until the user corrects mail from the same sender."""

    @property
    def category(self) -> str:
        return self.rule.effect if self.rule else self.gmail_category or self.best

    @cached_property
    def explanation(self) -> Explanation:
        return self.model.explain(self.tokens, self.best, self.runner_up)


def choose_category(mail: Mail, model: CategoryModel, rule: "Rule | None" = None) -> CategoryChoice:
    if mail.facts.is_own_mail:  # It has no tokens.
        return CategoryChoice(policy.UPDATES, policy.PEOPLE, rule, model, ())
    best, runner_up, third, *_ = (category for category, _score in model.ranking(mail.tokens))
    if (best, runner_up) == (policy.PEOPLE, policy.LISTS) and LIST_FIELDS.isdisjoint(mail.tokens):
        # Only those fields tell a post from a letter, so there would be nothing to explain.
        runner_up = third
    gmail_category = "" if mail.gmail_category and model.knows_sender(mail.tokens) else mail.gmail_category
    return CategoryChoice(best, runner_up, rule, model, mail.tokens, gmail_category)


def category_model(counts: TokenCounts | None = None, ignored: Set[str] = frozenset()) -> CategoryModel:
    """Over a user's counts, if there are any."""
    return CategoryModel(counts or TokenCounts(), _shipped(), policy.CATEGORY_SETTINGS, ignored)


@cache
def _shipped() -> TokenCounts:
    return read_categories(COUNTS.read_text(encoding="utf-8"))


def read_categories(table: str) -> TokenCounts:
    rows = (line.split("\t") for line in table.removesuffix("\n").split("\n"))
    tokens, *columns = zip(*rows, strict=True)
    counts = TokenCounts(policy.CATEGORIES)
    for category, column in zip(policy.CATEGORIES, columns, strict=True):
        counts.add(tokens, category, np.array(column, np.int64))
        counts.add_examples(category, MESSAGES)
    return counts
