import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.authorisation import running_authority
from tests.support.dovecot import PASSWORD
from tests.support.mail import ham_mail, spam_mail
from tests.support.services import wait_for
from tests.support.site import Site


@pytest.fixture(scope="module")
def authority():
    with running_authority() as running:
        yield running


@pytest.fixture(scope="module")
def dovecot(authority):
    return authority.dovecot


@pytest.fixture(scope="module")
def site(tmp_path_factory, authority, dovecot):
    settings = {
        "MAILFILTER_IMAP_CA_FILE": dovecot.ca_file,
        "MAILFILTER_IMAP_ALLOWED_NETWORKS": "127.0.0.0/8,::1",
        **authority.environment(),
    }
    with Site(tmp_path_factory.mktemp("imap-site"), **settings) as running:
        yield running


@pytest.fixture
def mailbox(dovecot):
    mailbox = dovecot.new_mailbox("Junk", "仕事")
    for number in range(1000, 1006):
        mailbox.deliver(spam_mail(number), "Junk")
        mailbox.deliver(ham_mail(number))
    return mailbox


def fill_in(page, mailbox, password):
    page.get_by_role("link", name="Connect a mail account").click()
    page.get_by_label("IMAP server").fill(f" imaps://localhost:{mailbox.server.port}")
    page.get_by_label("User name").fill(mailbox.name)
    page.get_by_label("Password or app password").fill(password)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def assert_usable(page):
    assert_accessible(page)
    assert page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_an_account_watches_first_and_moves_once_it_is_told_to(page, site, mailbox):
    main = page.get_by_role("main")
    fill_in(page, mailbox, "wrong ")
    press(page, "Test connection")
    expect(main).to_contain_text("refused the user name or password")
    expect(main).to_contain_text("a space at one end")
    assert_usable(page)
    page.get_by_label("Password or app password").fill(PASSWORD)
    press(page, "Test connection")
    expect(main).to_contain_text("The connection works.")
    assert PASSWORD not in page.content()
    press(page, "Connect")
    expect(page.get_by_label("Junk folder")).to_have_value("Junk")
    assert_usable(page)
    press(page, "Start syncing")
    expect(main).to_contain_text("Last synced")

    spam = spam_mail(1)
    mailbox.deliver(spam)
    expect(main).to_contain_text("Turning it on also moves the 1 message below.")
    assert mailbox.folders_with(spam) == ["INBOX"]
    assert_usable(page)
    page.get_by_role("switch", name="Move mail on the server").click()
    expect(page.get_by_role("switch", name="Move mail on the server")).to_be_checked()
    wait_for(lambda: mailbox.folders_with(spam) == ["Junk"])
    assert PASSWORD not in site.log.read_text()


def test_on_a_phone_a_revoked_password_is_told_and_mended(sign_in, mailbox):
    page = sign_in(viewport={"width": 360, "height": 740})
    main = page.get_by_role("main")
    fill_in(page, mailbox, PASSWORD)
    press(page, "Connect")
    press(page, "Start syncing")
    expect(main).to_contain_text("Last synced")
    mailbox.set_password("another password altogether")
    # A change of setting makes the account sign in again.
    press(page, "Folders on the server", "link")
    page.get_by_role("combobox", name="仕事").select_option(label="New folder of this name")
    press(page, "Save 仕事")
    expect(main).to_contain_text("Paired “仕事” with your folder “仕事”.")
    assert_usable(page)
    press(page, "Back to the account", "link")
    expect(main).to_contain_text("refused the user name or password")
    with page.expect_response("**/retry/"):
        press(page, "Retry now")

    page.goto("/inbox/")
    assert_usable(page)
    page.get_by_role("link", name="See why").click()
    expect(main).to_contain_text("Next try")
    assert_usable(page)
    press(page, "Edit connection", "link")
    expect(page.get_by_label("IMAP server")).to_have_value("localhost")
    assert_usable(page)
    press(page, "Back to the account", "link")
    press(page, "Change password", "link")
    page.get_by_label("Password or app password").fill("another password altogether")
    press(page, "Save")
    expect(main).to_contain_text("Only watching")
    press(page, "Disconnect…", "link")
    press(page, "Disconnect")
    expect(main).to_contain_text(f"Disconnected {mailbox.name}.")


def test_sign_in_with_google_and_again_once_it_is_revoked(page, site, user, authority):
    main, mailbox = page.get_by_role("main"), authority.new_mailbox()
    mailbox.deliver(ham_mail(1))
    policy = page.goto("/settings/accounts/").headers["content-security-policy"]
    assert authority.url in policy.partition("form-action")[2].partition(";")[0]
    page.get_by_label("Mail address or user name").fill("ann@icloud.com")
    expect(page.get_by_label("IMAP server")).to_have_value("imap.mail.me.com")
    expect(main).to_contain_text("app-specific password")
    assert_usable(page)
    page.get_by_label("Mail address or user name").fill("ann@example.org")
    expect(page.get_by_label("IMAP server")).to_have_value("")

    page.get_by_label("Address to sign in with").fill(mailbox.name)
    press(page, "Sign in with Google")
    press(page, "Allow", "link")
    press(page, "Start syncing")
    expect(main).to_contain_text("Last synced")
    issued = [*authority.access, *authority.refresh]
    authority.revoke()
    page.get_by_role("switch", name="Move mail on the server").click()
    expect(main).to_contain_text("was withdrawn or has expired")
    assert_usable(page)
    mailbox.deliver(ham_mail(2))
    press(page, "Sign in again")
    press(page, "Allow", "link")
    expect(main).to_contain_text("Moving mail")
    wait_for(lambda: len(user.get("messages/")["results"]) == 2)
    [account] = user.get("accounts/")["results"]
    assert {message["account"] for message in user.get("messages/")["results"]} == {account["id"]}
    assert not [token for token in issued if token in site.log.read_text()]


def test_sign_in_with_microsoft_by_a_code(page, authority):
    mailbox = authority.new_mailbox()
    page.goto("/settings/accounts/")
    page.get_by_label("Address to sign in with").fill(mailbox.name)
    press(page, "Sign in with Microsoft")
    code = page.locator("#user-code").inner_text()
    assert_usable(page)
    authority.devices[code] = mailbox.name
    press(page, "Start syncing")
    expect(page.get_by_role("main")).to_contain_text("Last synced")
