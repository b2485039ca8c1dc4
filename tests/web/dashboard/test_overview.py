import pytest

from mailfilter.models import Door, Folder, MailAccount
from mailfilter.triage.classifier import learning
from mailfilter.triage.mailbox import correcting
from mailfilter.web.dashboard.charts import PLANS
from tests.support.mail import deliver, make_mail

ADDRESSES = ["/dashboard/", *(f"/dashboard/charts/{name}.svg" for name in PLANS)]


@pytest.mark.parametrize("address", ADDRESSES)
def test_only_staff_get_anything(client, owner, address):
    assert client.get(address).url.startswith("/login/")
    client.force_login(owner)
    assert client.get(address).status_code == 403


def test_only_staff_have_the_link(client, owner, outsider):
    client.force_login(owner)
    assert "/dashboard/" not in client.get("/inbox/").text
    client.force_login(outsider)
    assert "/dashboard/" in client.get("/inbox/").text


def test_nothing_of_anothers_mail_is_shown(client, owner, outsider):
    message = deliver(owner, make_mail("zebra subject", "zebra", "Zebra <zebra@zebra.example>"))
    correcting.move(owner, [message.pk], Folder.objects.create(owner=owner, name="zebra"), Door.WEB)
    for classifier in owner.classifiers.all():
        learning.learn(classifier.pk)
    MailAccount.objects.create(owner=owner, host="zebra.example", username="zebra", failure="password")
    client.force_login(outsider)
    for address in ADDRESSES:
        response = client.get(address, {"user": owner.pk})
        assert response.status_code == 200
        assert "zebra" not in response.text.lower()


def test_an_empty_site_says_what_will_come(client, outsider):
    client.force_login(outsider)
    page = client.get("/dashboard/").text
    assert "No mail in this period" in page
    assert "<figure" not in page


@pytest.mark.parametrize("query", ["days=0", "days=", "user=999", "user=x", f"user={10**30}", "imports=%00"])
def test_a_choice_that_is_not_offered_is_named_as_such(client, outsider, query):
    client.force_login(outsider)
    assert "no such period or user" in client.get(f"/dashboard/?{query}").text
    assert client.get(f"/dashboard/charts/mail.svg?{query}").status_code == 404
