"""Small invented messages."""

from email.message import EmailMessage

from mailfilter.models import Door
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox.receiving import Arrival, receive, receive_all

SPAM_WORDS = ["winner", "prize", "claim", "casino", "bonus", "cash", "当選", "現金", "無料", "至急"]
HAM_WORDS = ["meeting", "agenda", "budget", "review", "minutes", "draft", "会議", "資料", "予算", "確認"]


def make_mail(subject="Hello", body="Some text.", sender="Sender <sender@example.com>", **headers):
    message = EmailMessage()
    message["From"] = sender
    message["To"] = "owner@example.org"
    message["Subject"] = subject
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message.as_bytes()


def spam_mail(number=0):
    return _mail_of(SPAM_WORDS, number, "Lottery <win@lottery.example>")


def ham_mail(number=0):
    return _mail_of(HAM_WORDS, number, "Colleague <colleague@office.example>")


def _mail_of(words, number, sender):
    turned = words[number % len(words) :] + words[: number % len(words)]
    return make_mail(" ".join(turned[:2]), " ".join([*turned[:8], f"ref{number}x"]), sender)


def deliver(owner, raw):
    return receive(owner, raw, Door.API).message


def train(owner, each=6):
    """Label enough mail that verdicts are given. It uses the numbers from 1000 up."""
    arrivals = [
        Arrival(read(make(1000 + number)), label, is_read=True)
        for number in range(each)
        for make, label in ((spam_mail, "spam"), (ham_mail, "ham"))
    ]
    return [receipt.message for receipt in receive_all(owner, arrivals, Door.IMPORT)]


def question(number=0, **headers):
    return make_mail(
        "A question", f"How much is number {number}?", Message_ID=f"<q{number}@example.com>", **headers
    )


def answer(number=0, to="Sender <sender@example.com>", **headers):
    """What the owner sent in reply to `question`."""
    raw = make_mail(
        "Re: A question", "Ten.", "me@example.org", In_Reply_To=f"<q{number}@example.com>", **headers
    )
    return raw.replace(b"To: owner@example.org", f"To: {to}".encode())


def takeout_entry(labels):
    """A message of a Gmail Takeout's mbox. Its subject is its labels."""
    head = f"From 17000@xxx Mon Jan 05 10:00:00 +0000 2026\nX-GM-THRID: 1\nX-Gmail-Labels: {labels}\n"
    return head.encode() + make_mail(labels) + b"\n"
