"""Naive Bayes for any number of classes, in NumPy. Knows neither mail nor Django."""

from .base import Contribution, Explanation, NaiveBayes, sigmoid
from .counts import TokenCounts
from .multinomial import Multinomial, MultinomialSettings
from .textbook import TextbookMultinomial

__all__ = [
    "Contribution",
    "Explanation",
    "Multinomial",
    "MultinomialSettings",
    "NaiveBayes",
    "TextbookMultinomial",
    "TokenCounts",
    "sigmoid",
]
