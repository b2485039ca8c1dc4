import re
import tomllib
from collections import Counter
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from importlib.resources import files

import pytest

from mailfilter.evaluation import RECIPES, Task
from mailfilter.mail.parse import parse_message
from mailfilter.mail.samples import sample_messages
from mailfilter.mail.tokens import tokenise
from mailfilter.policy import HAM, SPAM, UNSURE, verdict_for

NOW = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
SAMPLES = sample_messages(NOW)
MESSAGES = [message_from_bytes(sample.raw, policy=policy.default) for sample in SAMPLES]
UNLABELLED = [parse_message(sample.raw) for sample in SAMPLES if sample.label is None]


def readable(message):
    parts = [part.get_content() for part in message.walk() if not part.is_multipart()]
    return "\n".join([*message.values(), *parts])


def test_samples_run_oldest_first_over_the_last_ten_days():
    dates = [sample.date for sample in SAMPLES]
    assert dates == sorted(set(dates))
    assert NOW - timedelta(days=10) <= dates[0] < NOW - timedelta(days=9)
    assert NOW - timedelta(days=1) < dates[-1] < NOW
    assert [message["Date"].datetime for message in MESSAGES] == dates


def test_labels_are_balanced_in_each_language():
    counts = Counter(
        (sample.label, bool(re.search("[ぁ-ん]", readable(message))))
        for sample, message in zip(SAMPLES, MESSAGES, strict=True)
        if sample.label
    )
    assert counts == {(label, japanese): 16 for label in ("spam", "ham") for japanese in (True, False)}


def test_the_newest_are_left_for_the_model():
    assert {sample.label for sample in SAMPLES[:4]} == {"spam", "ham"}
    assert {sample.label for sample in SAMPLES[64:]} == {None}


def test_the_same_moment_gives_the_same_bytes():
    assert sample_messages(NOW) == SAMPLES


def test_every_sample_is_well_formed():
    for message in MESSAGES:
        assert not any(part.defects for part in message.walk())
        assert "\ufffd" not in readable(message)
    assert len({message["Message-ID"] for message in MESSAGES}) == len(SAMPLES)


def test_only_reserved_example_hosts_are_named():
    hosts = {host for message in MESSAGES for host in re.findall(r"(?:@|://)([\w.-]+)", readable(message))}
    assert hosts
    assert [host for host in hosts if not re.search(r"(^|\.)example(\.(com|org|net|jp))?$", host)] == []


def trained():
    model = RECIPES["multinomial"].model(Task.SPAM)
    for sample in SAMPLES:
        if sample.label:
            model.learn(tokenise(parse_message(sample.raw)), sample.label)
    return model


def verdict(model, message):
    return verdict_for(model.log_odds(tokenise(message), SPAM, HAM))


def test_the_model_judges_most_of_the_rest_rightly_and_none_wrongly():
    spam_subjects = {
        entry["subject"]
        for name in ("en_spam.toml", "ja_spam.toml")
        for entry in tomllib.loads((files("mailfilter.mail.samples") / name).read_text("utf-8"))["message"]
    }
    model = trained()
    verdicts = [verdict(model, message) for message in UNLABELLED]
    for message, given in zip(UNLABELLED, verdicts, strict=True):
        assert given in (SPAM if message.subject in spam_subjects else HAM, UNSURE), message.subject
    assert 2 <= verdicts.count(UNSURE) <= 6


@pytest.mark.parametrize("corrected", range(3))
def test_one_correction_catches_the_whole_new_campaign(corrected):
    campaign = [message for message in UNLABELLED if message.from_address.endswith("@sunmeadow.example")]
    model = trained()
    assert [verdict(model, message) for message in campaign] == [UNSURE] * 3
    model.learn(tokenise(campaign[corrected]), SPAM)
    assert [verdict(model, message) for message in campaign] == [SPAM] * 3
