import pytest
from django.urls import reverse

from mailfilter.models import Door, Place
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.folders import create_folder
from tests.support.mail import deliver, make_mail


def test_a_folder_made_from_another_page_goes_back_there(signed_in, owner):
    assert signed_in.post(reverse("create-folder"), {"name": "家族", "next": "/spam/"}).url == "/spam/"
    assert owner.folders.get().name == "家族"


@pytest.mark.parametrize(
    ("name", "reason"),
    [("inbox", "already a folder"), (" ", "Give the folder a name"), ("x" * 101, "1 to 100")],
)
def test_a_refused_name_is_a_notice(signed_in, owner, name, reason):
    page = signed_in.post(reverse("create-folder"), {"name": name, "next": reverse("rules")}, follow=True)
    assert reason in page.text
    assert not owner.folders.exists()


def test_a_name_stays_text(signed_in, owner):
    page = signed_in.post(reverse("folders"), {"name": '<b>"x'}, follow=True)
    folder = owner.folders.get()
    others = [signed_in.get(reverse(name, args=[folder.pk])) for name in ("rename-folder", "delete-folder")]
    assert all("&lt;b&gt;" in one.text and '<b>"x' not in one.text for one in [page, *others])


def test_a_refused_renaming_keeps_what_was_typed(signed_in, owner):
    create_folder(owner, "Work")
    url = reverse("rename-folder", args=[create_folder(owner, "Bills").pk])
    page = signed_in.post(url, {"name": "WORK"})
    assert "already a folder" in page.text
    assert 'value="WORK"' in page.text
    signed_in.post(url, {"name": "Receipts"})
    assert [folder.name for folder in owner.folders.all()] == ["Receipts", "Work"]


def test_deleting_asks_first_and_returns_the_mail(signed_in, owner):
    folder, message = create_folder(owner, "Work"), deliver(owner, make_mail())
    correcting.move(owner, [message.pk], folder, Door.WEB)
    url = reverse("delete-folder", args=[folder.pk])
    assert "1 message goes back to the Inbox" in signed_in.get(url).text
    assert owner.folders.exists()
    signed_in.post(url)
    message.refresh_from_db()
    assert (message.place, owner.folders.count()) == (Place.INBOX, 0)
