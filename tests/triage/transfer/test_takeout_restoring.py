import json
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.management import call_command
from django.utils import timezone

from mailfilter import tasks
from mailfilter.models import Door, Lesson, MailImport, Unsubscription
from mailfilter.triage.accounts.preferences import Preferences, preferences_of, set_preferences
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.tracing import ignored_tokens, set_ignored
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.snoozing import snooze
from mailfilter.triage.transfer import removing, uploads
from mailfilter.triage.transfer.takeout import takeout
from tests.support.mail import answer, deliver, ham_mail, spam_mail


@pytest.fixture
def download(owner):
    ham = [deliver(owner, ham_mail(number)).pk for number in range(6)]
    spam = [deliver(owner, spam_mail(number)).pk for number in range(3)]
    add_rule(owner, "file", "domain", "bad.example", create_folder(owner, "Empty"))
    add_rule(owner, "keep", "list", "news.example")
    correcting.move(owner, ham[:3], create_folder(owner, "Junk/仕事"), Door.WEB)
    correcting.move(owner, ham[2:3], "inbox", Door.WEB)
    correcting.move(owner, ham[3:4], "archive", Door.WEB)
    correcting.label(owner, spam, "spam", Door.WEB)
    correcting.move(owner, spam[:1], "trash", Door.WEB)
    add_rule(owner, "block", "domain", "bad.example")
    learn_all(owner.pk)
    delete_messages(owner, [ham[0], spam[1]], forget=False)
    return b"".join(takeout(owner))


def everything(user):
    names = {folder.label: folder.name for folder in user.folders.all()}
    fields = ("digest", "label", "place", "folder__name", "is_read")
    lessons = Lesson.objects.filter(classifier__owner=user)
    return (
        set(user.messages.values_list(*fields)),
        {(one.digest, names.get(one.label, one.label)) for one in lessons},
        set(names.values()),
        set(user.rules.values_list("effect", "scope", "value", "folder__name")),
    )


def imported(user, content):
    mail_import = uploads.upload(user, [("mine.zip", BytesIO(content))], keep_folders=True)
    tasks.run_upload(mail_import.pk)
    return MailImport.objects.get(pk=mail_import.pk)


def rewritten(content, change):
    result = BytesIO()
    with ZipFile(BytesIO(content)) as old, ZipFile(result, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            if "json" in name:
                lines = (change(name, json.loads(line)) for line in data.splitlines())
                data = "".join(json.dumps(line) + "\n" for line in lines)
            new.writestr(name, data)
    return result.getvalue()


def test_a_download_comes_back_whole_and_can_be_removed(owner, outsider, download):
    done = imported(outsider, download)
    assert (done.status, done.problems, done.labelled) == ("done", [], 6)
    assert everything(outsider) == everything(owner)
    again = imported(outsider, download)
    removing.request_removal(again)
    learn_all(outsider.pk)
    assert everything(outsider) == everything(owner)
    removing.request_removal(done)
    assert not any(everything(outsider))


def test_the_command_takes_a_download_without_the_fields_added_since_1_0_0(
    owner, outsider, download, tmp_path
):
    def older(_name, fields):
        return {key: value for key, value in fields.items() if key not in ("is_sent", "tokeniser_version")}

    (tmp_path / "mine.zip").write_bytes(rewritten(download, older))
    call_command("import_mail", outsider.username, tmp_path / "mine.zip", "--dry-run")
    assert not any(everything(outsider))
    call_command("import_mail", outsider.username, tmp_path / "mine.zip")
    assert everything(outsider) == everything(owner)


def test_snoozes_stars_categories_and_stopped_waiting_come_back(owner, outsider):
    snoozed, starred = (deliver(owner, ham_mail(number)).pk for number in range(2))
    snooze(owner, [snoozed], timezone.now().replace(microsecond=0) + timedelta(3), Door.WEB)
    correcting.set_starred(owner.pk, [starred], True)
    correcting.categorise(owner, [starred], "updates", Door.WEB)
    add_rule(owner, "newsletters", "domain", "shop.example")
    receive_all(owner, [Arrival(read(answer()), direction="sent")], Door.IMPORT)
    owner.messages.filter(is_sent=True).update(needs_no_answer=True)
    assert imported(outsider, b"".join(takeout(owner))).problems == []
    marks = ("digest", "place", "snoozed_until", "is_starred", "category_label", "needs_no_answer")
    assert set(outsider.messages.values_list(*marks)) == set(owner.messages.values_list(*marks))
    assert outsider.rules.get().effect == "newsletters"


def test_settings_and_ignored_words_come_back_but_replace_nothing_and_delete_nothing(owner, outsider):
    saved = Preferences(7.5, True, 1, None, shares_learning=False, digest="weekly", shows_tabs=False)
    set_preferences(owner, saved)
    set_ignored(owner, "bonus", True)
    deliver(owner, ham_mail())
    set_preferences(outsider, replace(preferences_of(outsider), spam_threshold=9))
    set_ignored(outsider, "agenda", True)
    correcting.label(outsider, [deliver(outsider, spam_mail()).pk], "spam", Door.WEB)
    imported(outsider, b"".join(takeout(owner)))
    expected = replace(preferences_of(owner), spam_threshold=9, keep_spam_days=30)
    assert asdict(preferences_of(outsider)) == asdict(expected)
    assert ignored_tokens(outsider) == ["agenda", "bonus"]


@pytest.mark.parametrize(
    "nonsense",
    [
        {"settings": {"spam_threshold": "nan"}, "ignored_words": "word"},
        {"settings": {"keep_spam_days": ""}, "ignored_words": ["\0"]},
        {"settings": {"digest": [1]}},
        {"settings": 1},
    ],
)
def test_nonsense_among_the_settings_is_named_and_changes_none(owner, outsider, nonsense):
    deliver(owner, ham_mail())
    done = imported(outsider, rewritten(b"".join(takeout(owner)), lambda _name, line: line | nonsense))
    assert (done.imported, [problem["code"] for problem in done.problems]) == (1, ["takeout_damaged"])
    assert asdict(preferences_of(outsider)) == asdict(preferences_of(owner)) and not ignored_tokens(outsider)


@pytest.mark.slow
@pytest.mark.parametrize("nonsense", [None, [[1]], {"a": 1}, "\ud800\0", 10**30])
@pytest.mark.parametrize("keys", [("label", "rules"), ("tokens", "received_at"), ("digest", "folders")])
def test_nonsense_in_its_json_is_named_and_the_mail_still_comes(outsider, download, keys, nonsense):
    done = imported(outsider, rewritten(download, lambda _name, line: line | dict.fromkeys(keys, nonsense)))
    assert (done.status, done.imported) == ("done", 7)
    assert {problem["code"] for problem in done.problems} == {"takeout_damaged"}
    assert not Lesson.objects.filter(classifier__owner=outsider).exists()


def test_unsubscriptions_come_back_once_and_nonsense_among_them_is_named(owner, outsider):
    left = {
        "sender_key": "news@shop.example",
        "list_key": "",
        "accepted_at": datetime(2026, 1, 2, tzinfo=UTC),
    }
    Unsubscription.objects.create(owner=owner, **left)
    deliver(owner, ham_mail())
    content = b"".join(takeout(owner))
    damaged = rewritten(content, lambda _name, line: line | {"unsubscriptions": [{"sender_key": "\0"}]})
    assert [problem["code"] for problem in imported(outsider, damaged).problems] == ["takeout_damaged"]
    assert imported(outsider, content).problems == imported(outsider, content).problems == []
    assert list(Unsubscription.objects.filter(owner=outsider).values(*left)) == [left]
