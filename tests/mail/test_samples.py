import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

from mailfilter.mail.samples import sample_messages

NOW = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
SAMPLES = sample_messages(NOW)
MESSAGES = [message_from_bytes(sample.raw, policy=policy.default) for sample in SAMPLES]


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
