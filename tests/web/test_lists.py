from django.core.files.uploadedfile import SimpleUploadedFile

from mailfilter.models import MailImport
from mailfilter.tasks import run_upload
from mailfilter.web import paging
from tests.support.mail import deliver, make_mail, train


def test_paging_visits_every_message_once_in_both_directions(signed_in, owner, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 3)
    # One batch shares one time, so only the id tells these apart.
    spam = [message for message in train(owner, each=7) if message.label == "spam"]
    pages = [signed_in.get("/spam/").context["page"]]
    while pages[-1].after:
        pages.append(signed_in.get("/spam/", {"after": pages[-1].after}).context["page"])
    assert [message for page in pages for message in page.messages] == spam[::-1]
    assert signed_in.get("/spam/", {"before": pages[2].before}).context["page"] == pages[1]
    assert not pages[0].before


def test_a_mangled_cursor_is_refused(signed_in):
    for cursor in ("x", "t1-2-3", f"t7{'f' * 15}-1", "d1-1"):
        assert signed_in.get("/spam/", {"after": cursor}).status_code == 400


def test_the_list_says_why_all_is_unsure_until_enough_is_marked(signed_in, owner):
    train(owner, each=4)
    assert "So far: 4 spam, 4 not spam." in signed_in.get("/unsure/").text
    train(owner, each=5)
    assert "Everything is unsure" not in signed_in.get("/unsure/").text


def test_times_are_in_the_readers_zone(signed_in, owner):
    message = deliver(owner, make_mail(Date="Mon, 01 Jan 2024 20:00:00 +0000"))
    for zone, shown in (("Asia/Tokyo", "Jan. 2, 2024 05:00 JST"), ("Nowhere", "Jan. 1, 2024 20:00 UTC")):
        signed_in.cookies["time_zone"] = zone
        assert shown in signed_in.get(f"/messages/{message.pk}/").text


def test_an_upload_reports_what_it_could_not_read(signed_in, owner):
    files = [SimpleUploadedFile("good.eml", make_mail()), SimpleUploadedFile("empty.eml", b"")]
    url = signed_in.post("/imports/", {"mail": files, "label": "ham"}).url
    assert "Waiting" in signed_in.get(url).text
    run_upload(MailImport.objects.get().pk)
    assert "<td><bdi>empty.eml</bdi></td>" in signed_in.get(url).text
    assert owner.messages.get().label == "ham"


def test_an_upload_of_nothing_or_too_much_says_so(signed_in, settings):
    settings.MAX_UPLOAD_BYTES = 10
    assert "Choose at least one file" in signed_in.post("/imports/").text
    assert "in parts" in signed_in.post("/imports/", {"mail": SimpleUploadedFile("a", make_mail())}).text
    assert not MailImport.objects.exists()
