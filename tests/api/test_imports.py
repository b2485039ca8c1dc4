from mailfilter.triage.transfer.uploads import run_upload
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
    assert "photo.png" in api.get(f"imports/{number}/")["problems"][0]["name"]


def test_the_samples_come_and_go(api):
    api.send("PUT", "samples/")
    assert {message["is_sample"] for message in api.get("messages/")["results"]} == {True}
    api.send("DELETE", "samples/")
    assert api.get("messages/")["results"] == []
