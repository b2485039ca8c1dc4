import pytest

from mailfilter.triage.classifier.learning import learn_all
from tests.support.mail import deliver, ham_mail, make_mail


def test_a_folder_is_made_filled_renamed_and_deleted(api, message):
    folder = api.send("POST", "folders/", {"name": "家族"}).json()["id"]
    assert api.send("POST", "folders/", {"name": "家族"}).json()["fields"].keys() == {"name"}
    assert api.get("unread/")["unsure"] == 1
    api.send("PATCH", f"messages/{message.pk}/", {"folder": folder, "is_read": False})
    api.send("PATCH", f"folders/{folder}/", {"name": "Family"})
    assert api.get("folders/")["results"] == [{"id": folder, "name": "Family", "unread": 1}]
    assert api.send("DELETE", f"folders/{folder}/").status_code == 204
    assert api.get(f"messages/{message.pk}/")["place"] == "inbox"


def test_filing_is_explained_against_the_runner_up(api, owner):
    folders = [api.send("POST", "folders/", {"name": name}).json()["id"] for name in ("Work", "Receipts")]
    for folder, raw in zip(folders, [ham_mail(), make_mail("Receipt", "Paid in full")], strict=True):
        api.send("PATCH", f"messages/{deliver(owner, raw).pk}/", {"folder": folder})
    learn_all(owner.pk)
    filing = api.get(f"messages/{deliver(owner, ham_mail(1)).pk}/explanation/")["filing"]
    assert [filing["folder"], filing["runner_up"]] == folders
    total = filing["prior"] + sum(each["contribution"] for each in filing["contributions"])
    assert total == pytest.approx(filing["log_odds"])
    classes = api.get("model/counts/?token=agenda&classifier=folder")["classes"]
    assert [each["folder"] for each in classes if each["count"]] == folders[:1]
