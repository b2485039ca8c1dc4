"""How scores become verdicts. The server and the evaluation both take their settings from here."""

from .bayes import MultinomialSettings, TokenCounts

SPAM = "spam"
HAM = "ham"
UNSURE = "unsure"

SPAM_SETTINGS = MultinomialSettings()
FOLDER_SETTINGS = MultinomialSettings(smoothing=0.05, shrinkage=0.5, rarity=0.5, margin=5.0, max_weight=2)

# In log-odds. Losing good mail costs most, so spam needs the stronger evidence.
SPAM_THRESHOLD = 2.75
HAM_THRESHOLD = -0.75

LABELS_NEEDED = 5
"""Of each class, before any verdict but unsure is given."""


def is_ready(counts: TokenCounts) -> bool:
    return min(counts.examples_of(SPAM), counts.examples_of(HAM)) >= LABELS_NEEDED


def verdict_for(log_odds: float, *, ready: bool = True, spam_threshold: float = SPAM_THRESHOLD) -> str:
    if ready and log_odds > spam_threshold:
        return SPAM
    if ready and log_odds < HAM_THRESHOLD:
        return HAM
    return UNSURE
