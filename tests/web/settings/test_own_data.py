import io
import json
import zipfile

from django.contrib.auth.models import User

from mailfilter.mail.mailboxes import find_messages
from mailfilter.models import Door, Lesson, Message
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.mailbox import correcting, folders, rules
from mailfilter.triage.mailbox.deleting import delete_messages
from tests.support.mail import train


def test_the_download_has_all_mail_labels_and_rules_and_nobody_elses(signed_in, owner, outsider, tmp_path):
    messages = train(owner)
    train(outsider, each=7)
    correcting.move(owner, [messages[1].pk], folders.create_folder(owner, "../家族"), Door.WEB)
    delete_messages(owner, [messages[0].pk])
    rules.add_rule(owner, "block", "domain", "lottery.example")
    archive = zipfile.ZipFile(io.BytesIO(signed_in.get("/settings/data/download/").getvalue()))
    archive.extractall(tmp_path)
    assert sorted(found.raw for found in find_messages(tmp_path / "mail")) == sorted(
        map(original_bytes, messages[1:])
    )
    labels = [json.loads(line)["label"] for line in archive.open("messages.jsonl")]
    assert (labels.count("spam"), labels.count("ham")) == (5, 6)
    assert json.loads(archive.read("deleted-messages.jsonl"))["label"] == "spam"
    assert json.loads(archive.read("account.json"))["rules"][0]["value"] == "lottery.example"


def test_a_user_deletes_their_account_with_their_password(signed_in, owner, outsider):
    train(owner), train(outsider)
    assert "not your password" in signed_in.post("/settings/data/", {"password": "wrong"}).text
    page = signed_in.post("/settings/data/", {"password": "owner's password"}, follow=True)
    assert page.redirect_chain == [("/login/", 302)] and "have been deleted" in page.text
    assert (User.objects.get(), Message.objects.count(), Lesson.objects.count()) == (outsider, 12, 12)


def test_the_last_admin_cannot_leave(client, outsider):
    client.force_login(outsider)
    assert "last superuser" in client.post("/settings/data/", {"password": "outsider's password"}).text
    assert User.objects.exists()
