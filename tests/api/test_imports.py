from mailfilter.mail.limits import Limits
from mailfilter.models import MailImport
from mailfilter.tasks import run_upload
from tests.api.client import error_of
from tests.support.mail import spam_mail


def test_an_upload_is_imported_and_removed(api, owner):
    number = api.send("POST", "imports/?name=junk.eml&label=spam", spam_mail()).json()["id"]
    assert error_of(api.send("DELETE", f"imports/{number}/")) == (409, "refused")
    run_upload(number)
    [done] = api.get("imports/")["results"]
    assert (done["status"], done["imported"], done["label"]) == ("done", 1, "spam")
    assert api.send("DELETE", f"imports/{number}/").status_code == 204
    assert not owner.messages.exists()


def test_a_file_that_is_not_mail_is_named_as_a_problem(api):
    number = api.send("POST", "imports/?name=photo.png", b"\x89PNG\r\n\x1a\n\0\0").json()["id"]
    run_upload(number)
    [problem] = api.get(f"imports/{number}/")["problems"]
    assert "photo.png" in problem["name"] and problem["reason"].startswith("This is an image")
    assert (problem["code"], problem["values"]) == ("image", {})


def test_a_problem_gives_its_limit_as_a_number(api, settings):
    number = api.send("POST", "imports/", spam_mail()).json()["id"]
    settings.MAIL_LIMITS = Limits(header_bytes=20)
    run_upload(number)
    [problem] = api.get(f"imports/{number}/")["problems"]
    assert (problem["code"], problem["values"]) == ("header_too_large", {"limit_bytes": 20})


def test_a_problem_stored_without_a_code_is_still_given(api):
    number = api.send("POST", "imports/", spam_mail()).json()["id"]
    stored = {"name": "a.eml", "reason": "The file is empty."}
    MailImport.objects.update(problems=[stored])
    assert api.get(f"imports/{number}/")["problems"] == [stored | {"code": "", "values": {}}]


def test_the_samples_come_and_go(api):
    api.send("PUT", "samples/")
    assert {message["is_sample"] for message in api.get("messages/")["results"]} == {True}
    api.send("DELETE", "samples/")
    assert api.get("messages/")["results"] == []


def test_a_preview_waits_until_it_is_started(api, owner):
    number = api.send("POST", "imports/?name=a.eml&keep_folders=true&preview=true", spam_mail()).json()["id"]
    run_upload(number)
    waiting = api.get(f"imports/{number}/")
    assert (waiting["status"], waiting["total"]) == ("preview", 1)
    assert waiting["folders"] == [{"name": "", "messages": 1, "taken_for": "mixed", "into": ""}]
    start = f"imports/{number}/start/"
    assert error_of(api.send("POST", start, {"take": {"Other": "spam"}})) == (409, "refused")
    assert api.send("POST", start, {"take": {"": "spam"}}).status_code == 202
    run_upload(number)
    assert owner.messages.get().label == "spam"
