from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.mail import ham_mail, spam_mail


def test_a_zipped_maildir_is_imported_exported_and_removed(page, user, tmp_path):
    with ZipFile(tmp_path / "Maildir.zip", "w") as archive:
        archive.writestr("Maildir/cur/1:2,S", ham_mail())
        archive.writestr("Maildir/.Junk/cur/2:2,", spam_mail())
    page.locator("[name=mail]").set_input_files(tmp_path / "Maildir.zip")
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("link", name="Upload as sorted mail").click()
    expect(page.locator("[value=by-folder]")).to_be_checked()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export all mail").click()
    assert spam_mail() in download.value.path().read_bytes()
    page.get_by_role("link", name="Maildir.zip").click()
    page.get_by_role("link", name="Remove this import").click()
    page.get_by_role("button", name="Remove the import").click()
    expect(page.locator("main")).to_contain_text("The import is gone")
    assert user.get("messages/")["results"] == []


def test_too_many_files_are_refused_before_they_are_sent(page):
    page.goto("/imports/")
    chooser = page.locator("[name=mail]")
    chooser.evaluate("input => input.dataset.maxFiles = 1")
    chooser.set_input_files([{"name": name, "mimeType": "text/plain", "buffer": b"x"} for name in "ab"])
    assert "Zip them" in chooser.evaluate("input => input.validationMessage")


def test_a_sorted_upload_shows_its_folders_and_lets_them_be_changed(page, user, tmp_path):
    with ZipFile(tmp_path / "Maildir.zip", "w") as archive:
        archive.writestr("Maildir/cur/1:2,S", ham_mail(1))
        archive.writestr("Maildir/.Work/cur/2:2,S", ham_mail(2))
        archive.writestr("Maildir/.Offers/cur/3:2,", spam_mail())
    page.goto("/imports/?by-folder")
    page.locator("[name=mail]").set_input_files(tmp_path / "Maildir.zip")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("combobox", name="Work")).to_have_value("folder:Work")
    page.get_by_role("combobox", name="Offers").select_option("spam")
    page.get_by_role("button", name="Start the import").click()
    expect(page.get_by_role("heading", name="Done")).to_be_visible()
    assert sorted(one["place"] for one in user.get("messages/")["results"]) == ["folder", "inbox", "spam"]
