"""Naive Bayes for any number of classes, in NumPy. Knows neither mail nor Django."""

from .base import Contribution, Explanation, NaiveBayes, sigmoid
from .bernoulli import ABSENT_TOKENS, Bernoulli
from .counts import TokenCounts
from .document import Document, every_token
from .filing import NONE_OF_THESE, FilingMultinomial, FilingSettings
from .gaussian import Gaussian
from .multinomial import Multinomial, MultinomialSettings
from .scorer import Scorer
from .sections import Section, Sections
from .sharing import Blended, Colleagues
from .textbook import TextbookMultinomial

__all__ = [
    "ABSENT_TOKENS",
    "NONE_OF_THESE",
    "Bernoulli",
    "Blended",
    "Colleagues",
    "Contribution",
    "Document",
    "Explanation",
    "FilingMultinomial",
    "FilingSettings",
    "Gaussian",
    "Multinomial",
    "MultinomialSettings",
    "NaiveBayes",
    "Scorer",
    "Section",
    "Sections",
    "TextbookMultinomial",
    "TokenCounts",
    "every_token",
    "sigmoid",
]
