"""Padding that reads like good mail must not carry a pitch into the Inbox."""

import pytest

from tests.support.mail import HAM_WORDS, SPAM_WORDS, deliver, ham_mail, train

PITCH = " ".join(SPAM_WORDS)
PADDING = " ".join(HAM_WORDS[:6] * 1700)


def html_mail(html, sender="stranger@example.net"):
    return f"From: {sender}\nSubject: Hello\nContent-Type: text/html; charset=utf-8\n\n{html}".encode()


@pytest.mark.parametrize(
    "html",
    [
        f"<style>p {{display:none}} p:first-child {{display:block}}</style><p>{PITCH}</p>{PADDING[:50]}",
        f"<style>p:first-child {{display:none}}</style><p>{PADDING}<p>{PITCH}",
        f"<details>{PADDING}</details>{PITCH}",
        f"{PADDING} {PITCH}",
    ],
    ids=["shown by a selector", "hidden by a selector", "closed details", "past the last word read"],
)
def test_a_padded_pitch_stays_out_of_the_inbox(owner, html):
    train(owner)
    assert deliver(owner, html_mail(html)).place != "inbox"


def test_long_mail_waits_in_unsure_only_if_it_is_from_a_stranger(owner):
    train(owner)
    message = deliver(owner, html_mail(PADDING))
    assert (message.place, [one.check for one in message.findings]) == ("unsure", ["cut_off"])
    assert deliver(owner, ham_mail() + PADDING.encode()).findings == []
