import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import spam_mail
from tests.support.services import wait_for
from tests.support.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its own, as the shared model would change every other test's verdicts."""
    with Site(tmp_path_factory.mktemp("site"), DJANGO_SETTINGS_MODULE="tests.site_settings") as running:
        running.python(
            "from django.contrib.auth.models import User\n"
            "from tests.support.mail import train\n"
            "for name in ('ann', 'bob', 'cat', 'dan'): train(User.objects.create_user(name))"
        )
        yield running


@pytest.fixture
def user(site):
    return site.add_user(is_staff=True)


def test_staff_turn_it_on_are_told_and_see_what_colleagues_taught(page, user):
    page.goto("/dashboard/")
    page.locator("#sharing-suggestion a").click()
    page.get_by_role("button", name="Turn it on").click()
    wait_for(lambda: user.get("model/")["has_colleagues"])
    message = user.post_mail(spam_mail())
    page.goto(f"/messages/{message['id']}/")
    expect(page.locator("#summary")).to_contain_text("what colleagues have taught")
    page.locator(".message-text [data-token]").first.click()
    expect(page.locator("#word-shared")).to_contain_text("from colleagues")
    page.goto("/dashboard/sharing/")
    page.locator("#sharers button").first.click()
    expect(page.locator("#left-out-users")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Got it").click()
    expect(page.locator("#sharing-notice")).to_have_count(0)
