"""The files in deploy/, run by Debian's programs. Only paths, ports and a few names are replaced."""

import email
import re
import shlex
import shutil
import smtplib
import socket
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from mailfilter.senders.facts import GTUBE
from tests.support.dns import DnsServer, SigningKey
from tests.support.dovecot import PASSWORD, Dovecot, Mailbox
from tests.support.mail import ham_mail, make_mail, spam_mail
from tests.support.postfix import Postfix
from tests.support.services import free_port, is_listening, kill_with_children, require, wait_for
from tests.support.site import ROOT, Site

AS_ANN = "from django.contrib.auth.models import User\nann = User.objects.get(username='ann')\n"
ANN, GUEST = "ann@example.org", "guest@example.org"
OUR_HOST, STRANGER, LISTED = "192.0.2.1", "192.0.2.2", "192.0.2.3"
GROUP = "mail"  # stands in for mailfilter's
# Stops a delivery inside Dovecot, which has read the message and has yet to store it.
GATE = """
plugin {{
  sieve_global_extensions = +vnd.dovecot.pipe +vnd.dovecot.execute
  sieve_execute_bin_dir = {sieve}
  sieve_execute_exec_timeout = 60s
  sieve_before2 = {sieve}/gate.sieve
}}
"""


def shared_folder(path, group, mode):
    path.mkdir()
    shutil.chown(path, group=group)
    path.chmod(mode)
    return path


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    require("lmtp", "/usr/lib/dovecot"), require("sievec"), require("spamc")
    milter = require("spamass-milter")
    dovecot = Dovecot()
    sieve = dovecot.folder / "sieve"
    ours = {
        "8891": free_port(),
        "8893": free_port(),
        "zen.spamhaus.org": "blocklist.example",
        "/run/mailfilter": shared_folder(dovecot.folder / "sockets", GROUP, 0o2755),
        "groups = mailfilter": f"groups = {GROUP}",
        "/run/dovecot": dovecot.folder / "run",
        "/etc/dovecot/sieve": sieve,
        "user = mailfilter": "user = root",
    }

    def shipped(name):
        text = (ROOT / "deploy" / name).read_text()
        for index, theirs in enumerate(ours):
            text = text.replace(theirs, f"\0{index}\0")
        for index, value in enumerate(ours.values()):
            text = text.replace(f"\0{index}\0", str(value))
        return text

    def settings_in(name):
        return dict(word.split("=", 1) for word in shlex.split(shipped(name), comments=True))

    shutil.copytree(ROOT / "deploy/dovecot/sieve", sieve)
    for path in sieve.iterdir():
        path.write_text(shipped(f"dovecot/sieve/{path.name}"))
    (sieve / "gate.sieve").write_text('require "vnd.dovecot.execute"; if execute "gate" {}')
    (sieve / "gate").write_text(
        f"#!/bin/sh\nwhile [ -e {sieve}/closed ]; do : > {sieve}/waiting; /bin/sleep 0.05; done\n"
    )
    (sieve / "gate").chmod(0o755)
    sieve.chmod(0o777)
    with (dovecot.folder / "dovecot.conf").open("a") as configuration:
        # Debian's dovecot-lmtpd adds the protocol in a file of its own.
        configuration.write("protocols = imap lmtp\n" + shipped("dovecot/99-mailfilter.conf"))
        configuration.write(GATE.format(sieve=sieve))
    # On a real server Dovecot cannot write here, and logs an error whenever it runs an uncompiled script.
    scripts = re.findall(r"^sievec /etc/dovecot/(\S+)", (ROOT / "docs/mail-server.md").read_text(), re.M)
    for path in scripts:
        subprocess.run(
            [require("sievec"), "-c", dovecot.folder / "dovecot.conf", dovecot.folder / path], check=True
        )
    assert {"junk", "learn"} <= {path.stem for path in sieve.glob("*.svbin")}

    with ExitStack() as running:
        running.enter_context(dovecot)
        key = SigningKey("example.org")
        texts = {
            "example.org": f"v=spf1 ip4:{OUR_HOST} -all",
            "_dmarc.example.org": "v=DMARC1; p=none",
            key.name: key.record,
        }
        dns = running.enter_context(DnsServer(texts, {"3.2.0.192.blocklist.example": "127.0.0.2"}))
        recipe = "".join(shipped(f"postfix/{name}.cf") for name in ("main", "milter", "blocklist"))
        postfix = running.enter_context(Postfix(recipe, dns))
        for name, flag, port, resolver in [
            ("opendkim", "-x", ours["8891"], f"Nameservers {dns.address}"),
            ("opendmarc", "-c", ours["8893"], f"ChangeRootDirectory {postfix.queue}"),
        ]:
            lines = shipped(f"{name}.conf").splitlines()
            path = postfix.folder / f"{name}.conf"
            path.write_text(
                "\n".join([*(one for one in lines if not one.startswith("PidFile")), resolver, ""])
            )
            running.callback(kill_with_children, subprocess.Popen([require(name), "-f", flag, path]))
            wait_for(lambda port=port: is_listening(port), 20)
        ours["/var/spool/postfix/mailfilter"] = shared_folder(postfix.queue / "mailfilter", "postfix", 0o2750)
        options = settings_in("spamass-milter")["OPTIONS"].split()
        command = [milter, "-p", postfix.queue / "spamass/spamass.sock", *options]
        running.callback(
            kill_with_children, milter := subprocess.Popen(command, user="postfix", extra_groups=[GROUP])
        )
        trust = {
            "MAILFILTER_IMAP_CA_FILE": dovecot.ca_file,
            "MAILFILTER_IMAP_ALLOWED_NETWORKS": "127.0.0.1,::1",
        }
        site = running.enter_context(
            Site(tmp_path_factory.mktemp("mx"), **settings_in("mailfilter.env"), **trust)
        )
        ann = site.add_user("ann")
        site.python(
            f"{AS_ANN}from tests.support.mail import train\ntrain(ann); ann.addresses.create(address={ANN!r})"
        )
        for name in (ANN, GUEST):
            Mailbox(dovecot, name, ["Trash"])
        yield SimpleNamespace(
            dovecot=dovecot, postfix=postfix, milter=milter, site=site, ann=ann, sieve=sieve, key=key
        )


@pytest.fixture(autouse=True)
def logs(stack):
    """Shown when a test fails."""
    yield
    for path in (stack.postfix.log, stack.dovecot.folder / "log", stack.site.log):
        print(*path.read_text().splitlines()[-25:], sep="\n")


def found(stack, name, folder, mark):
    """By UID, the messages there that hold the mark."""
    messages = Mailbox(stack.dovecot, name, []).messages(folder)
    return {uid: raw for uid, (raw, _) in messages.items() if mark.encode() in raw}


def arrived(stack, name, folder, mark):
    wait_for(lambda: not stack.postfix.queued(), 90)
    return wait_for(lambda: found(stack, name, folder, mark), 10)


def move(stack, mark, source, target):
    client = Mailbox(stack.dovecot, ANN, []).client
    client.select_folder(source)
    client.move(list(found(stack, ANN, source, mark)), target)


def labels(stack, mark):
    """One for each of Ann's messages in mailfilter that hold the mark."""
    wait_for(lambda: not list(stack.site.folder.glob("**/copies/*.copy")))
    code = f"[one.label for one in ann.messages.all() if {mark.encode()} in bytes(one.original.raw)]"
    return stack.site.python(f"{AS_ANN}print(*[label or 'none' for label in {code}])").split()


def test_spam_lands_in_junk_and_good_mail_in_the_inbox_by_each_recipients_model(stack):
    refused = stack.postfix.send(b"X-Spam-Flag: NO\n" + spam_mail(1), ANN, "unknown@example.org", GUEST)
    assert {name: code for name, (code, _) in refused.items()} == {"unknown@example.org": 550}
    stack.postfix.send(b"X-Spam-Flag: YES\n" + ham_mail(2), ANN)
    for name, folder, mark, verdict, flags in [
        (ANN, "Junk", "ref1x", "spam", ["YES"]),
        (GUEST, "Junk", "ref1x", "spam", ["YES"]),
        (ANN, "INBOX", "ref2x", "ham", None),
    ]:
        [raw] = arrived(stack, name, folder, mark).values()
        message = email.message_from_bytes(raw)
        assert (message["X-Mailfilter-Verdict"], message.get_all("X-Spam-Flag")) == (verdict, flags)
        assert message.get_all("Return-Path") == ["<sender@example.com>"]
    assert labels(stack, "ref1x") == labels(stack, "ref2x") == ["none"]


def test_a_move_in_imap_teaches_the_kept_copy(stack):
    stack.postfix.send(ham_mail(3), ANN)
    arrived(stack, ANN, "INBOX", "ref3x")
    for source, target, label in [
        ("INBOX", "Junk", "spam"),
        ("Junk", "INBOX", "ham"),
        ("INBOX", "Junk", "spam"),
        ("Junk", "Trash", "spam"),
    ]:
        move(stack, "ref3x", source, target)
        assert labels(stack, "ref3x") == [label]
    stack.ann.wait_until_learned()


def test_a_forgery_of_our_own_domain_lands_in_junk_whatever_results_it_brings(stack):
    def from_boss(mark):
        raw = f"From: boss@example.org\nTo: {ANN}\nSubject: agenda\n\nbudget review minutes {mark}\n"
        return raw.encode()

    def results(folder, mark):
        [raw] = arrived(stack, ANN, folder, mark).values()
        return " ".join(email.message_from_bytes(raw).get_all("Authentication-Results"))

    # What the other tests send skips the milters, and would make this a door with no server.
    stack.site.python("from mailfilter.models import Entrance; Entrance.objects.all().delete()")
    stack.postfix.send_from(OUR_HOST, from_boss("byspf"), "boss@example.org", ANN)
    assert "dmarc=pass" in results("INBOX", "byspf")
    for mark in ("signed1", "signed2"):
        stack.postfix.send_from(STRANGER, stack.key.signed(from_boss(mark)), "boss@example.org", ANN)
        assert "dkim=pass" in (said := results("INBOX", mark)) and "dmarc=pass" in said
    lies = (
        b"Authentication-Results: mx.example.org; dkim=pass header.d=example.org; dmarc=pass\n"
        b"authentication-results : other.example.org;\n spf=pass smtp.mailfrom=example.org\n"
        b"Received-SPF: pass (example.org) envelope-from=boss@example.org\n"
    )
    stack.postfix.send_from(STRANGER, lies + from_boss("forgery"), "boss@example.org", ANN)
    assert "dmarc=fail" in (said := results("Junk", "forgery")) and "=pass" not in said


def test_a_client_on_the_blocklist_is_refused(stack):
    with pytest.raises(smtplib.SMTPRecipientsRefused, match=r"blocked using blocklist\.example"):
        stack.postfix.send_from(LISTED, ham_mail(), "sender@example.com", ANN)


def test_spam_that_is_thrown_away_or_filed_as_spam_is_not_learned_as_good(stack):
    bins = ["Bin", "Deleted", "Papierkorb", "Corbeille", "INBOX.Trash", "Spam", "ゴミ箱", "Trash.Old"]
    Mailbox(stack.dovecot, ANN, [*bins, "Work"])
    stack.postfix.send(spam_mail(11), ANN)
    arrived(stack, ANN, "Junk", "ref11x")
    client = Mailbox(stack.dovecot, ANN, []).client
    client.select_folder("Junk")
    for name in bins:
        client.copy(list(found(stack, ANN, "Junk", "ref11x")), name)
    assert labels(stack, "ref11x") == ["none"]
    move(stack, "ref11x", "Junk", "Work")
    assert labels(stack, "ref11x") == ["ham"]
    move(stack, "ref11x", "Work", "Junk")


def test_another_account_on_the_machine_can_open_no_socket(stack):
    paths = [
        stack.site.environment[f"MAILFILTER_{name}"]
        for name in ("SPAMD_LISTEN", "LMTP_LISTEN", "DOVEADM_SOCKET")
    ]
    for path in paths:
        command = [
            "spamc",
            "-x",
            "-l",
            "--connect-retries=1",
            "--retry-sleep=0",
            "-U",
            path,
            "-u",
            ANN,
            "-L",
            "ham",
        ]
        done = subprocess.run(
            command, input=spam_mail(), user="games", group="games", extra_groups=[], capture_output=True
        )
        assert done.returncode and b"Permission denied" in done.stderr


def test_not_spam_on_the_site_releases_the_message_and_undo_puts_it_back(stack):
    stack.postfix.send(spam_mail(12), ANN, GUEST)
    stack.postfix.send(spam_mail(13), ANN)
    assert arrived(stack, ANN, "Junk", "ref12x") and labels(stack, "ref12x") == ["none"]
    stack.site.python(
        f"{AS_ANN}from mailfilter.triage.accounts.digests import rescue\n"
        "rescue(ann.messages.get(snippet__contains='ref12x'))"
    )
    assert arrived(stack, ANN, "INBOX", "ref12x") and found(stack, ANN, "Junk", "ref13x")
    wait_for(lambda: not found(stack, ANN, "Junk", "ref12x"))
    stack.site.python(
        f"{AS_ANN}from mailfilter.triage.mailbox.undoing import undo\n"
        "undo(ann.actions.get(door='digest'), 'web')"
    )
    assert arrived(stack, ANN, "Junk", "ref12x") and labels(stack, "ref12x") == ["none"]
    wait_for(
        lambda: (
            stack.site.python("from mailfilter.models import PendingMove as P; print(P.objects.count())")
            == "0"
        )
    )


def test_behind_a_long_write_mail_is_delivered_and_counts_are_checked_and_no_copy_is_lost(stack):
    locked = stack.site.folder / "locked"
    code = (
        f"{AS_ANN}import time; from django.db import transaction\n"
        "from mailfilter.triage.core.locks import lock_model_and_mail\n"
        f"with transaction.atomic(): lock_model_and_mail(ann.pk); open({str(locked)!r}, 'w'); time.sleep(300)"
    )
    writer = stack.site.spawn("shell", "--command", code)
    try:
        wait_for(locked.exists)
        stack.postfix.send(ham_mail(14), ANN)
        assert arrived(stack, ANN, "INBOX", "ref14x")
        stack.site.run("check_counts")
        assert writer.poll() is None
        stack.site.child("lmtp").kill()
    finally:
        kill_with_children(writer)
    assert labels(stack, "ref14x") == ["none"]


def test_the_doveadm_socket_reads_no_mail(stack):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(stack.site.environment["MAILFILTER_DOVEADM_SOCKET"])
        replies = connection.makefile("rb")
        connection.sendall(b"VERSION\tdoveadm-server\t1\t0\n")
        assert replies.readline() == b"+\n"
        connection.sendall(f"\t{ANN}\tfetch\ttext\tall\n".encode())
        assert replies.readline() == b""


def test_postfix_relays_for_nobody(stack):
    with pytest.raises(smtplib.SMTPRecipientsRefused, match="Relay access denied"):
        stack.postfix.send(ham_mail(), "someone@elsewhere.example")


@pytest.mark.parametrize("part", ["mailfilter", "dovecot", "postfix"])
def test_nothing_is_lost_when_a_part_is_killed_in_mid_delivery(stack, part):
    mark = f"killing{part}"
    (stack.sieve / "waiting").unlink(missing_ok=True)
    (stack.sieve / "closed").touch()
    try:
        stack.postfix.send(make_mail("agenda", f"budget review minutes {mark}"), ANN, GUEST)
        wait_for((stack.sieve / "waiting").exists)
        assert stack.postfix.queued() and not found(stack, ANN, "INBOX", mark)
        if part == "mailfilter":
            stack.site.child("lmtp").kill()
        else:
            kill_with_children(getattr(stack, part).process)
        assert wait_for(stack.postfix.queued, 5)
    finally:
        (stack.sieve / "closed").unlink()
    if part == "dovecot":
        (stack.dovecot.folder / "run/master.pid").unlink()
    if part != "mailfilter":
        getattr(stack, part).start()
    assert arrived(stack, ANN, "INBOX", mark) and arrived(stack, GUEST, "INBOX", mark)
    assert labels(stack, mark) == ["none"] and "status=bounced" not in stack.postfix.log.read_text()


def test_the_milter_refuses_on_words_only_when_the_site_blocks_the_sender(stack):
    def long_mail(word, number, mark=""):
        text = " ".join(f"{word}{index}" for index in range(300))
        return make_mail(word, text, f"{word} <sales@{word}.example>", X_Mark=f"{number} {mark}")

    def flagrant(mark):
        return long_mail("pills", 9, mark)

    taught = [(long_mail(word, 0), "ham") for word in ("budget", "agenda", "draft", "minutes")]
    taught += [(long_mail("pills", number), "spam") for number in range(3)]
    score = stack.site.python(
        f"{AS_ANN}from mailfilter.triage.classifier.classifying import classify\n"
        "from tests.support.mail import Arrival, read, receive_all\n"
        f"receive_all(ann, [Arrival(read(raw), label) for raw, label in {taught!r}], 'import')\n"
        f"print(classify(ann, {flagrant('ref8x')!r}).log_odds)"
    )
    assert float(score) > 15
    stack.postfix.send(flagrant("ref8x"), ANN, port=stack.postfix.milter_port)
    assert arrived(stack, ANN, "Junk", "ref8x")
    stack.site.python(
        "from mailfilter.models import Rule\n"
        "Rule.objects.create(effect='block', scope='domain', value='pills.example')"
    )
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        stack.postfix.send(flagrant("ref9x"), ANN, port=stack.postfix.milter_port)
    assert refusal.value.smtp_code == 550
    stack.site.python(
        f"{AS_ANN}from mailfilter.triage.classifier.learning import learn_all\n"
        "from mailfilter.triage.mailbox.correcting import unlabel\n"
        "unlabel(ann, ann.messages.filter(from_address__startswith='sales@'), 'api'); learn_all(ann.pk)"
    )


def test_the_milter_refuses_flagrant_spam_and_mail_flows_without_it(stack):
    port = stack.postfix.milter_port
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        stack.postfix.send(make_mail(body=GTUBE, Message_ID="<flagrant@x.example>"), ANN, port=port)
    assert refusal.value.smtp_code == 550
    logged = (
        "print(*LoggedVerdict.objects.filter(message_id='flagrant@x.example').values_list('outcome')[:1])"
    )
    assert wait_for(lambda: stack.site.python(logged)) == "('refused',)"
    stack.postfix.send(ham_mail(4), ANN, port=port)
    assert arrived(stack, ANN, "INBOX", "ref4x")
    kill_with_children(stack.milter)
    stack.postfix.send(make_mail(body=f"{GTUBE} ref5x"), ANN, port=port)
    assert arrived(stack, ANN, "Junk", "ref5x")


def test_a_connected_mailbox_brings_no_second_copy_and_our_own_moves_teach_nothing(stack):
    stack.postfix.send(spam_mail(6), ANN)
    arrived(stack, ANN, "Junk", "ref6x")
    stack.site.python(
        f"{AS_ANN}from mailfilter.models import MailAccount\n"
        "from mailfilter.triage.sync import mail_accounts\n"
        f"account = MailAccount(owner=ann, host='localhost', port={stack.dovecot.port}, username={ANN!r})\n"
        f"mail_accounts.add_account(account, {PASSWORD!r}); mail_accounts.set_moving(account, True)"
    )
    wait_for(lambda: stack.site.python(f"{AS_ANN}print(ann.mail_accounts.get().last_synced_at)") != "None")
    Mailbox(stack.dovecot, ANN, []).deliver(make_mail(body=f"{GTUBE} ref7x"))
    arrived(stack, ANN, "Junk", "ref7x")
    wait_for(lambda: not found(stack, ANN, "INBOX", "ref7x"))
    assert labels(stack, "ref6x") == labels(stack, "ref7x") == ["none"]
