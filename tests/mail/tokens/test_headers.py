import pytest

from mailfilter.mail.parsed import Correspondent, ParsedMessage
from mailfilter.mail.tokens import TokenSource, describe_token, tokenise


def header(name, value):
    return [token for token in tokenise(ParsedMessage(headers=((name, value),))) if token != "form:letter"]


def test_a_field_gives_its_name_and_its_words():
    assert header("x-mailer", "Mutt") == ["has:x-mailer", "shape:x-mailer:x", "header:x-mailer:mutt"]


def test_correspondents_give_their_names_addresses_and_domains():
    message = ParsedMessage(
        from_name="山田", from_address="Yamada@Example.jp", cc=(Correspondent("", "ann@example.org"),)
    )
    assert {"from:山田", "from:yamada@example.jp", "from:@example.jp", "to:ann@example.org"} <= set(
        tokenise(message)
    )


@pytest.mark.parametrize(
    "name",
    [
        "x-spam-status",
        "x-spam",
        "x-bogosity",
        "x-rspamd-score",
        "x-mailfilter-verdict",
        "x-microsoft-antispam",
        "x-forefront-antispam-report",
        "x-ms-exchange-organization-scl",
        "x-dspam-result",
        "x-crm114-status",
        "x-example-mailscanner",
        "status",
        "x-status",
        "x-keywords",
        "x-uid",
        "x-mozilla-status2",
        "x-gmail-labels",
        "x-gm-thrid",
    ],
)
def test_verdicts_and_mailbox_state_are_never_tokens(name):
    assert header(name, "Yes, junk") == []


def test_a_list_command_counts_only_as_being_there():
    assert header("list-help", "<mailto:help@lists.example.org>") == ["has:list-help"]


@pytest.mark.parametrize(
    "tag",
    [
        "[SPAM]",
        "【迷惑メール】",
        "［SPAM］",
        "SPAM:",
        "[Spam-Low]",
        "***SPAM***",
        "{Spam?}",
        "[迷惑メール]",
        "[SPAM 7.5]",
    ],
)
def test_a_verdict_written_into_the_subject_is_not_a_token(tag):
    assert tokenise(ParsedMessage(subject=f"{tag} Tinned spam")) == tokenise(
        ParsedMessage(subject="Tinned spam")
    )


@pytest.mark.parametrize(
    ("name", "template"), [("date", "{}"), ("received", "from relay.example.org; {}"), ("x-sent", "at {}")]
)
def test_the_date_makes_no_difference(name, template):
    dates = [
        "Mon, 2 Sep 2002 10:11:12 +0100",
        "Friday, 25 December 2026 23:59:00 -0800",
        "2024-03-01 08:00:00",
    ]
    assert len({tuple(header(name, template.format(date))) for date in dates}) == 1


@pytest.mark.parametrize("name", [*TokenSource, "from:x", "header:received", "a b", ""])
def test_a_made_up_field_cannot_pose_as_another_source(name):
    sources = {describe_token(token).source for token in header(str(name), "example.com")}
    assert sources <= {TokenSource.HEADER_PRESENT, TokenSource.HEADER_VALUE, TokenSource.HEADER_SHAPE}


def test_the_route_gives_pairs_of_words_but_no_queue_id_or_time():
    tokens = header("received", "from a.example by b.example id 17k0042; Tue, 1 Sep 2026 09:00:00 +0000")
    pairs = ["from a.example", "a.example by", "by b.example", "b.example id"]
    assert [token for token in tokens if token.startswith("route:")] == [f"route:{pair}" for pair in pairs]
