import socket

import psycopg

from mailfilter.gateways.imap.database import CONNECTIONS
from mailfilter.gateways.imap.running import SYNC_LOCK
from tests.support.dovecot import PASSWORD
from tests.support.mail import ham_mail, spam_mail
from tests.support.postgres import new_database
from tests.support.quiet_imap import STALLING, QuietImap
from tests.support.services import wait_for
from tests.support.site import Site

ADD_ACCOUNTS = """
from mailfilter.triage.sync import mail_accounts, passwords
owner = User.objects.get()
owner.mail_accounts.create(host="localhost", port={stuck}, encrypted_password=passwords.encrypt("x"))
account = MailAccount(owner=owner, host="localhost", port={port}, username={name!r})
mail_accounts.add_account(account, {password!r})
mail_accounts.set_moving(account, True)
"""


def test_serve_follows_both_sides_by_idle_beside_a_stuck_account_and_after_a_crash(
    dovecot, mailbox, tmp_path
):
    for number in range(1000, 1006):
        mailbox.deliver(spam_mail(number), "Junk")
        mailbox.deliver(ham_mail(number))
    settings = {"CA_FILE": dovecot.ca_file, "ALLOWED_NETWORKS": "127.0.0.0/8, ::1", "POLL_SECONDS": "600"}
    site = Site(tmp_path, **{f"MAILFILTER_IMAP_{name}": value for name, value in settings.items()})
    with socket.create_server(("127.0.0.1", 0)) as silent, site:
        user = site.add_user()
        site.python(
            ADD_ACCOUNTS.format(
                stuck=silent.getsockname()[1], port=dovecot.port, name=mailbox.name, password=PASSWORD
            )
        )
        wait_for(lambda: len(user.get("messages/")["results"]) == 12)
        mailbox.deliver(spam_mail())
        wait_for(lambda: mailbox.folders_with(spam_mail()) == ["Junk"])

        [message] = user.get("messages/?q=ref0x")["results"]
        user.api("PUT", f"messages/{message['id']}/feedback/", {"label": "ham"})
        wait_for(lambda: mailbox.folders_with(spam_mail()) == ["INBOX"])

        site.child("imap").kill()
        mailbox.move(spam_mail(), "INBOX", "Junk")
        wait_for(lambda: user.get(f"messages/{message['id']}/")["label"] == "spam")
        user.wait_until_learned()
        assert len(user.get("messages/")["results"]) == 13
    assert "secret" not in site.log.read_text()


def test_a_second_process_stands_by_on_postgresql(postgres_url, tmp_path):
    url = new_database(postgres_url)
    ask = "from mailfilter.gateways.imap.running import _is_our_turn; print(_is_our_turn())"
    site = Site(tmp_path, DATABASE_URL=url)
    with psycopg.connect(url) as first:
        first.execute("SELECT pg_advisory_lock(%s)", [SYNC_LOCK])
        assert site.python(ask) == "False"
    assert site.python(ask) == "True"


def test_accounts_share_a_few_connections_and_stalled_servers_hold_none(postgres_url, tmp_path):
    url, many = new_database(postgres_url), CONNECTIONS + 2
    Site(tmp_path, DATABASE_URL=url).copy_tables()
    with QuietImap(tmp_path) as server, psycopg.connect(url, autocommit=True) as database:
        site = Site(tmp_path, DATABASE_URL=url, **server.settings)
        server.add_accounts(site, [f"{kind}{n}" for kind in (STALLING, "quiet") for n in range(many)])
        process = site.spawn("imap")
        try:
            synced = "SELECT COUNT(last_synced_at) FROM mailfilter_mailaccount"
            wait_for(lambda: database.execute(synced).fetchone() == (many,))
            [(held,)] = database.execute(
                "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()"
                " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
            )
        finally:
            process.kill()
            process.wait()
    assert held <= CONNECTIONS + 1
