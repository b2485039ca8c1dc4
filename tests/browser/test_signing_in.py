import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.identity import ProviderServer, app_code
from tests.support.site import Site

STAFFING = "from mailfilter.triage.accounts import staffing; staff = staffing.command_line()\n"


@pytest.fixture(scope="module")
def provider():
    server = ProviderServer()
    with server.running():
        yield server


@pytest.fixture(scope="module")
def site(provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("company")
    with Site(folder, DJANGO_SETTINGS_MODULE="tests.site_settings", **provider.environment) as site:
        # A passkey belongs to a name, never to a numeric address.
        site.url = f"http://localhost:{site.port}"
        yield site


@pytest.fixture
def as_staff(site, user):
    return lambda code: site.python(f"{STAFFING}user = User.objects.get(username={user.name!r})\n{code}")


@pytest.fixture
def address(user, as_staff):
    as_staff(f"staffing.set_addresses(staff, user, ['{user.name}@example.org'])")
    return f"{user.name}@example.org"


@pytest.fixture
def by_provider(open_page, site, provider):
    def by_provider(subject, start="/login/", answer="Allow", token=None, **claims):
        provider.claims = {"sub": subject, "email_verified": True} | claims
        provider.token_changes = token or {}
        page = open_page(base_url=site.url)
        page.goto(start)
        page.get_by_role("link", name="Sign in with Example ID").click()
        page.get_by_role("link", name=answer).click()
        page.wait_for_url(f"{site.url}/**")
        return page

    return by_provider


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def assert_refused(page, reason):
    expect(page.locator(".notice.error")).to_contain_text(reason)
    assert "/login/" in page.goto("/inbox/").url


def test_an_account_is_matched_once_by_its_address_and_then_by_the_subject(
    by_provider, user, address, as_staff
):
    assert_refused(by_provider("unverified", email=address, email_verified=False), "did not confirm")
    assert_refused(by_provider("posing", email="x@example.net", preferred_username=user.name), "no account")
    page = by_provider("first", start="/settings/security/", email=address.upper())
    expect(page.locator("#main")).to_contain_text(f"Single sign-on as {address}")
    assert_refused(by_provider("second", email=address), "has another sign-in")
    expect(by_provider("first", email="renamed@example.org").locator(".sidebar-foot")).to_contain_text(
        user.name
    )

    as_staff("staffing.disable(staff, user)")
    assert "/login/" in page.goto("/inbox/").url
    assert_refused(by_provider("first", email=address), "is disabled")
    as_staff("staffing.enable(staff, user); staffing.reset_password(staff, user)")
    expect(by_provider("second", email=address)).to_have_url("/inbox/")


def test_a_refusal_or_a_token_that_is_not_for_this_sign_in_opens_nothing(by_provider, address):
    assert_refused(by_provider("wary", answer="Deny", email=address), "cancelled or failed")
    for change in ({"aud": "another site"}, {"sub": "another person"}, {"exp": 1}):
        assert_refused(by_provider("wary", token=change, email=address), "cancelled or failed")


def test_new_people_get_accounts_once_staff_allow_it(by_provider, site):
    site.python(f"{STAFFING}staffing.set_sign_in_policy(staff, 'nobody', True)")
    page = by_provider("new", email="new@example.org", preferred_username="postmaster")
    site.python(f"{STAFFING}staffing.set_sign_in_policy(staff, 'nobody', False)")
    expect(page.locator(".sidebar-foot")).to_contain_text("new@example.org")
    page.goto("/settings/password/")
    expect(page.locator("#main")).to_contain_text("change your password there")


def test_a_required_app_guards_single_sign_on_and_outlives_a_restore(by_provider, site, address, as_staff):
    as_staff("staffing.require_second_factor(staff, user)")
    page = by_provider("careful", email=address)
    page.get_by_role("link", name="Add an authenticator app").click()
    key = page.locator("#app-key").inner_text()
    assert_accessible(page)
    page.get_by_label("Code", exact=True).fill(app_code(key))
    press(page, "Add the app")
    expect(page.locator(".recovery-codes li")).to_have_count(10)
    page.close()

    site.run("backup", site.folder / "backup.zip")
    as_staff("staffing.reset_second_factor(staff, user); staffing.reset_password(staff, user)")
    site.run("restore", site.folder / "backup.zip", "--replace")
    page = by_provider("careful", start="/settings/security/", email="renamed@example.org")
    page.get_by_label("Code", exact=True).fill(app_code(key))
    press(page, "Sign in")
    expect(page.locator("#sign-ins li")).to_contain_text(
        ["Single sign-on + Authenticator app", "Single sign-on"]
    )


def test_a_passkey_is_added_used_and_removed(page, user):
    devices = page.context.new_cdp_session(page)
    devices.send("WebAuthn.enable")
    device = {
        "protocol": "ctap2",
        "transport": "internal",
        "hasUserVerification": True,
        "isUserVerified": True,
    }
    devices.send("WebAuthn.addVirtualAuthenticator", {"options": device})
    page.goto("/settings/security/")
    page.get_by_role("link", name="Add a passkey").click()
    page.wait_for_url("/settings/security/passkeys/")
    page.get_by_label("Name").fill("Laptop")
    page.get_by_label("Name").press("Enter")
    page.get_by_role("link", name="Done").click()
    press(page, f"Sign out {user.name}")

    page.locator("[name=username]").fill(user.name)
    page.locator("[name=password]").fill(user.password)
    press(page, "Sign in")
    page.wait_for_url("/login/second-factor/")
    press(page, "Use a passkey")
    page.wait_for_url("/inbox/")
    page.goto("/settings/security/")
    expect(page.locator("#sign-ins li").first).to_contain_text("Password + Passkey")
    assert_accessible(page)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Make new codes")
    page.get_by_role("link", name="Done").click()
    press(page, "Remove Laptop")
    expect(page.locator("#factors")).to_have_count(0)
