import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.models import Door
from mailfilter.triage.classifier.likeness import similar_messages
from mailfilter.triage.mailbox.correcting import label
from tests.support.mail import deliver, make_mail, train

PARCEL = "Your parcel waits at our depot. Pay the customs fee today, or the courier returns it"
PARCEL_IN_JAPANESE = "お荷物を配達しましたが、不在のため倉庫へ持ち帰りました。本日中に関税をお支払いください"


def marked(owner, text, as_label="spam"):
    message = deliver(owner, make_mail("", text))
    label(owner, [message.pk], as_label, Door.WEB)
    return message


def like(message):
    return [one.message for one in similar_messages(message)]


@pytest.mark.parametrize("text", [PARCEL, PARCEL_IN_JAPANESE], ids=["English", "Japanese"])
def test_only_the_owners_labelled_look_alikes_are_found_closest_first(owner, outsider, text):
    train(owner)
    close, farther = marked(owner, f"{text} friend"), marked(owner, f"{text} dear valued customer", "ham")
    marked(outsider, text)
    deliver(owner, make_mail("", f"{text} unlabelled"))
    assert like(marked(owner, text)) == [close, farther]


def test_a_few_shared_words_and_the_same_sender_are_not_enough(owner):
    marked(owner, PARCEL)
    text = (
        "Our choir rehearses at the old depot. Bring your scores, warm coats, sandwiches and folding chairs"
    )
    assert like(deliver(owner, make_mail("", text))) == []


def test_random_words_do_not_hide_a_look_alike(owner):
    earlier = marked(owner, PARCEL)
    noise = " ".join(f"zq{number}x" for number in range(20))
    assert like(deliver(owner, make_mail("", f"{noise} {PARCEL}"))) == [earlier]


def test_a_footer_that_all_of_a_list_has_is_not_likeness(owner):
    def post(number):
        return " ".join(f"topic{number}x{word}" for word in range(12)) + f"\n{PARCEL}"

    for number in range(12):
        marked(owner, post(number), "ham")
    assert like(deliver(owner, make_mail("", post(99)))) == []


def test_a_message_with_no_words_is_like_none(owner):
    marked(owner, "!")
    assert like(deliver(owner, make_mail("", "?"))) == []


def test_the_search_never_walks_the_owners_mail(owner):
    message = marked(owner, PARCEL)
    with CaptureQueriesContext(connection) as queries:
        like(message)
    probe = next(query["sql"] for query in queries if "AS found" in query["sql"])
    cursor = connection.cursor()
    cursor.execute(f"{connection.ops.explain_query_prefix()} {probe}")
    assert "message_by_" not in str(cursor.fetchall())


def test_a_longer_message_that_shares_one_passage_is_alike(owner):
    def own_words(letter):
        return " ".join(f"{letter}word{number}x" for number in range(40))

    earlier = marked(owner, f"{PARCEL}\n{own_words('a')}")
    assert like(deliver(owner, make_mail("", f"{PARCEL}\n{own_words('b')}"))) == [earlier]
