import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import mailfilter
from mailfilter import policy
from mailfilter.evaluation import RECIPES, Example, Task, judge, replay
from mailfilter.mail.parse import parse_message
from mailfilter.mail.samples import sample_messages
from mailfilter.models import Door
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver

SAMPLES = [sample for sample in sample_messages(datetime(2025, 1, 1, tzinfo=UTC)) if sample.label]


def sample_examples(recipe):
    return [recipe.example(parse_message(sample.raw), sample.label) for sample in SAMPLES]


@pytest.mark.parametrize("only_mistakes", [False, True])
def test_scores_are_those_of_the_server_fed_one_message_at_a_time(owner, only_mistakes):
    served = []
    for sample in SAMPLES:
        message = deliver(owner, sample.raw)
        served.append((message.verdict, pytest.approx(message.log_odds, abs=1e-9)))
        if not only_mistakes or message.verdict != sample.label:
            correcting.label(owner, [message.pk], sample.label, Door.API)
            learn_all(owner.pk)

    recipe = RECIPES["multinomial"]
    outcomes = replay(
        sample_examples(recipe), recipe.model(Task.SPAM), Task.SPAM, only_mistakes=only_mistakes
    )
    assert [(one.verdict, one.log_odds) for one in outcomes] == served
    assert {verdict for verdict, _ in served} == {"spam", "ham", "unsure"}


@pytest.mark.parametrize("name", RECIPES)
def test_every_model_is_unsure_until_it_has_enough_of_each_class(name):
    recipe = RECIPES[name]
    outcomes = list(replay(sample_examples(recipe), recipe.model(Task.SPAM), Task.SPAM))
    for number, outcome in enumerate(outcomes):
        before = [one.label for one in outcomes[:number]]
        assert outcome.is_ready == (min(map(before.count, ("spam", "ham"))) >= policy.LABELS_NEEDED)
        assert outcome.is_ready or outcome.verdict == "unsure"


@pytest.mark.parametrize("name", RECIPES)
def test_smoothing_can_be_varied(name):
    recipe = RECIPES[name]
    examples = sample_examples(recipe)
    usual, heavy = (list(replay(examples, recipe.model(Task.SPAM, one), Task.SPAM)) for one in (None, 9))
    assert abs(heavy[-1].log_odds - usual[-1].log_odds) > 1e-3


def test_a_folder_is_unknown_until_its_first_message_has_been_judged():
    examples = [Example([word], word) for word in ("unsure", "bills", "bills", "unsure")]
    model = RECIPES["multinomial"].model(Task.FOLDERS)
    assert [one.is_right for one in replay(examples, model, Task.FOLDERS)] == [False, False, True, True]
    assert all(judge(example, model, Task.FOLDERS).is_right for example in examples)


def test_the_evaluation_loads_neither_django_nor_matplotlib():
    code = "import sys, mailfilter.evaluation; print({'django', 'matplotlib'} & set(sys.modules))"
    root = Path(mailfilter.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "set()\n"
