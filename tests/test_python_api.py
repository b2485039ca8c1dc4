"""The manual's Python examples run, and its page shows every name that the packages export."""

import re

import pytest

from mailfilter import bayes, evaluation
from tests.support.mail import ham_mail, spam_mail
from tests.support.site import ROOT

MAKERS = {"spam": spam_mail, "ham": ham_mail}
LABELLED = [(make(number), label) for number in range(8) for label, make in MAKERS.items()]


def run_examples(page):
    names = {"raw": ham_mail(), "labelled_mail": LABELLED}
    for example in re.findall(r"^```python\n(.*?)^```", text_of(page), re.S | re.M):
        exec(example, names)
    return names


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def test_the_examples_of_the_api_do_what_they_say(django_user_model):
    ann = django_user_model.objects.create_user("ann")
    names = run_examples("python.md")
    assert names["summary"].messages == len(LABELLED) and names["outcomes"][-1].is_right
    assert names["one"] == ann.messages.get(folder__name="Bills", label="ham")


def test_the_example_of_comparing_models_runs():
    assert run_examples("comparing.md")["outcomes"][-1].is_right


@pytest.mark.parametrize("package", [bayes, evaluation])
def test_every_exported_name_is_shown(package):
    assert [name for name in package.__all__ if f"`{name}`" not in text_of("python.md")] == []
