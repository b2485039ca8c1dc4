"""Naive Bayes for any number of classes, in NumPy. Knows neither mail nor Django."""

from .advisers import Adviser
from .base import Contribution, Explanation, NaiveBayes, sigmoid
from .bernoulli import ABSENT_TOKENS, Bernoulli
from .counts import TokenCounts
from .document import Document, every_token
from .filing import NONE_OF_THESE, FilingMultinomial, FilingSettings
from .gaussian import Gaussian
from .multinomial import Multinomial, MultinomialSettings
from .sections import Section, Sections
from .spam import SpamModel
from .textbook import TextbookMultinomial

__all__ = [
    "ABSENT_TOKENS",
    "NONE_OF_THESE",
    "Adviser",
    "Bernoulli",
    "Contribution",
    "Document",
    "Explanation",
    "FilingMultinomial",
    "FilingSettings",
    "Gaussian",
    "Multinomial",
    "MultinomialSettings",
    "NaiveBayes",
    "Section",
    "Sections",
    "SpamModel",
    "TextbookMultinomial",
    "TokenCounts",
    "every_token",
    "sigmoid",
]
