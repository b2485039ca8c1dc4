"""How scores become verdicts. The server and the evaluation both take their settings from here."""

from collections.abc import Set

from .bayes import FilingSettings, MultinomialSettings, Section, Sections, SpamModel, TokenCounts
from .bayes.categories import CategorySettings
from .bayes.spam import HAM as HAM
from .bayes.spam import SPAM as SPAM

UNSURE = "unsure"
CATEGORIES = PEOPLE, UPDATES, NEWSLETTERS, LISTS = "people", "updates", "newsletters", "lists"

SPAM_SETTINGS = MultinomialSettings(smoothing=0.25, shrinkage=2.0, margin=7.0, extra_weight=3)
SPAM_SECTIONS = Sections(
    header=Section(
        ("from:", "to:", "header:", "has:", "order:", "route:", "shape:", "type:", "charset:", "attachment:"),
        1.9,
        20,
    ),
    layout=Section(("link:", "tag:", "attribute:"), 0.6, 10),
    traits=Section(("trait:",), 2.5, 10),
    language_bound=("charset:", "header:content-type:", "trait:"),
    subject_prefixes=("subject:", "pair:", "punctuation:subject:"),
)
FOLDER_SETTINGS = MultinomialSettings(smoothing=0.05, shrinkage=0.5, margin=5.0, max_weight=2)
# Burying a person is the worst error, and burying a bill the next.
CATEGORY_SETTINGS = CategorySettings(head_starts=(3.5, 1.5, 0.0, 0.0))
FILING = FilingSettings(SPAM_SECTIONS.subject_prefixes)

# In log-odds. Losing good mail costs most, so spam needs the stronger evidence.
SPAM_THRESHOLD = 2.75
HAM_THRESHOLD = -0.75

SPAM_THRESHOLD_CHOICES = (1.0, SPAM_THRESHOLD, 4.5, 7.0)
"""What the settings page offers, from eager to very cautious."""

# The best folder's lead over every rival, in log-odds, for a suggestion and for filing without asking.
FOLDER_SUGGESTION_LEAD = 1.0
FOLDER_SURE_LEAD = 4.0
FOLDER_LABELS_NEEDED = 3
"""In a folder, before mail is filed there without asking."""

LABELS_NEEDED = 5
"""Of each class, before any verdict but unsure is given."""


def spam_model(counts: TokenCounts | None = None, ignored: Set[str] = frozenset()) -> SpamModel:
    return SpamModel(TokenCounts() if counts is None else counts, SPAM_SETTINGS, SPAM_SECTIONS, ignored)


def is_ready(counts: TokenCounts) -> bool:
    return min(counts.examples_of(SPAM), counts.examples_of(HAM)) >= LABELS_NEEDED


def verdict_for(log_odds: float, *, ready: bool = True, spam_threshold: float = SPAM_THRESHOLD) -> str:
    if ready and log_odds > spam_threshold:
        return SPAM
    if ready and log_odds < HAM_THRESHOLD:
        return HAM
    return UNSURE
