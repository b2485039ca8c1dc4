import pytest

from mailfilter.mail.mailboxes import FoundMessage
from mailfilter.triage.core.memory import LARGE_BYTES, limiting_large_mail, wait_for_room
from mailfilter.triage.transfer.importing import begin_import, importing
from tests.support.large_mail import is_locked, large_reads
from tests.support.mail import ham_mail

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_import_reads_large_mail_under_the_lock_and_never_pauses_with_it(owner):
    raws = [ham_mail(number) + b"\n" * LARGE_BYTES * (number in (0, 101)) for number in range(102)]
    found = [FoundMessage("mail", raw) for raw in raws]
    with large_reads("mailfilter.triage.transfer.importing.read") as were_locked:
        for _step in importing(begin_import(owner, ["mail"]), found):
            assert not is_locked()
    assert were_locked == [True, True] and owner.messages.count() == 102


def test_whoever_has_the_lock_does_not_wait_for_it_again():
    with limiting_large_mail():
        wait_for_room(LARGE_BYTES + 1)
        with limiting_large_mail():
            wait_for_room(LARGE_BYTES + 1)
        assert is_locked()
    assert not is_locked()
