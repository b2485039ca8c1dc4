"""Explanations of real tokens, with weights that a test chooses."""

import math
import random

from mailfilter.bayes import Contribution, Explanation
from mailfilter.triage.classifier.reading import read
from tests.support.mail import HAM_WORDS, SPAM_WORDS, make_mail

_PIECES = [
    *SPAM_WORDS,
    *HAM_WORDS,
    "今すぐ",
    "の",
    "FREE",
    "10,000",
    "!",
    ".",
    "\n",
    "http://a.shop.example/buy",
]
_PIECES += [f"word{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]


def explanation_of(weights, prior=0.0):
    terms = sorted(map(Contribution, weights, weights.values()), key=lambda one: -abs(one.contribution))
    return Explanation("spam", "ham", prior, tuple(terms), math.fsum([prior, *weights.values()]))


def random_explanation(seed):
    chance = random.Random(seed)
    subject, body = (" ".join(chance.choices(_PIECES, k=count)) for count in (6, 150))
    mail = read(make_mail(subject.replace("\n", ""), body, List_Id="<news.example>", X_Mailer="Post 2"))
    tokens = [*sorted(set(mail.tokens)), "check:hidden_text"]
    weights = {token: chance.choice([0, 0.01, 0.3, 1]) * chance.gauss(0.3, 1) for token in tokens}
    return explanation_of(weights, chance.gauss(0, 1)), mail.parsed
