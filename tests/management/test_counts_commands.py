import pytest
from django.core.management import CommandError, call_command

from mailfilter.models import TokenCount
from tests.support.counts import stored_counts
from tests.support.mail import train


def test_wrong_counts_are_found_without_naming_a_word_and_rebuilt(owner, capsys):
    train(owner)
    right = stored_counts(owner)
    call_command("check_counts")
    TokenCount.objects.filter(token="casino").update(count=99)
    TokenCount.objects.filter(token="agenda").delete()
    with pytest.raises(CommandError):
        call_command("check_counts", "owner")
    assert "owner, spam: these differ: 2 token counts." in capsys.readouterr().out
    call_command("rebuild_counts", "owner")
    call_command("check_counts")
    assert stored_counts(owner) == right
