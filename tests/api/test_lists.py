import pytest

from mailfilter.models import Door
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.folders import create_folder
from tests.api.client import blamed, ids_from
from tests.support.mail import deliver, ham_mail, spam_mail


def test_filters_and_search_narrow_a_list_together(api, owner):
    folder = create_folder(owner, "仕事")
    spam, filed, other = (deliver(owner, raw).pk for raw in (spam_mail(), ham_mail(), ham_mail(1)))
    correcting.label(owner, [spam], "spam", Door.WEB)
    action = correcting.move(owner, [filed], folder, Door.WEB)
    correcting.mark_read(owner, [filed])
    expected = {
        "": [other, filed, spam],
        "place=spam": [spam],
        f"folder={folder.pk}": [filed],
        f"action={action.pk}": [filed],
        "verdict=ham": [],
        "label=ham": [filed],
        "label=none": [other],
        "is_read=true": [filed],
        "is_read=false&q=会議": [other],
        "q=from:lottery": [spam],
    }
    assert {query: ids_from(api, f"messages/?{query}") for query in expected} == expected


def test_the_most_doubtful_come_first_across_pages(api, owner):
    scores = [2.5, -0.1, 0.0, 0.1, -0.0, -3.0, 0.1, 1e-300]
    ids = [deliver(owner, ham_mail(number)).pk for number in range(len(scores))]
    for pk, score in zip(ids, scores, strict=True):
        owner.messages.filter(pk=pk).update(log_odds=score)
    expected = [pk for _, pk in sorted(zip(map(abs, scores), ids, strict=True))]
    assert ids_from(api, "messages/?order=doubtful&limit=1") == expected
    next_url = api.get("messages/?order=doubtful&limit=1")["next"]
    assert blamed(api.send("GET", next_url.replace("doubtful", "newest"))) == ["cursor"]


@pytest.mark.parametrize(
    "query",
    [
        *("q=in:nowhere", "q=is:odd", f"q={'a' * 301}", "q=%00", "place=junk", "is_read=maybe", "order=x"),
        *("folder=1", f"folder={'9' * 30}", "action=x", f"cursor=t{'f' * 15}-1"),
    ],
    ids=lambda query: query[:20],
)
def test_a_bad_filter_is_named(api, query):
    assert blamed(api.send("GET", f"messages/?{query}")) == [query.partition("=")[0]]
