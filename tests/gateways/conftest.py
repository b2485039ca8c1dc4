from ipaddress import ip_network

import pytest

from mailfilter.gateways.imap.syncing import keep_in_step
from mailfilter.models import MailAccount
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.sync import mail_accounts
from tests.support.dovecot import PASSWORD, Dovecot
from tests.support.mail import ham_mail, spam_mail
from tests.support.services import free_port
from tests.support.site import Site


@pytest.fixture(scope="session")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def connect(owner, settings):
    """Fills a mailbox with six of each kind, and connects it."""

    def connect(mailbox, junk="Junk", is_moving=True, **fields):
        settings.IMAP_CA_FILE = mailbox.server.ca_file
        settings.IMAP_ALLOWED_NETWORKS = [ip_network("127.0.0.0/8"), ip_network("::1")]
        for number in range(1000, 1006):
            mailbox.deliver(spam_mail(number), junk)
            mailbox.deliver(ham_mail(number))
        fields = {"host": "localhost", "port": mailbox.server.port, "username": mailbox.name} | fields
        account = MailAccount(owner=owner, **fields)
        mail_accounts.add_account(account, PASSWORD)
        mail_accounts.set_moving(account, is_moving)
        return account

    return connect


@pytest.fixture
def sync():
    """One round, in a new session as after a restart. Returns the cause of a failure, or nothing."""

    def sync(account):
        account.refresh_from_db()
        keep_in_step(account, once=True)
        learn_all(account.owner_id)
        account.refresh_from_db()
        return account.failure

    return sync


@pytest.fixture
def mailbox(dovecot):
    return dovecot.new_mailbox("Junk", "Trash", "仕事")


@pytest.fixture
def account(connect, mailbox, sync):
    connected = connect(mailbox)
    assert not sync(connected)
    return connected


@pytest.fixture(scope="session")
def mail_server(tmp_path_factory):
    """A site with both gateways. Ann has taught her filter; Bob has not."""
    folder, port = tmp_path_factory.mktemp("mx"), free_port()
    settings = {"MAILFILTER_LMTP_LISTEN": str(folder / "lmtp"), "MAILFILTER_MAX_MESSAGE_MB": "1"}
    with Site(folder, "--spamd-port", port, **settings, MAILFILTER_SPAMD_ALLOW_TELL="on") as site:
        site.spamd_port, site.lmtp_socket = port, str(folder / "lmtp")
        site.users = {name: site.add_user(name) for name in ("ann", "bob")}
        site.python(
            "from tests.support.mail import train\n"
            "ann = User.objects.get(username='ann'); train(ann)\n"
            "for name in ('ann', 'sales'): ann.addresses.create(address=f'{name}@example.org')\n"
            "User.objects.filter(username='bob').update(email='bob@example.org')"
        )
        yield site
