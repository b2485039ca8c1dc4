"""Damages real cases at random. For a longer run, set FUZZ_ROUNDS."""

import os
import random
from contextlib import suppress
from pathlib import Path

from mailfilter.mail import content
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.parse import parse_message
from mailfilter.mail.safe_html import sanitise
from mailfilter.mail.tokens import tokenise

PIECES = [
    *(bytes([byte]) for byte in b'\0\r\n\x0e\x0f\x1b\x80\xff"()<>@\\;=%'),
    *(
        b"\x1b$B",
        b"\x1b(I",
        b"=?utf-7?q?+2AA",
        b"?=",
        b"\n--",
        b"\n\n",
        b"; name*0*=",
        b"\nend\n",
        b"&#xd800;",
    ),
    b"\nbegin 644 a\n#86)C\n",
    b"\nContent-Type: message/rfc822\n\n",
    b"https://a.safelinks.protection.outlook.com/?url=http://%00%ed%a0%80",
]


def damaged(rng, cases):
    raw = bytearray(rng.choice(cases))
    for _ in range(rng.randint(1, 8)):
        at = rng.randrange(len(raw) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.randbytes(2), rng.choice(cases)[at : at + 60], b""])
        raw[at : at + rng.choice([0, 0, 1, 20])] = piece
    return bytes(raw)


def test_damaged_mail_is_read_or_refused(monkeypatch):
    # The libraries run in another process, so what reaches our code from them is any bytes at all.
    monkeypatch.setattr(content, "unpack", lambda kind, data: (damaged(rng, cases), True))
    cases = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*/*.eml"))]
    rng, rounds, read = random.Random(0), int(os.environ.get("FUZZ_ROUNDS", "500")), 0
    for _ in range(rounds):
        raw = damaged(rng, cases)
        with suppress(RefusedMail):
            message = parse_message(raw)
            names = [file.name for file in message.attachments]
            shown = [
                message.subject,
                message.from_name,
                message.from_address,
                message.text,
                message.seen_text,
            ]
            assert b"\0" not in "".join([*shown, *names, *tokenise(message)]).encode(), raw
            if message.html:
                sanitise(message).document.encode()
            read += 1
    assert read > rounds / 2
