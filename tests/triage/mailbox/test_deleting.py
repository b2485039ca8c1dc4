import pytest
from django.test import Client

from mailfilter.models import Door, SenderCount, TokenCount
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.auditing import discrepancies
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver, make_mail


@pytest.mark.parametrize(
    ("way", "left"),
    [("page", {"spam"}), ("", {"spam"}), ("?forget=true", set()), ("?forget=false", {"spam", "ham"})],
)
def test_good_mail_takes_what_it_taught_with_it_and_spam_does_not(owner, client, way, left):
    ids = []
    for label in ("ham", "spam"):
        ids.append(deliver(owner, make_mail("Note", f"secret{label}", f"a@secret{label}.example")).pk)
        correcting.label(owner, ids[-1:], label, Door.WEB)
    learn_all(owner.pk)
    correcting.move(owner, ids, "trash", Door.WEB)
    if way == "page":
        client.force_login(owner)
        form = {"do": "delete", "ids": ids}
        assert "forgets what good mail taught" in client.post("/messages/act/?in=trash", form).text
        client.post("/messages/act/?in=trash", form | {"confirmed_at": 10**9})
    else:
        api = Client(headers={"Authorization": f"Bearer {issue_token(owner, 'test')}"})
        for one in ids:
            api.delete(f"/api/v1/messages/{one}/{way}")
    assert not owner.messages.exists() and not discrepancies(classifier_of(owner.pk).pk)
    for rows in (TokenCount.objects.values_list("token"), SenderCount.objects.values_list("key")):
        assert {label for label in ("ham", "spam") if f"secret{label}" in str(list(rows.all()))} == left
