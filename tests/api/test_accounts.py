from mailfilter.imap.errors import Cause
from mailfilter.models import MailAccount
from mailfilter.triage.sync.mail_accounts import note_failure, note_success
from tests.support.mail import deliver, ham_mail


def test_own_accounts_are_listed_with_their_state_and_no_secret(api, owner, outsider):
    MailAccount.objects.create(owner=outsider, host="localhost", username="bob")
    account = MailAccount.objects.create(owner=owner, host="localhost", encrypted_password="sealed")
    [listed] = api.get("accounts/")["results"]
    assert (listed["state"], listed["failure"]) == ("first_sync", None) and "sealed" not in str(listed)
    note_failure(account, Cause.BUSY, "Full")
    [listed] = api.get("accounts/")["results"]
    assert (listed["state"], listed["failure"], listed["alert"]) == ("failing", "busy", "Full")
    note_success(account)
    [listed] = api.get("accounts/")["results"]
    assert (listed["state"], listed["alert"]) == ("watching", "")


def test_a_message_names_its_account(api, owner, message):
    account = MailAccount.objects.create(owner=owner, host="localhost")
    inbox = account.remote_folders.create(name="INBOX", role="inbox")
    inbox.copies.create(uid=1, message=message, size=1, is_seen=False, agreed_read=False)
    expected = {message.pk: account.pk, deliver(owner, ham_mail()).pk: None}
    for listed in (api.get("messages/")["results"], api.get("changes/")["changed"]):
        assert {one["id"]: one["account"] for one in listed} == expected
    assert api.get(f"messages/{message.pk}/")["account"] == account.pk
