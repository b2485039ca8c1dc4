"""Invented mail of each category."""

from .mail import make_mail

ANN = "Ann Lee <ann.lee@home.example>"
LETTER = make_mail("Dinner on Friday?", "Are you free on Friday? I thought we could try the new place.", ANN)
_SIGNED = b"""From: Raj Patel <raj.patel@acme.example>
To: Owner <owner@example.org>
Subject: Revised quote
Content-Type: text/html

<p>Hi, I have changed the quote as we discussed. Could you let me know what you think?</p>
<p>Raj Patel, Acme<br><a href="https://acme.example/"><img src="https://acme.example/logo.png"></a>
<a href="https://www.linkedin.com/company/acme">LinkedIn</a></p>
"""


def offer(number=0):
    body = f"Save {number + 20}% on our new collection this weekend. Shop now at https://shop.example/sale"
    return make_mail(
        "Our sale starts today", body, "Shop <news@shop.example>", List_Unsubscribe="<https://shop.example/u>"
    )


def post(number=0, sender=ANN):
    fields = {"List_Id": "<garden.lists.example>", "List_Post": "<mailto:garden@lists.example>"}
    return make_mail("When to prune", f"Has anyone tried it in week {number}?", sender, **fields)


def _notice(subject, body):
    return make_mail(subject, body, "Shop <no-reply@shop.example>")


MAIL = [
    ("people", LETTER),
    ("people", _SIGNED),
    ("people", make_mail("", "今から帰るね。夕飯いる？\n\niPhoneから送信", "mika1984@icloud.com")),
    ("updates", _notice("Your order has shipped", "Your order 1234 is on its way. Track your package.")),
    (
        "updates",
        _notice("ご注文の確認", "ご注文を承りました。注文番号は1234です。このメールは送信専用です。"),
    ),
    ("newsletters", offer()),
    ("lists", post()),
]
