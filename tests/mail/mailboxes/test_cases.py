"""Whole mailboxes as mail programs save them, and the same with damage."""

import json
import random
from io import BytesIO
from pathlib import Path

import pytest
from django.core.management import call_command

from mailfilter.mail.mailboxes import FoundMessage, find_messages, messages_in_file
from mailfilter.mail.parse import parse_message
from mailfilter.models import MailImport, Message

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "mailboxes.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_a_mailbox_is_imported_as_its_program_meant_it(owner, name):
    case = CASES[name]
    for path in case["import"]:
        call_command("import_mail", owner.username, str(FOLDER / path), "--label-by-folder")
    assert not any(one.problems for one in MailImport.objects.all())
    stored = {message.subject: message for message in Message.objects.all()}
    for subject in case.get("may_be_in_trash", []):
        deleted = stored.pop(subject)
        assert (deleted.place, deleted.label or None) == ("trash", None)
    assert Message.objects.count() - len(case.get("may_be_in_trash", [])) == case["count"]
    found = [parse_message(one.raw) for one in find_messages(FOLDER / case["import"][0])]
    parsed = {message.subject: message for message in found}
    for expected in case["messages"]:
        message = stored[expected["subject"]]
        assert (message.label or None) == expected["label"]
        assert message.is_read == expected.get("is_read", message.is_read)
        assert message.place == expected.get("place", message.place)
        for text in expected.get("text_contains", []):
            assert text in parsed[message.subject].text
        if sizes := expected.get("attachment_sizes"):
            assert {one.name: len(one.content) for one in parsed[message.subject].attachments} == sizes


def damaged(sound, chance):
    content = bytearray(sound)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(content) + 1), chance.randrange(len(sound))
        insert = chance.choice([b"", b"\xff\xff", b"\n.\n", b"\nFrom - \n", b"9", sound[other : other + 60]])
        content[at : at + chance.choice([0, len(insert), len(insert), 40])] = insert
    return bytes(content)


def test_a_damaged_mailbox_gives_messages_or_reasons_and_never_raises():
    chance = random.Random(1)
    for path in sorted(path for path in FOLDER.rglob("*") if path.is_file()):
        sound = path.read_bytes()
        for _ in range(40):
            found = list(messages_in_file(BytesIO(damaged(sound, chance)), path.name))
            assert found and all(isinstance(one, FoundMessage) or one.code for one in found)
