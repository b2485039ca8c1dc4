"""Naive Bayes for any number of classes, in NumPy. Knows neither mail nor Django."""

from .base import Contribution, Explanation, NaiveBayes, sigmoid
from .bernoulli import ABSENT_TOKENS, Bernoulli
from .counts import TokenCounts
from .gaussian import Gaussian
from .multinomial import Multinomial, MultinomialSettings
from .scorer import Scorer
from .textbook import TextbookMultinomial

__all__ = [
    "ABSENT_TOKENS",
    "Bernoulli",
    "Contribution",
    "Explanation",
    "Gaussian",
    "Multinomial",
    "MultinomialSettings",
    "NaiveBayes",
    "Scorer",
    "TextbookMultinomial",
    "TokenCounts",
    "sigmoid",
]
