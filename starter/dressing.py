"""Gives a written message what its sender's program might add. The rates are guesses."""

from email import message_from_bytes, policy
from email.utils import parseaddr
from random import Random

from mailfilter.policy import LISTS, NEWSLETTERS, PEOPLE, UPDATES
from mailfilter.senders.domains import is_free_mail

_ANSWER = {"In-Reply-To": "<0@home.example>", "References": "<0@home.example>"}
_LEAVING = {"List-Unsubscribe": "<https://lists.example/u>"}
_ONE_CLICK = _LEAVING | {"List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
_SERVICE = {"Feedback-ID": "1:mailer"}
_LIST = {"List-Id": "<news.lists.example>"}
_BULK = {"Precedence": "bulk"}
_PROGRAMS = [
    (0.12, {"X-Mailer": "iPhone Mail"}),
    (0.02, {"X-Mailer": "iPad Mail"}),
    (0.06, {"X-Mailer": "Apple Mail"}),
    (0.06, {"X-Mailer": "Microsoft Outlook"}),
    (0.02, {"X-Mailer": "Becky!"}),
    (0.08, {"User-Agent": "Thunderbird"}),
    (0.25, {"Thread-Index": "AQ"}),
    (0.2, {"Cc": "other@home.example"}),
]
_FIELDS = {
    PEOPLE: [*_PROGRAMS, (0.25, _ANSWER), (0.02, _SERVICE)],
    UPDATES: [
        *[(0.4, _SERVICE), (0.25, _ONE_CLICK), (0.04, _LIST), (0.05, _BULK), (0.01, _ANSWER)],
        *[(0.15, {"Auto-Submitted": "auto-generated"}), (0.02, {"Auto-Submitted": "auto-replied"})],
    ],
    NEWSLETTERS: [(0.5, _SERVICE), (0.5, _ONE_CLICK), (0.25, _LIST), (0.25, _BULK)],
    LISTS: [
        *[*_PROGRAMS, (0.4, _ANSWER), (0.7, {"Precedence": "list"}), (0.2, _BULK), (0.1, _ONE_CLICK)],
        *[(0.3, {"Mailing-List": "list"}), (0.1, {"X-Mailing-List": "list"}), (0.1, {"X-ML-Name": "list"})],
    ],
}
_SIGNED = 0.5
"""Of people at a company: the share whose signature has a logo and links."""
_DESIGNED = 0.7
"""Of bulk mail in HTML."""
_REPLY_TO = {PEOPLE: 0.08, UPDATES: 0.35, NEWSLETTERS: 0.45, LISTS: 0.3}
_PROFILES = ("linkedin.com", "twitter.com", "facebook.com")


def dressed(raw: bytes, category: str, seed: int) -> bytes:
    message, chance = message_from_bytes(raw, policy=policy.default), Random(seed)
    for share, fields in _FIELDS[category]:
        if chance.random() < share:
            for name in fields.keys() - message.keys():
                message[name] = fields[name]
    host = parseaddr(message["From"])[1].rpartition("@")[2]
    html = message.get_body(["html"])
    if html and category in (PEOPLE, LISTS) and not is_free_mail(host) and chance.random() < _SIGNED:
        html.set_content(html.get_content() + _signature(host, chance), subtype="html")
    elif html and category in (UPDATES, NEWSLETTERS) and chance.random() < _DESIGNED:
        html.set_content(html.get_content() + _template(host, chance), subtype="html")
    if "Reply-To" not in message and chance.random() < _REPLY_TO[category]:
        message["Reply-To"] = chance.choice([parseaddr(message["From"])[1], f"help@{host}"])
    return message.as_bytes()


def _template(host: str, chance: Random) -> str:
    """A shop sends its receipts in the same one as its offers."""
    menu = "".join(f'<a href="https://{host}/{page}">»</a>' for page in range(chance.choice([3, 8, 20])))
    pictures = f'<img src="https://{host}/picture.png">' * chance.choice([0, 3, 7])
    return f"{menu}{pictures}{_signature(host, chance)}<!--{'-' * chance.choice([10_000, 30_000])}-->"


def _signature(host: str, chance: Random) -> str:
    icons = "".join(
        f'<a href="https://www.{site}/profile"><img src="https://{host}/icon.png"></a>'
        for site in _PROFILES[: chance.randrange(len(_PROFILES) + 1)]
    )
    styles = "-" * chance.choice([0, 3000, 12_000, 30_000])
    return f'<img src="https://{host}/logo.png"> <a href="https://{host}/">{host}</a>{icons}<!--{styles}-->'
