from mailfilter.triage.classifier.reading import read


def test_mail_past_the_nesting_limit_is_read_for_storing():
    opening = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    incoming = read(b"".join(opening % (level, level) for level in range(51)) + b"\nwatches")
    assert "watches" in incoming.tokens
    assert incoming.parsed.is_past_limits
