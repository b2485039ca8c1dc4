import gettext
import shutil
import subprocess
import sys

import polib
import pytest
from django.utils import translation

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import Limits
from mailfilter.mail.parse import parse_message
from mailfilter.web.refusals import reason_of
from tests.support.services import require
from tests.support.site import ROOT

CATALOGUE = "mailfilter/locale/ja/LC_MESSAGES/django"


def test_every_string_of_the_interface_has_a_translation(tmp_path):
    require("xgettext")
    for folder in ("mailfilter", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    script = "from django.conf import settings as s; s.configure(LOCALE_PATHS=['mailfilter/locale']); "
    script += "import django; django.setup(); "
    script += "from django.core.management import call_command; call_command('makemessages', locale=['ja'])"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    entries = polib.pofile(str(tmp_path / f"{CATALOGUE}.po"))
    assert [entry.msgid for entry in entries if not entry.obsolete and not entry.translated()] == []


def test_the_compiled_catalogue_is_up_to_date():
    with (ROOT / f"{CATALOGUE}.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for entry in polib.pofile(str(ROOT / f"{CATALOGUE}.po")):
        if not entry.msgctxt:
            found = (
                compiled.ngettext(entry.msgid, entry.msgid_plural, 2)
                if entry.msgid_plural
                else compiled.gettext(entry.msgid)
            )
            assert found == (entry.msgstr or entry.msgstr_plural[0])


def test_pages_follow_the_browsers_language(client, owner):
    client.force_login(owner)
    assert "サンプルメールで試す" in client.get("/inbox/", headers={"Accept-Language": "ja-JP,ja;q=0.9"}).text
    assert "Try with sample mail" in client.get("/inbox/", headers={"Accept-Language": "en-GB"}).text


@pytest.mark.parametrize(
    "raw", [b"", b"%PDF-1.7", b"!BDN", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"a note", b"x" * 200]
)
def test_the_reason_for_refusing_a_file_is_translated(raw):
    with pytest.raises(RefusedMail) as refusal:
        parse_message(raw, Limits(message_bytes=100))
    with translation.override("ja"):
        reason = reason_of({"code": refusal.value.code, "values": refusal.value.values})
    assert reason.endswith("。") and " is " not in reason
