import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.services import require

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Stopped after each module: Django's ORM refuses to run beside Playwright's event loop."""
    chromium = shutil.which("chromium-headless-shell") or require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Opens pages with Playwright's context options. A script, console or CSP error fails the test."""
    pages, errors = [], []

    def open_page(**options):
        page = browser.new_page(**{"viewport": {"width": 1440, "height": 900}} | options)
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture
def user(site):
    return site.add_user()


@pytest.fixture
def sign_in(open_page, site, user):
    def sign_in(**options):
        page = open_page(base_url=site.url, **options)
        page.goto("/login/")
        page.locator("[name=username]").fill(user.name)
        page.locator("[name=password]").fill(user.password)
        page.locator("[name=password]").press("Enter")
        page.wait_for_url("/inbox/")
        return page

    return sign_in


@pytest.fixture
def page(sign_in):
    """A new user's empty inbox."""
    return sign_in()
