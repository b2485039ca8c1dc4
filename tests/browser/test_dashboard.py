import pytest
from playwright.sync_api import expect

from mailfilter.web.dashboard.charts import PLANS
from tests.browser.accessibility import assert_accessible
from tests.support.services import wait_for

# 12 labelled imports are put 20 days back. Today: 3 spam and 5 good, then 1 + 2 corrections and one undone.
KNOWN_MAIL = """
from datetime import timedelta
from django.utils import timezone
from mailfilter.triage.mailbox import correcting, undoing
from tests.support.mail import *
owner = User.objects.get(username={name!r})
train(owner)
owner.tallies.update(day=timezone.now().date() - timedelta(days=20), verdict="unsure", score=0)
spam = [deliver(owner, spam_mail(number)).pk for number in range(3)]
ham = [deliver(owner, ham_mail(number)).pk for number in range(5)]
correcting.label(owner, spam[:1], "ham", "web")
correcting.label(owner, ham[:2], "spam", "web")
undoing.undo(correcting.label(owner, ham[2:3], "spam", "web"), "web")
"""


@pytest.fixture
def user(site):
    return site.add_user(is_staff=True)


def show(page, name, period):
    page.get_by_label("User", exact=True).select_option(label=name)
    page.get_by_label("Period").select_option(label=period)
    page.get_by_role("button", name="Show", exact=True).click()


def figures(page, chart):
    page.locator(f"#chart-{chart} summary").click()
    rows = page.locator(f"#chart-{chart} tbody tr").all_inner_texts()
    return [row.split("\t")[1:] for row in rows]


def test_the_figures_are_those_of_known_mail(site, page):
    other = site.add_user()
    site.python(KNOWN_MAIL.format(name=other.name))
    page.get_by_role("link", name="Dashboard").click()
    show(page, other.name, "Last 7 days")
    expect(page.locator("#totals dd")).to_have_text(["8", "3", "0.0%", "1", "2"])
    expect(page.locator("#caveat")).to_contain_text("Users labelled 3 messages")
    show(page, other.name, "Last 30 days")
    expect(page.locator("#totals dd")).to_have_text(["20", "3", "60.0%", "1", "2"])

    mail, shares = figures(page, "mail"), figures(page, "unsure")
    assert (len(mail), mail[0], mail[20]) == (30, ["5", "0", "3"], ["0", "12", "0"])
    assert (shares[0], shares[1], shares[20]) == (["0.0%"], ["–"], ["100.0%"])
    assert figures(page, "corrections")[0] == ["1", "2"]
    assert [sum(map(int, column)) for column in zip(*figures(page, "scores"), strict=True)] == [5, 12, 3]
    expect(page.locator("#chart-scores")).to_contain_text("Spam above 2.75")
    assert_accessible(page)

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator(".chart img")).to_have_count(len(PLANS))
    for picture in page.locator(".chart img").all():
        expect(picture).to_have_js_property("complete", True)
        assert picture.evaluate("image => image.naturalWidth") > 0
    assert page.locator("#main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_user_without_mail_and_a_running_worker_look_well(page, user):
    page.goto("/dashboard/")
    show(page, user.name, "Last 7 days")
    expect(page.get_by_role("heading", name="No mail in this period")).to_be_visible()
    wait_for(lambda: page.request.get("/healthz").json()["worker"] == "alive")
    page.reload()
    expect(page.locator("#health")).to_contain_text("Alive")
    assert_accessible(page)
