"""The figures in docs/model.md are those that the code gives."""

from dataclasses import asdict
from pathlib import Path

from mailfilter import policy
from mailfilter.evaluation import RECIPES, Task
from mailfilter.mail.tokens import TokenSource

PAGE = " ".join((Path(__file__).parents[2] / "docs/model.md").read_text(encoding="utf-8").split())
LESSONS = {"win cash now": "spam", "lunch now": "ham", "lunch today": "ham"}
MESSAGE = ["win", "cash", "now", "please"]


def taught(name):
    model = RECIPES[name].model(Task.SPAM)
    for text, label in LESSONS.items():
        model.learn(text.split(), label)
    return model


def test_the_worked_example_is_what_the_models_compute():
    model = taught("multinomial")
    counts, settings = model.counts, model.settings
    explanation = model.explain(MESSAGE, "spam", "ham")
    for one in explanation.contributions:
        row = counts.of([one.token])[0]
        chances = (row + settings.smoothing) / (counts.totals + settings.smoothing * counts.vocabulary_size)
        figures = [*chances, row.sum() / (row.sum() + settings.shrinkage), one.contribution]
        assert " | ".join([one.token, *map(str, row), *(f"{figure:.3f}" for figure in figures)]) in PAGE
    assert f"is {settings.slope / len(MESSAGE) ** settings.length_exponent:.3f}." in PAGE
    assert f"are {explanation.log_odds:.3f}, a spam probability of {explanation.probability:.3f}." in PAGE
    for name, words in (("multinomial-textbook", "textbook multinomial"), ("bernoulli", "Bernoulli")):
        assert f"{words} gives {taught(name).log_odds(MESSAGE, 'spam', 'ham'):.3f}" in PAGE


def test_every_setting_is_listed_with_its_value():
    for name, value in asdict(policy.SPAM_SETTINGS).items():
        assert f"| `{name}` | {value:g} | {getattr(policy.FOLDER_SETTINGS, name):g} |" in PAGE
    assert f"above log-odds {policy.SPAM_THRESHOLD:g}, ham below {policy.HAM_THRESHOLD:g}," in PAGE
    assert f"Until {policy.LABELS_NEEDED} messages" in PAGE


def test_every_kind_of_token_is_listed():
    assert [source for source in TokenSource if f"`{source}:`" not in PAGE] == [TokenSource.BODY]
