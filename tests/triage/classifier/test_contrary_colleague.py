import pytest

from mailfilter.deciding.starter import telling_tokens
from mailfilter.models import Door, Sharer
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.shared.auditing import shared_discrepancies
from mailfilter.triage.classifier.shared.publishing import finish_sharing, turn
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.mail import make_mail


def teach(user, starter, labels):
    words = [token for token in telling_tokens() if token.isalpha() and token.isascii()]
    arrivals = []
    for side, label in zip((1, -1), labels, strict=True):
        of_side = [word for word in words if starter.ratios[word] * side > 0]
        arrivals += [Arrival(read(make_mail("Hello", " ".join(of_side[at::6]))), label) for at in range(6)]
    receive_all(user, arrivals, Door.IMPORT)
    finish_sharing()


@pytest.mark.django_db
def test_a_user_who_labels_the_wrong_way_round_is_not_shared_until_they_mend_it(
    owner, outsider, starter, client
):
    turn(True)
    teach(outsider, starter, ["spam", "ham"])
    teach(owner, starter, ["ham", "spam"])
    assert list(Sharer.objects.values_list("pk", flat=True)) == [outsider.pk]
    client.force_login(outsider)
    assert "not shared for now: owner" in client.get("/dashboard/sharing/").text
    teach(owner, starter, ["spam", "ham"])
    assert Sharer.objects.count() == 2 and shared_discrepancies() == []
