from playwright.sync_api import expect

from tests.support.mail import make_mail
from tests.support.site import PASSWORD, Site

OFFER = "Genuine zirconium amulets ward off gremlins. 開運の壺を特別に頒布します。"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def add_samples(page):
    button(page, "Try with sample mail").click()
    expect(page.locator(".row").first).to_contain_text("Sample")


def score_of(page, message):
    page.goto(f"/messages/{message['id']}/?why=1")
    return float(page.locator(".waterfall .total data").get_attribute("value"))


def test_the_worker_learns_a_correction_and_a_similar_message_scores_higher(page, user):
    add_samples(page)
    first, similar = (user.post_mail(make_mail(f"Amulets {word}", OFFER)) for word in ("today", "again"))
    before = score_of(page, similar)
    score_of(page, first)
    button(page.get_by_role("article"), "Spam").click()
    expect(page.locator("#announcement")).to_contain_text("Learned.")
    expect(page.locator("#teaching")).to_contain_text("has learned from it")
    assert score_of(page, similar) > before + 1
    expect(page.locator(".message-text .tint.spam", has_text="zirconium")).to_be_visible()


def test_a_row_moves_at_once_and_undo_brings_it_back(page, user):
    user.post_mail(make_mail("Amulets", OFFER))
    page.get_by_role("link", name="Unsure").click()
    button(page.locator(".row"), "Spam").click()
    expect(page.locator(".row")).to_have_count(0)
    expect(page.locator("#readiness")).to_contain_text("So far: 1 spam")
    button(page, "Undo").click()
    expect(page.locator(".row")).to_contain_text("Amulets")
    expect(page.locator("#readiness")).to_contain_text("So far: 0 spam")


def test_samples_come_and_go_without_scripts_on_a_phone(sign_in):
    page = sign_in(java_script_enabled=False, viewport={"width": 390, "height": 800})
    add_samples(page)
    button(page.locator(".row").first, "Spam").click()
    expect(page.locator("#announcement")).to_contain_text("1 message marked as spam.")
    page.get_by_role("link", name="Remove samples").click()
    expect(page.get_by_role("heading", name="Remove the sample mail?")).to_be_visible()
    button(page, "Remove samples").click()
    expect(page.get_by_role("heading", name="Your inbox is empty")).to_be_visible()


def test_an_upload_is_imported_by_the_worker_and_names_what_it_could_not_read(page):
    files = {"good.eml": make_mail("Uploaded"), "notes.txt": b"Only a shopping list."}
    page.get_by_label("Mail files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    )
    button(page, "Upload").click()
    expect(page.get_by_role("heading", name="Done")).to_be_visible()
    expect(page.get_by_role("cell", name="notes.txt")).to_be_visible()
    page.get_by_role("link", name="Unsure").click()
    expect(page.locator(".row")).to_contain_text("Uploaded")


def test_the_printed_link_creates_the_first_admin(open_page, tmp_path):
    with Site(tmp_path) as site:
        page = open_page()
        page.goto(site.setup_link())
        page.get_by_label("Username").fill("first")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        button(page, "Create account").click()
        expect(page.get_by_role("link", name="Dashboard")).to_be_visible()
        page.close()


def test_the_list_keeps_its_place_when_a_message_opens(page):
    add_samples(page)
    row = page.locator(".row-link").nth(20)
    row.click()
    expect(row).to_have_attribute("aria-current", "true")
    expect(row).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("Open a message to see why")).to_be_visible()
