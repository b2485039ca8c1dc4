from django.urls import reverse

from mailfilter.gateways.spamd.reports import Report
from mailfilter.models import Rule
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.accounts.site_rules import add_site_rule
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.mail import deliver, ham_mail

TERMS = {"effect": "block", "scope": "domain", "value": "office.example"}


def test_staff_add_and_delete_the_sites_rules_and_reach_no_users(client, owner, outsider):
    own = add_rule(owner, "block", "domain", "zanzibar.example")
    client.force_login(outsider)
    assert client.post(reverse("dashboard-rules"), TERMS | {"value": "a b"}).context["form"].errors
    [rule] = client.post(reverse("dashboard-rules"), TERMS, follow=True).context["page"]
    assert client.post(reverse("dashboard-delete-rule", args=[own.pk])).status_code == 404
    client.post(reverse("dashboard-delete-rule", args=[rule.pk]))
    assert list(Rule.objects.all()) == [own]
    assert "office.example" in client.get(reverse("dashboard-users")).text


def test_a_user_sees_the_sites_rule_and_cannot_change_it(client, owner, outsider):
    rule = add_site_rule(outsider, **TERMS)
    client.force_login(owner)
    assert client.get(reverse("rules")).context["site_rules"] == [rule]
    assert client.post(reverse("dashboard-rules"), TERMS).status_code == 403
    assert client.post(reverse("dashboard-delete-rule", args=[rule.pk])).status_code == 403
    assert client.post(reverse("delete-rule", args=[rule.pk])).status_code == 404


def test_the_api_names_it_and_only_reads_it(client, owner, outsider):
    rule = add_site_rule(outsider, **TERMS)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {issue_token(owner, 'test')}"
    message = client.get(reverse("api:message", args=[deliver(owner, ham_mail()).pk])).json()
    assert (message["rule"], message["arrival_rule"]) == (rule.pk, TERMS | {"is_site": True})
    url = reverse("api:rule", args=[rule.pk])
    assert client.delete(url).status_code == 404
    assert client.get(url).json()["is_site"]
    assert client.get(reverse("api:site-rules")).json()["results"] == [client.get(url).json()]
    assert client.get(reverse("api:rules")).json()["results"] == []


def test_spamd_names_it(owner, outsider):
    add_site_rule(outsider, **TERMS)
    report = Report.of(classify(owner, ham_mail()))
    assert report.tests == ("MAILFILTER_SPAM", "MAILFILTER_RULE_BLOCK", "MAILFILTER_SITE_RULE")
    assert "The site's rule decided: block domain office.example" in report.text()
