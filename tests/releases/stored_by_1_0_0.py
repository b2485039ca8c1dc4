"""Runs in the Django shell of an empty site: writes rows as 1.0.0 did, migrates, and reports on them."""

import hashlib
import json
from datetime import timedelta

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from mailfilter.models import Feedback, Message, Source
from mailfilter.triage.mailbox.sources import known_digest
from tests.support.mail import make_mail

SCHEMA = ("mailfilter", "0002_database_features")


def crlf(raw):
    return raw.replace(b"\n", b"\r\n")


def takeout(raw, labels=b"X-Gmail-Labels: Inbox\n"):
    return crlf(b"X-GM-THRID: 1785\n" + labels + raw)


class OldSite:
    def __init__(self, schema=SCHEMA):
        executor = MigrationExecutor(connection)
        executor.migrate([schema])
        self.apps = executor.loader.project_state(schema).apps
        self.owner = self.apps.get_model("auth", "User").objects.create(username="owner")
        self.add("Profile", user=self.owner)
        self.classifier = self.add("Classifier", owner=self.owner, kind="spam")
        self.names = {}

    def add(self, model, **fields):
        return self.apps.get_model("mailfilter", model).objects.create(**fields)

    def begin_import(self, name):
        return self.add("MailImport", owner=self.owner, door="import", name=name, status="done")

    def store(self, name, door, mail_import=None, *, raw=None, hashed=None):
        """`hashed` is the message without the fields that 1.0.0 left out of its digest."""
        raw, now = raw or make_mail(name), timezone.now()
        digest = hashlib.sha256(hashed or raw).hexdigest()
        self.names[digest] = name
        fields = {"size": len(raw), "received_at": now, "moved_at": now, "change": 1}
        fields |= {"verdict": "unsure", "log_odds": 0, "arrival_log_odds": 0, "place": "inbox"}
        message = self.add(
            "Message", owner=self.owner, digest=digest, door=door, mail_import=mail_import, **fields
        )
        self.add("Original", message=message, raw=raw)
        return message

    def label(self, message, label, door="import", *, verdict="unsure", by_import=None):
        """`by_import` is an import that found the message already here."""
        now, about = timezone.now(), {"message": message, "digest": message.digest}
        learned_at = now if door == "import" or not verdict else now + timedelta(seconds=1)
        if by_import:
            done = {"kind": "label", "label": label, "door": door, "mail_import": by_import}
            before, after = ({"label": one, "folder_label": ""} for one in (message.label, label))
            action = self.add("Action", owner=self.owner, **done)
            self.add("Step", action=action, before=before, after=after, **about)
        about |= {"classifier": self.classifier, "label": label}
        self.add("Feedback", door=door, verdict=verdict, created_at=now, learned_at=learned_at, **about)
        message.lessons.all().delete()
        self.add("Lesson", mail_import=message.mail_import, weight=0, tokeniser_version=1, **about)
        message.label = label
        message.save()
        return message


def _fill(old):
    first = old.begin_import("first")
    shared, gone = (old.label(old.store(name, "import", first), "ham") for name in ("shared", "gone"))
    bare, again = (old.store(name, "import", first) for name in ("bare", "labelled by a removed import"))
    synced = old.store("synced, then imported", "imap")
    old.label(old.store("synced", "imap"), "ham")

    second = old.begin_import("second")
    for message in (shared, gone, bare, synced):
        old.label(message, "spam", by_import=second)
    gone.delete()
    removed = old.begin_import("removed")
    old.label(old.label(again, "spam", by_import=removed), "")
    removed.delete()

    old.label(old.label(old.store("corrected", "api"), "spam", "web"), "spam", "web", verdict="")
    old.store("LF twin", "api", raw=make_mail("twin"))
    old.store("CRLF twin", "api", raw=crlf(make_mail("twin")))
    old.store("plain", "api")
    old.store("Takeout", "api", raw=takeout(make_mail("Takeout")), hashed=takeout(make_mail("Takeout"), b""))


def migrate_and_report():
    old = OldSite()
    _fill(old)
    call_command("migrate", verbosity=0)
    report = {"messages": Message.objects.count(), "sources": {}, "feedback": {}, "recognised": {}}
    for key, rows in (
        ("sources", Source.objects.values_list("digest", "door", "mail_import__name", "label")),
        ("feedback", Feedback.objects.values_list("digest", "kind", "mail_import__name")),
    ):
        for digest, *facts in rows.order_by("pk"):
            report[key].setdefault(old.names[digest], []).append(facts)
    for subject in ("twin", "plain", "Takeout", "new"):
        raw = make_mail(subject)
        digests = [known_digest(old.owner.pk, form) for form in (raw, crlf(raw), takeout(raw))]
        report["recognised"][subject] = [old.names.get(digest) for digest in digests]
    print(json.dumps(report))
