import pytest

from mailfilter.models import Direction, Door, MailAccount, RemoteCopy
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.mail import answer, deliver, ham_mail, make_mail, question, spam_mail, train


@pytest.mark.parametrize(
    ("content_type", "body", "notice"),
    [
        ("text/html", "<div>" * 50_000 + "deep", "too deeply nested"),
        ("application/pkcs7-mime", "x", "is encrypted"),
        ("application/pdf", "x", "only what is attached"),
        ("multipart/mixed; boundary=b", "--b\n\ncut short", "Only part of this message"),
    ],
    ids=["deep", "encrypted", "attachment", "damaged"],
)
def test_a_message_that_cannot_be_shown_in_full_says_why(signed_in, owner, content_type, body, notice):
    message = deliver(owner, f"From: a@example.com\nContent-Type: {content_type}\n\n{body}".encode())
    page = signed_in.get(f"/messages/{message.pk}/").content.decode()
    assert notice in page
    assert "<iframe" not in page


def part(client, message, start, end, route=""):
    """What the page has from the element with the id `start` to the first closing tag `end`."""
    page = client.get(f"/messages/{message.pk}/{route}?in=archive&why=1").content.decode()
    return page.partition(f'id="{start}"')[2].partition(f"</{end}>")[0]


@pytest.mark.parametrize("route", ["", "learned/"])
def test_the_conversation_has_the_users_own_answer_and_keeps_the_list(signed_in, owner, route):
    asked = deliver(owner, question())
    assert not part(signed_in, asked, "conversation", "section", route)
    [sent] = receive_all(
        owner, [Arrival(read(answer(to="b@example.com")), direction=Direction.SENT)], Door.IMPORT
    )
    shown = part(signed_in, asked, "conversation", "section", route)
    assert f'href="/messages/{sent.message.pk}/?in=archive"' in shown
    assert "You" in shown and "Ten." in shown


def test_reply_is_a_link_in_which_the_header_stays_text(signed_in, owner):
    message = deliver(owner, make_mail('"><b>&cc=x', Reply_To="other@example.net"))
    link = "mailto:other@example.net?subject=Re%3A%20%22%3E%3Cb%3E%26cc%3Dx"
    assert f'href="{link}&amp;body=' in part(signed_in, message, "reply", "a")
    assert "other@example.net" in part(signed_in, message, "replies-go", "p")


def test_the_account_is_named_once_there_are_several(signed_in, owner):
    message = deliver(owner, make_mail())
    work = MailAccount.objects.create(owner=owner, host="work.example", username="me")
    folder = work.remote_folders.create(name="INBOX")
    RemoteCopy.objects.create(remote_folder=folder, message=message, size=1, is_seen=True, agreed_read=True)
    assert not part(signed_in, message, "account", "p")
    MailAccount.objects.create(owner=owner, host="home.example", username="me@home.example")
    shown = part(signed_in, message, "account", "p")
    assert "me (work.example)" in shown and "home" not in shown


@pytest.mark.parametrize(("make", "badge"), [(spam_mail, "badge spam"), (ham_mail, "badge ham")])
def test_the_explanation_lists_marked_mail_like_this(signed_in, owner, make, badge):
    train(owner)
    assert part(signed_in, deliver(owner, make(2)), "similar", "section").count(badge) == 3
    assert not part(signed_in, deliver(owner, make_mail()), "similar", "section")


def test_only_good_mail_may_name_another_site_behind_a_click_counter(signed_in, owner):
    train(owner)
    links = "".join(f'<a href="https://click.test/{number}">bank.example</a>' for number in range(5))

    def is_marked(raw):
        message = deliver(owner, raw.replace(b"text/plain", b"text/html") + links.encode())
        return message.verdict, "click.test</span>" in signed_in.get(f"/messages/{message.pk}/html/").text

    assert is_marked(ham_mail()) == ("ham", False)
    assert is_marked(spam_mail()) == ("spam", True)
