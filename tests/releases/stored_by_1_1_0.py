"""Runs in the Django shell of an empty site: stores lessons as 1.1.0 did, migrates, and reports on them."""

import io
import json
import zlib
from email.message import EmailMessage
from zipfile import ZipFile

import zstandard
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from mailfilter.backups.saving import back_up
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Lesson, Original, Reading
from mailfilter.triage.core import jobs
from mailfilter.triage.mailbox.searching import search
from mailfilter.triage.mailbox.threads import THREADING
from tests.releases.stored_by_1_0_0 import OldSite
from tests.support.mail import make_mail

SHARED = "\n".join(f"shared{number}会議" for number in range(50))
FACTS = json.dumps({"note": SHARED[:99]}, ensure_ascii=False)
MESSAGES = 205  # more than one batch
DICTIONARY_ID = 2**61 + 5


def tokens_of(number):
    return f"{SHARED}\nown{number}"


def frame(data, dictionary=None):
    content = dictionary and zstandard.ZstdCompressionDict(dictionary, zstandard.DICT_TYPE_RAWCONTENT)
    ending = (DICTIONARY_ID if dictionary else 0).to_bytes(8)
    return zstandard.ZstdCompressor(dict_data=content).compress(data) + ending


def execute(query, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)


def store(site, number):
    raw, tokens = make_mail(f"subject{number}"), tokens_of(number)
    message = site.store(str(number), "api", raw=raw)
    execute("UPDATE mailfilter_original SET raw = %s WHERE message_id = %s", frame(raw), message.pk)
    checksum = zlib.crc32(tokens.encode())
    version = {"tokeniser_version": TOKENISER_VERSION}
    site.add("Reading", message=message, tokens="", lesson_checksum=checksum, **version)
    taught = {"digest": message.digest, "label": "ham", "weight": 1, "tokens": tokens, "facts": FACTS}
    lesson = site.add("Lesson", classifier=site.classifier, message=message, **taught, **version)
    if connection.vendor == "sqlite":
        frames = [frame(text.encode(), SHARED.encode()) for text in (tokens, FACTS)]
        change = "UPDATE mailfilter_lesson SET tokens = %s, facts = %s, dictionary_id = %s WHERE id = %s"
        execute(change, *frames, DICTIONARY_ID, lesson.pk)


def store_attachment(site):
    mail = EmailMessage()
    mail.add_attachment(b"x", "application", "pdf", filename="お見積り.pdf")
    message = site.store("files", "api", raw=mail.as_bytes())
    execute(
        "UPDATE mailfilter_message SET has_attachments = (id = %s), needs_threading = %s", message.pk, False
    )


def migrate_and_report():
    site = OldSite(("mailfilter", "0023_request_counts"))
    dictionary = {"id": DICTIONARY_ID, "lesson_count": 100, "content": SHARED.encode()}
    site.add("CompressionDictionary", classifier=site.classifier, **dictionary)
    for number in range(MESSAGES):
        store(site, number)
    store_attachment(site)
    back_up(backup := io.BytesIO())
    call_command("migrate", verbosity=0)
    print(
        json.dumps({"backed_up": ZipFile(backup).read("tables/mailfilter_lesson.jsonl").count(b"shared49")})
    )


def report():
    """In a new process, which has never seen the dictionary."""
    found = {
        "lessons": list(Lesson.objects.order_by("pk").values_list("tokens", "facts")),
        "readings": [reading.tokens for reading in Reading.objects.order_by("pk")],
        "original": Original.objects.earliest("pk").raw.decode(),
    }
    owner = User.objects.get()
    jobs.run(THREADING, owner.pk)
    print(json.dumps(found | {"by_file_name": search(owner, "filename:見積もり").count()}))
