import pytest
from django.urls import reverse

from mailfilter.triage.classifier.tracing import ignored_tokens


def ignore(client, token, ignored):
    fields = {"token": token, "ignored": ignored, "next": reverse("ignored-words")}
    return client.post(reverse("ignore-word"), fields, follow=True)


def test_an_ignored_word_is_listed_until_it_is_brought_back(signed_in, owner):
    assert 'name="token" value="会議"' in ignore(signed_in, "subject:会議", "1").text
    assert "counts again" in ignore(signed_in, "会議", "0").text
    assert ignored_tokens(owner) == []


@pytest.mark.parametrize(
    ("token", "ignored"), [("x" * 1000, "1"), ("", "1"), ("a\0", "1"), ("word", "maybe")]
)
def test_a_bad_request_is_a_notice(signed_in, owner, token, ignored):
    assert [notice.level_tag for notice in ignore(signed_in, token, ignored).context["messages"]] == ["error"]
    assert ignored_tokens(owner) == []
