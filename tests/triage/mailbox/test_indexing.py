import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.search_terms import signless_terms_of
from mailfilter.models import Message, SearchEntry, turnstile
from mailfilter.models.search import ids_with_any_term, terms_left_behind, unindexed
from mailfilter.triage.core import jobs
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.indexing import replace_entries, search_entry
from mailfilter.triage.mailbox.searching import search
from mailfilter.triage.mailbox.threads import THREADING
from mailfilter.triage.operations.tidying import tidy
from tests.support.mail import deliver, make_mail

TEXT = "C++ 3.5 costs $1,000 next week. 会議室"


@pytest.fixture(autouse=True)
def rested():
    caches["process"].clear()


@pytest.fixture
def old(owner):
    """As 1.0.0 stored it, beside a new message that says the same."""
    old = deliver(owner, make_mail("old 🎉", TEXT, "田中 太郎 <t@example.jp>"))
    SearchEntry.objects.all().delete()
    terms = signless_terms_of(f"{old.subject} {TEXT}")
    SearchEntry.objects.create(message=old, sender="田中 太郎 t@example.jp", terms=terms)
    Message.objects.update(needs_threading=True)
    deliver(owner, make_mail("new 🎉", TEXT, "田中 太郎 <t@example.jp>"))
    return old


def test_entries_of_1_0_0_are_searched_before_and_after_the_job_replaces_them(owner, old):
    both = [
        "c++",
        "3.5",
        "$1,000",
        '"next week"',
        "cost",
        "会議室",
        "🎉",
        "🎉 cost",
        "from:田中太郎",
        "subject:🎉",
        "nothing OR 会議室",
        "-nothing",
    ]
    expected = dict.fromkeys(both, 2) | dict.fromkeys(
        ['"week next"', '"next wee"', "🎂", "🎉 cats", "-c++"], 0
    )
    assert {query: search(owner, query).count() for query in expected} == expected
    assert Message.objects.filter(pk__in=ids_with_any_term(["costs", "$", ".5"])).count() == 2
    jobs.run(THREADING, owner.pk)
    tidy()
    expected |= {"to:owner": 2, "c#": 0}
    assert {query: search(owner, query).count() for query in expected} == expected


def test_tidying_leaves_entries_of_1_0_0_searchable(owner, old):
    tidy()
    assert search(owner, "old").get() == old


def test_a_message_deleted_while_the_job_reads_it_gets_no_entry(owner, old):
    entry = search_entry(old.pk, ParsedMessage(text=TEXT))
    delete_messages(owner, [old.pk])
    replace_entries([entry])
    assert not SearchEntry.objects.filter(pk=old.pk).exists()


def test_tidying_takes_deleted_mail_out_of_the_index(owner):
    deliver(owner, make_mail("kept", "shared words"))
    secret = deliver(owner, make_mail("secret", f"shared {TEXT} 🎉"))
    wordless = deliver(owner, b"Subject: !\n\n?\n")
    delete_messages(owner, [secret.pk, wordless.pk])
    tidy()
    with connection.cursor() as cursor:
        ids = ids_with_any_term(["secret", "shared", "++", ".5", "$", "会議", "🎉"])
        cursor.execute(ids.sql, ids.params)
        assert cursor.fetchall() == [(search(owner, '"shared words"').get().pk,)]
        if connection.vendor == "sqlite":
            assert cursor.execute("SELECT count(*) FROM mailfilter_terms_docsize").fetchone() == (1,)


def test_looking_for_the_terms_of_deleted_mail_holds_up_no_writer(owner):
    deliver(owner, make_mail("kept"))
    gone = deliver(owner, make_mail("gone"))
    delete_messages(owner, [gone.pk])
    with CaptureQueriesContext(connection) as queries:
        found = [message_id for batch in terms_left_behind(10) for message_id, _terms in batch]
    assert found == ([gone.pk] if connection.vendor == "sqlite" else [])
    assert not [one for one in queries if one["sql"].startswith(turnstile._WRITES)]


def test_tidying_indexes_what_an_interrupted_restore_left(owner):
    message = deliver(owner, make_mail("restored", TEXT))
    SearchEntry.objects.all().delete()
    SearchEntry.objects.create(message=message, sender="", subject="restored", terms="")
    assert not search(owner, "c++")
    tidy()
    assert search(owner, "c++").get() == message and not unindexed()
