from io import BytesIO

import pytest
from django.utils import translation

from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes import messages_in_file
from mailfilter.mail.refusals import Refusal
from mailfilter.models import Door, MailImport
from mailfilter.triage.transfer.importing import import_messages
from mailfilter.web.refusals import reason_of

VALUES = {"limit": 20_000, "limit_bytes": MEGABYTE, "detail": "EIO"}


@pytest.fixture
def mail_import(owner):
    return MailImport.objects.create(owner=owner, door=Door.IMPORT, name="mail")


def page(client, mail_import, language):
    client.force_login(mail_import.owner)
    return client.get(f"/imports/{mail_import.pk}/", headers={"Accept-Language": language}).text


def test_the_import_page_gives_a_refusal_and_its_limit_in_the_readers_language(client, mail_import):
    file = BytesIO(b"x" * (MEGABYTE + 1))
    import_messages(mail_import, messages_in_file(file, "big.eml", Limits(message_bytes=MEGABYTE)))
    assert "メールがサイズの上限（1 MB）を超えています。" in page(client, mail_import, "ja")
    assert "The message is larger than the size limit of 1 MB." in page(client, mail_import, "en")


@pytest.mark.parametrize(
    "more", [{}, {"code": "unknown", "values": {}}, {"code": "too_many_parts", "values": {}}]
)
def test_a_problem_without_a_usable_code_is_shown_as_stored(client, mail_import, more):
    problems = [{"name": "a.eml", "reason": "The file is empty.", **more}]
    MailImport.objects.update(problems=problems, refused=1, status="done")
    assert "The file is empty." in page(client, mail_import, "ja")


@pytest.mark.parametrize("refusal", Refusal, ids=lambda refusal: refusal.code)
def test_every_code_has_a_translation(refusal):
    with translation.override("ja"):
        assert all(translation.gettext(sentence) != sentence for sentence in refusal.sentences)
        reason = reason_of({"code": refusal.code, "values": VALUES, "reason": ""})
        assert reason.endswith("。")
