from itertools import product

from rest_framework.test import APIClient

from mailfilter.models import Door
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from tests.mail.test_attached_files import carrying, docx
from tests.support.mail import SPAM_WORDS, deliver, train

PITCH = "在宅で簡単に月収百万円。今だけ無料で副業を始めませんか。審査なしで即日融資。至急登録してください。"


def sent_by(sender, *files):
    message = carrying(*files, body="添付をご確認ください。")
    message.replace_header("From", sender)
    return message.as_bytes()


def test_a_strangers_file_counts_and_is_named_in_the_explanation(taught, client):
    message = deliver(taught, sent_by("kubo@yuki.example", ("<案内>.docx", docx(PITCH))))
    assert message.verdict == "spam"
    client.force_login(taught)
    api = APIClient(headers={"Authorization": f"Bearer {issue_token(taught, 'test')}"})
    groups = api.get(f"/api/v1/messages/{message.pk}/explanation/").json()["groups"]
    files = {token: clue["file"] for one in groups for clue in one["clues"] for token in clue["tokens"]}
    assert (files["副業"], files["確認"]) == ("<案内>.docx", "")
    page = client.get(f"/messages/{message.pk}/?clues=wording").text
    assert "In the attachment <bdi>&lt;案内&gt;.docx</bdi>" in page


def test_a_colleagues_file_has_no_say(taught):
    short, long = (sent_by("ichiro@mihon.example", ("a.txt", text.encode())) for text in (" ", PITCH * 200))
    assert classify(taught, long).log_odds == classify(taught, short).log_odds < 0


def test_not_spam_moves_a_message_whose_long_file_will_no_longer_count(owner):
    train(owner)
    report = " ".join(map("".join, product("bcdfgh", "aeiou", "lmnprst", "x")))
    raw = carrying(("report.txt", report.encode()), body=" ".join(SPAM_WORDS)).as_bytes()
    correcting.label(owner, [deliver(owner, raw).pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert classify(owner, raw).verdict == "ham"
