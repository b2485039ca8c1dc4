import pytest

from mailfilter.models import Door
from mailfilter.triage.classifier.explaining import decide_again
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.transfer.samples import add_samples


@pytest.mark.parametrize("corrected", range(3))
def test_with_the_starter_one_label_takes_the_campaign_from_unsure_to_spam(owner, starter, corrected):
    add_samples(owner)
    campaign = list(owner.messages.filter(from_address__endswith="@sunmeadow.example").order_by("pk"))
    assert [one.place for one in campaign] == ["unsure"] * 3
    correcting.label(owner, [campaign[corrected].pk], "spam", Door.WEB)
    learn_all(owner.pk)
    assert [one.verdict for one in decide_again(owner.pk, campaign).values()] == ["spam"] * 3
