from math import log1p

import pytest

from mailfilter.mail.measurements import measure
from mailfilter.mail.parsed import Attachment, Correspondent, ParsedMessage


def test_an_empty_message_measures_zero():
    assert set(measure(ParsedMessage())) == {0}


def test_counts_are_logarithms_and_shares_are_plain():
    found = measure(
        ParsedMessage(
            subject="WIN now!",
            to=(Correspondent("", "a@example.com"),),
            cc=(Correspondent("", "b@example.com"),),
            text="> AB\n\n500円！",
            html="<a href=http://a.example>link</a>",
            attachments=(Attachment("a.bin", "application/octet-stream", bytes(56)),),
        )
    )
    assert (found.size, found.links, found.recipients) == (log1p(100), log1p(1), log1p(2))
    assert (found.exclamation_marks, found.currency_signs) == (log1p(2), log1p(1))
    assert (found.capitals_share, found.subject_capitals_share, found.quoted_share) == (1, 0.5, 0.5)
    assert (found.html_share, found.digits_share) == pytest.approx((33 / 44, 3 / 11))
