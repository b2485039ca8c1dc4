from mailfilter.mail.parsed import Attachment, Correspondent, Markup, ParsedMessage
from mailfilter.mail.tokens import TokenName, TokenSource, describe_token, tokenise


def test_every_source_is_described_with_its_word_and_field():
    message = ParsedMessage(
        subject="Hello!",
        from_name="Ann",
        to=(Correspondent("Bob", ""),),
        headers=(("x-mailer", "Mutt"),),
        text="lunch",
        markup=Markup(("a",), (("target", "top"),), ("http://example.com",)),
        part_types=("text/html",),
        charsets=("UTF-8",),
        attachments=(Attachment("Menu.PDF", "application/pdf", b""),),
    )
    assert {describe_token(token) for token in tokenise(message)} >= {
        TokenName(TokenSource.BODY, "lunch"),
        TokenName(TokenSource.SUBJECT, "hello"),
        TokenName(TokenSource.PUNCTUATION, "!", "subject"),
        TokenName(TokenSource.SENDER, "ann"),
        TokenName(TokenSource.RECIPIENT, "bob"),
        TokenName(TokenSource.HEADER_PRESENT, "x-mailer", "x-mailer"),
        TokenName(TokenSource.HEADER_VALUE, "mutt", "x-mailer"),
        TokenName(TokenSource.LINK, "example.com"),
        TokenName(TokenSource.HTML_TAG, "a"),
        TokenName(TokenSource.HTML_ATTRIBUTE, "top", "target"),
        TokenName(TokenSource.PART_TYPE, "text/html"),
        TokenName(TokenSource.CHARSET, "utf-8"),
        TokenName(TokenSource.ATTACHMENT_TYPE, ".pdf"),
    }


def test_body_text_cannot_pose_as_another_source():
    tokens = tokenise(ParsedMessage(text="subject:hello from：ann subject"))
    assert [describe_token(token) for token in tokens] == [
        TokenName(TokenSource.LANGUAGE, "latin:en"),
        *(
            TokenName(source, word)
            for source in (TokenSource.OPENING, TokenSource.BODY)
            for word in ("subject", "hello", "from", "ann")
        ),
        TokenName(TokenSource.PUNCTUATION, ":", "body"),
    ]


def test_a_token_of_an_unknown_source_is_kept_whole():
    assert describe_token("older:word").word == "older:word"
