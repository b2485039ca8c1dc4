import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail.search_terms import terms_of
from mailfilter.models import Door
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.searching import search
from tests.support.mail import deliver, make_mail


@pytest.fixture
def mail(owner, outsider):
    deliver(outsider, make_mail("other", "会議 invoice"))
    meeting = deliver(
        owner, make_mail("meeting", "第三会議室でﾃﾞｰﾀを見ます。A社の件", "見本 花子 <hanako@example.jp>")
    )
    deliver(
        owner,
        make_mail("bill", "Invoices for the café are due. 国会と議室", "Billing <no-reply@shop.example>"),
    )
    correcting.move(owner, [meeting.pk], folders.create_folder(owner, "My work"), Door.WEB)
    correcting.mark_read(owner, [meeting.pk])


@pytest.mark.parametrize(
    ("query", "subjects"),
    [
        *(
            (query, "meeting")
            for query in (
                "会議",
                "会議室",
                "三会",
                "データ",
                "A社",
                "花子",
                "from:花子",
                "ｆｒｏｍ：ＨＡＮＡＫＯ",
            )
        ),
        *((query, "meeting") for query in ('in:"my work"', "is:read", "会議　データ", "hanako@example.jp")),
        *(
            (query, "bill")
            for query in ("INVOICE", "Café", '"are due"', "is:unread", "in:unsure", "from:@shop")
        ),
        *((query, "") for query in ('"due are"', "会議 invoice", "%", "'", '"OR *', "has:attachment")),
        ("室", "bill meeting"),
    ],
)
def test_search_finds(owner, mail, query, subjects):
    assert sorted(message.subject for message in search(owner, query)) == subjects.split()


def test_deleted_mail_is_not_found(owner, mail):
    delete_messages(owner, search(owner, "会議"))
    assert not search(owner, "会議") and search(owner, "invoice")


@pytest.mark.parametrize("query", ["in:nowhere", "is:starred", '""', 'from:" "', "x" * 301])
def test_a_search_that_cannot_be_meant_is_refused(owner, query):
    with pytest.raises(Refused):
        search(owner, query)


@given(st.text("会議室のデータ", min_size=1, max_size=12), st.data())
def test_every_part_of_a_japanese_text_can_be_found(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    assert terms_of(text[start : data.draw(st.integers(start + 1, len(text)))]) in terms_of(text)
