import pytest
from django.urls import reverse

from mailfilter.models import Rule
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.web.paging import ROWS_A_PAGE

RULE = {"effect": "block", "scope": "address", "value": "Shop <Ads@Example.com>", "next": "/spam/"}


def test_a_rule_added_from_another_page_goes_back_there(signed_in, owner):
    assert signed_in.post(reverse("add-rule"), RULE).url == "/spam/"
    assert list(owner.rules.values_list("effect", "value")) == [("block", "ads@example.com")]


@pytest.mark.parametrize("bad", [{"value": "nobody"}, {"value": ""}, {"scope": "moon"}, {"effect": "eat"}])
def test_a_bad_rule_is_a_notice(signed_in, owner, bad):
    page = signed_in.post(reverse("add-rule"), RULE | bad | {"next": reverse("rules")}, follow=True)
    assert [notice.level_tag for notice in page.context["messages"]] == ["error"]
    assert not owner.rules.exists()


def test_the_rules_page_keeps_a_refused_value(signed_in):
    page = signed_in.post(reverse("rules"), RULE | {"value": "nobody"})
    assert "Give one address" in page.text
    assert 'value="nobody"' in page.text


def test_rules_are_paged_and_an_emptied_page_shows_the_last(signed_in, owner):
    oldest, *_ = [add_rule(owner, "block", "domain", f"d{n}.example") for n in range(ROWS_A_PAGE + 1)]
    second = reverse("rules") + "?page=2"
    assert list(signed_in.get(second).context["page"]) == [oldest]
    page = signed_in.post(reverse("delete-rule", args=[oldest.pk]), {"next": second}, follow=True)
    assert len(page.context["page"]) == owner.rules.count() == ROWS_A_PAGE


@pytest.mark.parametrize("route", ["rules", "add-rule", "dashboard-rules"])
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("amazon", ["amazon"]),
        ("*.CO.JP", ["co.jp"]),
        ("gmail.com", ["gmail.com"]),
        ("spammer@gmail.com", ["spammer@gmail.com", "gmail.com"]),
    ],
)
def test_a_doubtful_domain_waits_for_an_answer(client, outsider, route, typed, offered):
    client.force_login(outsider)
    page = client.post(reverse(route), RULE | {"scope": "domain", "value": typed})
    answers = page.context["question"].answers
    assert [answer.value for answer in answers] == offered and not Rule.objects.exists()
    chosen = {"scope": answers[-1].scope, "value": answers[-1].value}
    client.post(reverse(route), RULE | chosen | {"confirmed": "1"})
    assert list(Rule.objects.values("scope", "value")) == [chosen]


def test_a_rule_cannot_file_in_another_users_folder(signed_in, outsider):
    signed_in.post(reverse("add-rule"), RULE | {"effect": f"file-{create_folder(outsider, 'Theirs').pk}"})
    assert not Rule.objects.exists()


def test_filing_a_blocked_sender_says_that_the_block_stands(signed_in):
    signed_in.post(reverse("rules"), RULE)
    assert "until you delete" in signed_in.post(reverse("rules"), RULE | {"effect": "keep"}, follow=True).text
