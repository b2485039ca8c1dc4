from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail


def open_tab(page, name):
    page.goto("/settings/")
    tab = page.get_by_role("navigation", name="Settings").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")
    return page.get_by_role("main")


def test_filtering_choices_last_and_fit_a_phone(sign_in, user):
    user.post_mail(make_mail(), "ham")
    page = sign_in(viewport={"width": 360, "height": 740})
    page.goto("/settings/")
    page.get_by_role("radio", name="Very cautious").check()
    page.get_by_label("File new mail when sure").check()
    page.get_by_label("Keep Trash").select_option(label="For ever")
    page.get_by_role("button", name="Save changes").click()
    expect(page.locator("#announcer")).to_contain_text("Settings saved.")
    page.reload()
    expect(page.get_by_role("radio", name="Very cautious")).to_be_checked()
    expect(page.get_by_label("File new mail when sure")).to_be_checked()
    expect(page.get_by_label("Keep Trash")).to_have_value("")
    assert page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert_accessible(page)


def test_a_folder_is_created_renamed_and_deleted(page):
    main = open_tab(page, "Folders")
    main.get_by_label("Folder name").fill("Family")
    main.get_by_role("button", name="Create folder").click()
    main.get_by_role("link", name="Rename Family").click()
    expect(main.get_by_label("Folder name")).to_have_value("Family")
    main.get_by_label("Folder name").fill("家族")
    main.get_by_label("Folder name").press("Enter")
    expect(main.get_by_role("listitem")).to_contain_text("家族")
    assert_accessible(page)
    main.get_by_role("link", name="Delete 家族").click()
    main.get_by_role("button", name="Delete the folder").click()
    expect(main).to_contain_text("No folders yet")


def test_a_block_rule_decides_new_mail_until_it_is_deleted(page, user):
    main = open_tab(page, "Rules")
    main.get_by_label("Address, list, domain or words").fill("example.com")
    main.get_by_role("button", name="Add rule").click()
    expect(main.get_by_role("alert")).to_contain_text("Give one address")
    main.get_by_label("Match by").select_option("domain")
    main.get_by_role("button", name="Add rule").click()
    expect(main).to_contain_text("now goes to Spam")
    assert_accessible(page)
    assert user.post_mail(make_mail("First"))["verdict"] == "spam"
    main.get_by_role("button", name="Delete example.com").click()
    expect(main).to_contain_text("No rules yet")
    assert user.post_mail(make_mail("Second"))["verdict"] == "unsure"


def test_a_token_is_shown_once_and_works_until_it_is_revoked(page, user):
    main = open_tab(page, "API tokens")
    main.get_by_label("What is it for?").fill("Phone")
    main.get_by_role("button", name="Create token").click()
    client = replace(user, token=page.locator("#new-token").inner_text())
    assert client.api("GET", "model/")[0] == 200
    assert_accessible(page)
    page.reload()
    assert client.token not in page.content()
    page.once("dialog", lambda dialog: dialog.accept())
    main.get_by_role("button", name="Revoke Phone").click()
    expect(main).to_contain_text("The token is revoked.")
    assert client.api("GET", "model/")[0] == 401


def test_a_changed_password_leaves_this_browser_signed_in(page, user):
    main = open_tab(page, "Password")
    main.get_by_label("Old password").fill(user.password)
    for field in main.get_by_label("New password").all():
        field.fill("a quite new phrase")
    main.get_by_role("button", name="Change password").click()
    expect(main).to_contain_text("Your password is changed")
    assert_accessible(page)


@pytest.mark.parametrize(("locale", "first"), [("en", "Filtering"), ("ja", "フィルター")])
def test_the_tabs_fit_on_one_line_at_1280_px(sign_in, locale, first):
    page = sign_in(viewport={"width": 1280, "height": 720}, locale=locale)
    page.goto("/settings/")
    tabs = page.locator(".settings-tabs a")
    expect(tabs.first).to_contain_text(first)
    boxes = [tab.bounding_box() for tab in tabs.all()]
    assert len({(box["y"], box["height"]) for box in boxes}) == 1
    assert page.locator(".settings-tabs").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")


def test_a_filing_rule_is_made_after_its_question_and_named_in_the_reader(page, user):
    user.api("POST", "folders/", {"name": "家族"})
    main = open_tab(page, "Rules")
    main.get_by_label("Rule", exact=True).select_option(label="家族")
    main.get_by_label("Match by").select_option("domain")
    main.get_by_label("Address, list, domain or words").fill("mum@gmail.com")
    main.get_by_role("button", name="Add rule").click()
    expect(main.get_by_role("alert")).to_contain_text("is one address")
    assert_accessible(page)
    main.get_by_role("button", name="Only mum@gmail.com").click()
    expect(main.get_by_role("listitem")).to_contain_text("mum@gmail.com → 家族")
    page.goto(f"/messages/{user.post_mail(make_mail(sender='mum@gmail.com'))['id']}/")
    expect(page.locator("#filing-rule")).to_contain_text("files mail from mum@gmail.com in “家族”")
    page.locator(".verdict-more > summary").click()
    page.locator(".quick-rules > summary").click()
    page.locator(".quick-rules .menu > summary").click()
    page.get_by_role("button", name="Keep in the Inbox").click()
    expect(page.locator("#filing-rule")).to_contain_text("keeps mail from mum@gmail.com")


def test_the_sidebar_fits_at_720_px_and_sign_out_stays_in_sight_under_many_folders(sign_in, user):
    page = sign_in(viewport={"width": 1280, "height": 720})
    for number in range(20):
        user.api("POST", "folders/", {"name": f"Folder {number}"})
        if number == 5:
            page.reload()
            assert page.locator("#sidebar").evaluate("bar => bar.scrollHeight <= bar.clientHeight")
    page.reload()
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
