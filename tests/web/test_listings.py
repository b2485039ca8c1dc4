from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.models import Door
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.web import navigation, paging
from tests.support.mail import deliver, make_mail, spam_mail, train


def test_unsure_pages_from_the_most_doubtful(signed_in, owner, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    for number, log_odds in enumerate((0.9, -0.1, 0.1, -0.5, 1e-7)):
        owner.messages.filter(pk=deliver(owner, make_mail(str(number))).pk).update(log_odds=log_odds)
    pages = [signed_in.get("/unsure/").context["page"]]
    while pages[-1].after:
        pages.append(signed_in.get("/unsure/", {"after": pages[-1].after}).context["page"])
    assert [message.subject for page in pages for message in page.messages] == list("41230")


def test_a_search_names_its_fault(signed_in):
    assert "There is no folder called “Wrok”." in signed_in.get("/search/", {"q": "in:Wrok"}).text


def test_unread_counts_stop_at_a_limit(signed_in, owner, monkeypatch):
    monkeypatch.setattr(navigation, "MOST_COUNTED", 2)
    for number in range(5):
        deliver(owner, make_mail(str(number)))
    unsure = navigation.place_entries(owner)[1]
    assert (unsure.unread, unsure.shown_unread) == (3, "2+")


def test_the_poll_is_empty_until_mail_changes(signed_in, owner):
    query = {"in": "unsure", "since": signed_in.get("/unsure/").context["stamp"]}
    assert signed_in.get("/live/", query).status_code == 204
    deliver(owner, make_mail("Fresh"))
    assert "Fresh" in signed_in.get("/live/", query).text


def test_the_poll_notices_finished_learning(signed_in, owner):
    correcting.label(owner, [deliver(owner, make_mail()).pk], "spam", Door.WEB)
    query = {"in": "unsure", "since": signed_in.get("/unsure/").context["stamp"]}
    learn_all(owner.pk)
    assert "So far: 1 spam" in signed_in.get("/live/", query).text


def test_automatic_moves_are_told_listed_and_dismissed(signed_in, owner):
    waiting = [deliver(owner, spam_mail(number)) for number in range(3)]
    correcting.label(owner, [deliver(owner, spam_mail(9)).pk], "spam", Door.WEB)
    train(owner)
    learn_all(owner.pk)
    rejudge(owner.pk)
    page = signed_in.get("/inbox/")
    assert "3 similar messages moved to Spam." in page.text
    action = page.context["automatic_moves"][0]
    assert signed_in.get(f"/actions/{action.pk}/messages/").context["page"].messages == waiting[::-1]
    assert "similar messages" not in signed_in.post(f"/actions/{action.pk}/dismiss/", follow=True).text


def test_a_list_costs_the_same_queries_with_more_mail_and_folders(signed_in, owner):
    counts = []
    for size in (1, 6):
        for number in range(size):
            folder = folders.create_folder(owner, f"Folder {size} {number}")
            correcting.move(owner, [deliver(owner, make_mail(folder.name)).pk], folder, Door.WEB)
        with CaptureQueriesContext(connection) as queries:
            page = signed_in.get("/search/", {"q": "folder"})
        counts.append(len(queries))
        assert len(page.context["page"].messages) == owner.messages.count()
    assert counts[0] == counts[1]
