"""Makes a stage of reading fail, on mail that holds a certain word."""

from pkgutil import resolve_name

from mailfilter.mail import faults

POISON = "hemlock"


def poisoned(raw):
    """The same message, with the word in its sender, subject, date and body."""
    header, _, body = raw.partition(b"\n\n")
    word = POISON.encode()
    header = header.replace(b"From: ", b"From: %b " % word).replace(b"Subject: ", b"Subject: %b " % word)
    return b"Date: %b\n%b\n\n%b\n%b\n" % (word, header, body, word)


def break_stage(monkeypatch, name="mailfilter.mail.tokens.unmasking.close_up"):
    working = resolve_name(name)

    def broken(*arguments, **keywords):
        if POISON in repr([getattr(one, "raw", one) for one in arguments]):
            raise ValueError(POISON)
        return working(*arguments, **keywords)

    monkeypatch.setattr(name, broken)
    monkeypatch.setattr(faults.logger, "filters", [])
