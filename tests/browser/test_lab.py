import json

from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible


def test_the_worker_compares_the_models_and_the_page_shows_its_figures(page, site, user):
    assert user.api("PUT", "samples/")[0] < 300
    page.goto("/model/lab/")
    expect(page.get_by_role("main")).to_contain_text("The lab will use 32 spam and 32 ham.")
    page.get_by_role("button", name="Run the lab").click()
    expect(page.get_by_role("main")).to_contain_text("Results for 64 messages")

    stored = f"import json; print(json.dumps(LabRun.objects.get(owner__username={user.name!r}).results))"
    unsure = json.loads(site.python(stored))["trials"]["multinomial"]["summary"]["overall"]["unsure"]
    rows = page.get_by_role("group", name="Errors of each model").locator("tbody tr")
    expect(rows).to_have_count(4)
    expect(rows.first.locator("td").nth(2)).to_contain_text(f"({unsure['count']} of 64)")

    page.get_by_label("Vertical axis").select_option(label="Subject length")
    expect(page.locator("#lab-plane")).to_contain_text("Subject length")
    assert_accessible(page)

    page.set_viewport_size({"width": 360, "height": 800})
    table = page.get_by_role("group", name="Errors of each model")
    hidden = table.evaluate("box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]")
    assert hidden == [0, 0]
