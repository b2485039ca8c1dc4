from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail.search_syntax import parse_search
from mailfilter.mail.search_terms import terms_of
from mailfilter.models import Direction, Door, Message
from mailfilter.models.search import ids_with_any_term
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.searching import search, search_notice
from tests.support.mail import answer, deliver, make_mail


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


TEXTS = {
    "week": "See you next week, at 10:30. Re: invoice https://example.net/pay?id=7&x=y",
    "weekend": "Next weekend the cats play, 10 30 times, at the network",
    "plus": "C++11 and C++言語 at AT&T",
    "sharp": "Ｃ＃で .NET 3.5GB for $100.00, 50% off",
    "others": "Plan c: 100 of 3-5, 3.55 or 1.3.5, for $100,000 or €100, 50 off",
    "party": "やった🎉👍🏽 🇯🇵🇪🇸 ❤️",
    "🎂‼️": "🇵🇪",
}
FOUND = {
    '"next week"': "week",
    "next week": "week weekend",
    '"week"': "week",
    "c++": "plus",
    "c#": "sharp",
    "$100": "sharp",
    "$100000": "others",
    "100,000": "others",
    "€100": "others",
    "100": "others sharp",
    "3.5": "sharp",
    "50%": "sharp",
    ".net": "sharp week",
    "at&t": "plus",
    "c++ $100": "",
    "netw*": "weekend",
    "10:30": "week",
    "re:invoice": "week",
    "https://example.net/pay?id=7&x=y": "week",
    "example.net/pay": "week",
    "🎉": "party",
    "やった🎉": "party",
    "👍": "party",
    "❤": "party",
    "🇵🇪": "🎂‼️",
    "🎂": "🎂‼️",
    "‼️": "🎂‼️",
    "subject:WEEK": "week weekend",
    "subject:cats": "",
}


def found(owner, queries):
    return {query: " ".join(sorted(one.subject for one in search(owner, query))) for query in queries}


def test_phrases_signs_and_emoji_find_the_right_mail(owner):
    for subject, text in TEXTS.items():
        deliver(owner, make_mail(subject, text))
    assert found(owner, FOUND) == FOUND


def test_people_are_found_as_senders_and_recipients_with_or_without_a_space(owner):
    deliver(owner, make_mail("spaced", sender="田中　太郎 <a@example.jp>", Cc="Dan Nash <dn@copy.example>"))
    deliver(owner, make_mail("joined", sender="田中太郎 <b@example.jp>", Cc="鈴木 花子 <h@example.jp>"))
    sent = Arrival(read(answer(to="鈴木花子 <hanako@example.jp>")), direction=Direction.SENT)
    receive_all(owner, [sent], Door.IMPORT)
    expected = {
        **dict.fromkeys(["from:田中太郎", 'from:"田中 太郎"', "from:田中 太郎", "田中太郎"], "joined spaced"),
        **dict.fromkeys(["to:鈴木花子", 'to:"鈴木 花子"', "to:鈴木 花子"], "Re: A question joined"),
        **dict.fromkeys(["to:nash", "TO:dn@copy.example"], "spaced"),
        **dict.fromkeys(["to:anna", "to:田中", "from:鈴木"], ""),
        "to:hanako in:sent": "Re: A question",
        "to:owner@example.org from:田中": "joined spaced",
    }
    assert found(owner, expected) == expected


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("label:work", "“label:”"),
        ("older_than:2d -cc:ana 件名：会議", "“cc:”, “件名:”"),
    ],
)
def test_an_operator_that_does_not_exist_is_named(query, named):
    assert f"no operator {named} and" in search_notice(query)


def test_text_with_a_colon_is_not_taken_for_an_operator():
    assert not search_notice('Re:bill 10:30 https://example.net/a:b "note: this" from:a:b or -5 e-mail to:')


def test_terms_can_be_looked_up_by_themselves(owner, mail):
    def subjects(ids):
        return sorted(Message.objects.filter(owner=owner, pk__in=ids).values_list("subject", flat=True))

    assert subjects(ids_with_any_term(["due", "三会", "$", ".5"])) == ["bill", "meeting"]
    assert subjects(ids_with_any_term(["invoice"])) == []


def test_deleted_mail_is_not_found(owner, mail):
    delete_messages(owner, search(owner, "会議"))
    assert not search(owner, "会議") and search(owner, "invoice")


@pytest.mark.parametrize(
    "query",
    [
        "in:nowhere",
        "is:muted",
        "before:soon",
        "older_than:9",
        "larger:big",
        "()",
        '""',
        'from:" "',
        "x" * 301,
    ],
)
def test_a_search_that_cannot_be_meant_is_refused(owner, query):
    with pytest.raises(Refused):
        search(owner, query)


@given(st.text("会議室のデータ", min_size=1, max_size=12), st.data())
def test_every_part_of_a_japanese_text_can_be_found(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    assert terms_of(text[start : data.draw(st.integers(start + 1, len(text)))]) in terms_of(text)


def test_operators_work_as_in_gmail(owner, outsider):
    deliver(outsider, make_mail("theirs", "tea"))
    tea = deliver(owner, make_mail("tea", "green leaves", "ana@corp.example", List_Id="<Talk.lists.example>"))
    deliver(owner, make_mail("coffee", "green beans, see menu.pdf", "ben@corp.example"))
    cake = EmailMessage()
    cake["Subject"] = "cake"
    cake.add_attachment(b"x" * 3000, "application", "pdf", filename="Ｍenu 見積書.PDF")
    deliver(owner, cake.as_bytes())
    correcting.set_starred(owner.pk, [tea.pk], True)
    Message.objects.filter(pk=tea.pk).update(received_at=datetime(2020, 3, 31, 20, tzinfo=UTC))
    expected = {
        **dict.fromkeys(["tea OR cake", "{tea cake}", "-beans", "-from:ben", '-"green beans"'], "cake tea"),
        **dict.fromkeys(["green tea OR cake", "green -beans", "is:starred", "green AND leaves"], "tea"),
        **dict.fromkeys(["list:talk@lists.example", "older_than:1y", "before:2020/04/02"], "tea"),
        **dict.fromkeys(["filename:menu", "filename:見積もり", "larger:2k", "-(green OR tea)"], "cake"),
        **dict.fromkeys(["from:(ana OR ben)", "smaller:2KB", "-filename:pdf", "(green)"], "coffee tea"),
        **dict.fromkeys(["newer_than:2d", "after:2020-04-02", "-list:talk", "-is:starred"], "cake coffee"),
        **dict.fromkeys(["before:2020/04/01", "tea OR", 'tea "OR" cake', "larger:9999999999G"], ""),
        "(green leaves) OR (green beans) OR is:read": "coffee tea",
        "after:2020/04/01 green": "coffee tea",
    }
    with timezone.override("Asia/Tokyo"):
        assert found(owner, expected) == expected


@pytest.mark.parametrize(
    "written",
    [
        "打ち合わせ 打合せ 打合わせ 打ち合せ",
        "見積もり お見積り 見積 御見積",
        "見積書 見積もり書 お見積り書",
        "問い合わせ お問合せ 問合わせ",
        "申し込み 申込 申込み",
        "振り込み 振込 お振込み",
        "引っ越し 引越し 引越",
        "受付 受け付け",
        "サーバー サーバ",
    ],
)
def test_each_japanese_spelling_finds_the_others(owner, written):
    for spelling in written.split():
        deliver(owner, make_mail(spelling, f"明日の{spelling}の件"))
    deliver(owner, make_mail("other", "打ち上げを見る。合わせて申します。"))
    queries = [f"{operator}{one}" for one in written.split() for operator in ("", "subject:")]
    assert found(owner, queries) == dict.fromkeys(queries, " ".join(sorted(written.split())))
    assert found(owner, [f"-{queries[0]}"]) == {f"-{queries[0]}": "other"}


@given(st.lists(st.sampled_from([*'(){}"-| a', " OR ", "to:", "\x1c", "\n"])).map("".join))
def test_any_text_can_be_taken_apart(query):
    parts = list(parse_search(query, ["to"]).parts())
    assert sum(one.text.count("a") for one in parts) == query.count("a")
