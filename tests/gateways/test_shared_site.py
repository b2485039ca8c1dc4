"""The shared model on a running site, with its worker and every gateway."""

import smtplib
import subprocess

import pytest

from tests.support.mail import make_mail, spam_mail
from tests.support.services import free_port, is_listening, require, wait_for
from tests.support.site import Site

OFFER = "Zirconium amulets ward off gremlins, goblins, trolls and banshees; guaranteed by druids worldwide"


def offer(number):
    return make_mail("Amulets", f"{OFFER} code{number}x", "druid@amulets.example")


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Ann and Bob have taught their filters; Cat has not."""
    spamd, lmtp = free_port(), free_port()
    with Site(
        tmp_path_factory.mktemp("office"),
        "--spamd-port",
        spamd,
        "--lmtp-port",
        lmtp,
        MAILFILTER_SPAMD_ALLOW_TELL="on",
    ) as site:
        site.spamd_port, site.lmtp_port = spamd, lmtp
        site.users = {name: site.add_user(name) for name in ("ann", "bob", "cat")}
        site.python(
            "from tests.support.mail import train\n"
            "for name in ('ann', 'bob'): train(User.objects.get(username=name))\n"
            "User.objects.get(username='cat').addresses.create(address='cat@example.org')"
        )
        site.run("shared_model", "on")
        wait_for(lambda: is_listening(spamd) and is_listening(lmtp))
        yield site


def spamc(site, user, mail, *options):
    command = [require("spamc"), "-x", "-d", "127.0.0.1", "-p", str(site.spamd_port), "-u", user, *options]
    return subprocess.run(command, input=mail, capture_output=True, check=False).stdout


def test_a_newcomer_is_protected_at_every_door(office, tmp_path):
    cat = office.users["cat"]
    for name in ("cat", "nobody@example.org"):
        assert spamc(office, name, spam_mail(), "-y") == b"MAILFILTER_SPAM"
    assert cat.api("POST", "classify/", spam_mail())[1]["verdict"] == "spam"
    (tmp_path / "one.eml").write_bytes(spam_mail())
    assert office.run("classify", "cat", tmp_path / "one.eml").stdout.startswith("spam\t")
    with smtplib.LMTP("127.0.0.1", office.lmtp_port) as lmtp:
        lmtp.sendmail("win@lottery.example", ["cat@example.org"], spam_mail().replace(b"\n", b"\r\n"))
    assert cat.get("messages/")["results"][0]["verdict"] == "spam"


def test_two_reports_move_a_colleagues_unread_copy_and_undo_brings_it_back(office):
    cat = office.users["cat"]
    copy = cat.post_mail(offer(0))
    assert copy["place"] != "spam"
    for number, name in enumerate(("ann", "bob"), 1):
        spamc(office, name, offer(number), "-L", "spam")
    wait_for(lambda: cat.get(f"messages/{copy['id']}/")["place"] == "spam")
    [move] = cat.get("actions/?kind=rejudge")["results"]
    assert (move["message_count"], move["dismissed_at"]) == (1, None)
    assert cat.api("POST", f"actions/{move['id']}/undo/")[0] == 202
    assert cat.get(f"messages/{copy['id']}/")["place"] == copy["place"]


def test_a_backup_brings_the_shared_model_back(office, tmp_path):
    office.run("backup", tmp_path / "backup.zip")
    (tmp_path / "one.eml").write_bytes(spam_mail())
    restored = Site(tmp_path)
    restored.copy_tables()
    restored.run("restore", tmp_path / "backup.zip")
    assert "The shared model equals" in restored.run("check_counts").stdout
    assert restored.run("classify", "cat", tmp_path / "one.eml").stdout.startswith("spam\t")
