"""What is compressed, or stored once for two rows, is read back whole."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from zstandard import ZstdError

from mailfilter.mail.errors import NotMail
from mailfilter.models import Door, Lesson, Original, Reading
from mailfilter.models.compression import compress, decompress
from mailfilter.triage.classifier import reading
from mailfilter.triage.classifier.counts import KeptCounts
from mailfilter.triage.classifier.reading import original_bytes, pack, read, stored_facts, stored_tokens
from mailfilter.triage.classifier.tracing import trace
from mailfilter.triage.classifier.word_order import pack_text, unpack_text
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail

LONG = make_mail("Minutes", " ".join(f"word{number % 70} 会議" for number in range(400)))
WORDS = st.lists(st.sampled_from(["a", "b", "c", "d", "会議", "🎉"]))


def teach(owner, raws, label="ham"):
    return [one.message for one in receive_all(owner, [Arrival(read(raw), label) for raw in raws], Door.API)]


def execute(query, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchone()[0] if cursor.description else None


@given(WORDS, WORDS)
def test_a_text_is_rebuilt_from_its_tokens(text, tokens):
    assert unpack_text(pack_text(text, tokens), tokens) == text


@given(st.binary())
def test_bytes_that_look_compressed_stay_what_they_were(data):
    assert decompress(compress(compress(data))) == compress(data)


def test_an_original_is_stored_smaller_and_counts_at_its_own_size(owner):
    message = deliver(owner, LONG)
    assert execute("SELECT length(raw) FROM mailfilter_original") < len(LONG) / 2
    assert Original.objects.get().raw == original_bytes(message) == LONG
    assert message.size == len(LONG)


def test_rows_that_were_stored_plain_are_read_as_they_are(owner):
    [message] = teach(owner, [LONG])
    tokens = Lesson.objects.get().tokens
    execute("UPDATE mailfilter_original SET raw = %s", LONG)
    execute("UPDATE mailfilter_lesson SET tokens = %s", tokens)
    assert original_bytes(message) == LONG
    assert trace(owner, "word7").lessons.get().tokens == tokens


def test_no_mail_that_was_stored_plain_can_pass_for_a_compressed_value():
    with pytest.raises(NotMail):
        read(compress(b"other mail") + b"\n" + LONG)


def test_mail_that_comes_with_a_label_has_its_tokens_once_and_is_not_parsed_again(owner, monkeypatch):
    [message], mail = teach(owner, [LONG]), read(LONG)
    monkeypatch.delattr(reading, "open_message")
    assert Reading.objects.values_list("tokens", "facts").get() == ("", "")
    found = stored_tokens([message.pk])[message.pk]
    assert (found, found.text) == (mail.tokens, mail.tokens.text)
    assert stored_facts([message.pk]) == {message.pk: mail.facts}
    assert Reading.objects.get().tokens == pack(mail.tokens)
    assert message.search_entry.terms == mail.search_terms


@pytest.mark.parametrize(
    "lose", [lambda: Lesson.objects.all().delete(), lambda: Lesson.objects.update(tokens="other")]
)
def test_tokens_outlast_the_lesson_that_held_them(owner, lose):
    [message], mail = teach(owner, [LONG]), read(LONG)
    lose()
    assert Reading.objects.get().tokens == pack(mail.tokens)
    found = stored_tokens([message.pk])[message.pk]
    assert (found, found.text) == (mail.tokens, mail.tokens.text)
    assert stored_facts([message.pk]) == {message.pk: mail.facts}


def test_a_damaged_value_is_an_error(db):
    with pytest.raises(ZstdError):
        decompress(compress(LONG)[:-20])


def test_counts_kept_between_batches_give_way_to_other_learning_and_to_a_rollback(owner, outsider):
    kept = KeptCounts()

    def batch(number, user=owner, kept=kept):
        arrivals = [Arrival(read(ham_mail(number)), "ham"), Arrival(read(spam_mail(number)), "spam")]
        receive_all(user, arrivals, Door.IMPORT, kept=kept)

    batch(0)
    with CaptureQueriesContext(connection) as queries:
        batch(1)
    assert not [one for one in queries if one["sql"].startswith("SELECT token, label")]
    batch(2, kept=None)
    batch(3)
    with transaction.atomic():
        receive_all(owner, [Arrival(read(LONG), "spam")], Door.IMPORT, kept=kept)
        transaction.set_rollback(True)
    batch(4, kept=None)
    batch(5)
    for number in range(6):
        batch(number, outsider, None)
    assert stored_counts(owner) == stored_counts(outsider)
    assert_counts_equal_lessons(owner)
