import pytest
from django.core.management import call_command

from tests.support.senders import CASES


@pytest.fixture
def taught(owner):
    """A user who has imported the cases' Inbox, Junk and Sent."""
    call_command("import_mail", owner.username, CASES / "mailbox", "--label-by-folder", verbosity=0)
    return owner
