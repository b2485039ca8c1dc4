"""Moves a classifier's counts between the database and NumPy."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import repeat
from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from mailfilter import policy
from mailfilter.bayes import Adviser, FilingMultinomial, Multinomial, SpamModel, TokenCounts
from mailfilter.deciding.categories import category_model
from mailfilter.deciding.starter import starter
from mailfilter.mail.tokens import all_spellings
from mailfilter.models import Classifier, ClassifierKind, Folder, Message, Profile, Rule, TokenCount

from ..core.plain_sql import fetch, fetch_among
from .shared import colleagues
from .shared.colleagues import SharedState, shared_state
from .shared.outbox import note_change

Cell = tuple[str, str, int]
NOBODY = 0
"""The owner id of a recipient with no account, who has only the advisers and the site's rules."""

_SPAM_STATE = (
    "SELECT classifier.id, classifier.version, trained_at, "
    "totals, examples, vocabulary_size, ignored_tokens, spam_threshold, uses_starter, "
    f"EXISTS (SELECT 1 FROM {Rule._meta.db_table} rule WHERE rule.owner_id = user_id) "
    f"OR EXISTS (SELECT 1 FROM {Rule._meta.db_table} rule WHERE rule.owner_id IS NULL), "
    f"EXISTS (SELECT 1 FROM {Folder._meta.db_table} folder WHERE folder.owner_id = user_id), "
    f"EXISTS (SELECT 1 FROM {Classifier._meta.db_table} other WHERE other.owner_id = user_id "
    f"AND other.kind = '{ClassifierKind.CATEGORY}' AND other.vocabulary_size > 0), "
    f"{colleagues.COLUMNS} "
    f"FROM {Classifier._meta.db_table} classifier "
    f"JOIN {Profile._meta.db_table} ON user_id = classifier.owner_id "
    f"{colleagues.JOINS} WHERE classifier.owner_id = %s AND kind = %s"
)
_CELLS = f"SELECT token, label, count FROM {TokenCount._meta.db_table} WHERE classifier_id = %s"
_RECENT_FILING = (
    f"SELECT folder_label FROM {Message._meta.db_table} WHERE owner_id = %s AND folder_label > '' "
    "ORDER BY received_at DESC, id DESC LIMIT %s"
)


def classifier_of(owner_id: int, kind: str = ClassifierKind.SPAM) -> Classifier:
    """The classifier, with its owner's profile at hand."""
    return Classifier.objects.select_related("owner__profile").get(owner_id=owner_id, kind=kind)


def load_model(classifier: Classifier, tokens: Collection[str] | None = None) -> Multinomial:
    """The model with the rows of `tokens`, or with all of them, read in one query."""
    cells = _read_cells(classifier.pk, tokens)
    counts = TokenCounts.excerpt(cells, classifier.totals, classifier.examples, classifier.vocabulary_size)
    return model_over(counts, classifier)


class KeptCounts:
    """A whole table that is kept from one batch to the next, for as long as nothing else changes it."""

    LARGEST = 200_000
    """In tokens."""
    WORTH_LOADING = 10
    """Times the tokens of a batch. A larger table would take long to repay its reading."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int, datetime | None], TokenCounts] = {}

    def take(self, classifier: Classifier, tokens_in_batch: int) -> Multinomial | None:
        """It is kept no longer until it is put back, so a batch that fails leaves nothing half learned."""
        counts = self._kept.get(self._state(classifier))
        self._kept = {}
        if classifier.vocabulary_size > self.LARGEST:
            return None
        if counts:
            return model_over(counts, classifier)
        is_worth_it = classifier.vocabulary_size <= self.WORTH_LOADING * tokens_in_batch
        return load_model(classifier) if is_worth_it else None

    def put_back(self, classifier: Classifier, counts: TokenCounts) -> None:
        self._kept = {self._state(classifier): counts}

    @staticmethod
    def _state(classifier: Classifier) -> tuple[int, int, datetime | None]:
        # With the time, since a version that was rolled back is given again.
        return classifier.pk, classifier.version, classifier.trained_at


class SpamState(NamedTuple):
    """All that scoring needs beside the count rows, with the JSON as it is stored."""

    classifier_id: int
    version: int
    trained_at: datetime | None
    totals: str
    examples: str
    vocabulary_size: int
    ignored_tokens: str
    spam_threshold: float
    uses_starter: bool
    has_rules: bool
    has_folders: bool
    has_category_lessons: bool
    shared: SharedState | None = None

    def own_model(self, tokens: Collection[str] | None) -> SpamModel:
        """With the rows of `tokens`, or with all of them."""
        cells = _read_cells(self.classifier_id, tokens)
        sums = json.loads(self.totals), json.loads(self.examples), self.vocabulary_size
        ignored = all_spellings(json.loads(self.ignored_tokens))
        return policy.spam_model(TokenCounts.excerpt(cells, *sums), ignored)

    def advisers(self, tokens: Collection[str] | None) -> list[Adviser]:
        advisers = [self.shared and self.shared.adviser(tokens), starter_if(self.uses_starter)]
        return list(filter(None, advisers))


def starter_if(is_used: bool) -> Adviser | None:
    return starter() if is_used else None


def spam_state(owner_id: int) -> SpamState:
    if owner_id == NOBODY:
        return SpamState(
            0,
            0,
            None,
            "{}",
            "{}",
            0,
            "[]",
            policy.SPAM_THRESHOLD,
            True,
            True,
            False,
            False,
            shared_state(NOBODY),
        )
    with connection.cursor() as cursor:
        cursor.execute(_SPAM_STATE, [owner_id, owner_id, ClassifierKind.SPAM.value])
        row = cursor.fetchone()
    if row is None:
        raise Classifier.DoesNotExist
    own = SpamState._fields.index("shared")
    return SpamState._make([*row[:own], SharedState.of(owner_id, *row[own:])])


def occurrences(classifier: Classifier, tokens: Collection[str]) -> Counter[str]:
    """How often each token has been counted, in all classes together."""
    found: Counter[str] = Counter()
    for token, _label, count in _read_cells(classifier.pk, tokens):
        found[token] += count
    return found


def _read_cells(classifier_id: int, tokens: Collection[str] | None) -> list[Cell]:
    if tokens is None:
        return fetch(_CELLS, classifier_id)
    return fetch_among(_CELLS, classifier_id, column="token", values=tokens)


def model_over(counts: TokenCounts, classifier: Classifier) -> Multinomial:
    profile: Profile = classifier.owner.profile
    ignored = all_spellings(profile.ignored_tokens)
    if classifier.kind == ClassifierKind.FOLDER:
        recent = _recent_filing(classifier.owner_id)
        return FilingMultinomial(counts, policy.FOLDER_SETTINGS, policy.FILING, ignored, recent)
    if classifier.kind == ClassifierKind.CATEGORY:
        return category_model(counts, ignored)
    return policy.spam_model(counts, ignored)


def _recent_filing(owner_id: int) -> list[str]:
    """Oldest first, by the mail's own date: an import labels one whole folder after another."""
    with connection.cursor() as cursor:
        cursor.execute(_RECENT_FILING, [owner_id, policy.FILING.remembered])
        return [label for (label,) in reversed(cursor.fetchall())]


def save_counts(classifier: Classifier, counts: TokenCounts, loaded: Iterable[Cell]) -> None:
    """Write the cells that differ from those that were loaded, and the sums. The caller holds the lock."""
    unchanged = {(token, label): count for token, label, count in loaded}
    written = [
        (classifier.pk, token, label, count)
        for token, label, count in counts.cells()
        # A count below zero can only come of a damaged table, which a rebuild is about to mend.
        if count > 0 and unchanged.pop((token, label), 0) != count
    ]
    _write(classifier, counts, written, [(classifier.pk, token, label) for token, label in unchanged])


def save_touched(classifier: Classifier, counts: TokenCounts, touched: Mapping[str, Collection[str]]) -> None:
    """As `save_counts`, given for each class the tokens whose counts may have changed."""
    cells: list[tuple[int, str, str, int]] = []
    for label, unordered in touched.items():
        # In the table's own order, in which they are written fastest.
        tokens, column = sorted(unordered), counts.column(label)
        cells += zip(repeat(classifier.pk), tokens, repeat(label), counts.of(tokens)[:, column].tolist())
    emptied = [cell[:3] for cell in cells if cell[3] <= 0]
    _write(classifier, counts, [cell for cell in cells if cell[3] > 0], emptied)


def _write(
    classifier: Classifier,
    counts: TokenCounts,
    written: list[tuple[int, str, str, int]],
    emptied: list[tuple[int, str, str]],
) -> None:
    table = TokenCount._meta.db_table
    # Plain SQL, because building a model instance for each cell costs more than writing it.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} (classifier_id, token, label, count) VALUES (%s, %s, %s, %s) "
            "ON CONFLICT (classifier_id, token, label) DO UPDATE SET count = excluded.count",
            written,
        )
        cursor.executemany(
            f"DELETE FROM {table} WHERE classifier_id = %s AND token = %s AND label = %s", emptied
        )

    if classifier.kind == ClassifierKind.SPAM:
        note_change(classifier.owner_id, list({cell[1] for cell in written} | {cell[1] for cell in emptied}))

    sums = zip(counts.classes, counts.totals.tolist(), counts.examples.tolist(), strict=True)
    taught = [(label, total, examples) for label, total, examples in sums if examples]
    classifier.totals = {label: total for label, total, _ in taught}
    classifier.examples = {label: examples for label, _, examples in taught}
    classifier.vocabulary_size = max(counts.vocabulary_size, 0)
    classifier.version += 1
    classifier.trained_at = timezone.now()
    classifier.needs_rejudging = True
    classifier.save(
        update_fields=["needs_rejudging", "totals", "examples", "vocabulary_size", "version", "trained_at"]
    )
