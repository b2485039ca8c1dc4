import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from mailfilter.models import Address, Door, Profile, StaffAction
from mailfilter.triage.accounts import staffing
from mailfilter.triage.accounts.admitting import user_of_subject
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.accounts.recipients import find_recipients
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.web.dashboard.users.urls import urlpatterns
from tests.support.mail import deliver, make_mail, train

PASSWORD = {"new_password1": "a fresh phrase 1", "new_password2": "a fresh phrase 1"}


@pytest.fixture
def admin(outsider):
    client = Client()
    client.force_login(outsider)
    return client


def act(client, kind, user, **data):
    return client.post(reverse(f"dashboard-user-{kind}", args=[user.pk]), data, follow=True)


def every_url(user):
    return [reverse(one.name, args=[user.pk] * len(one.pattern.converters)) for one in urlpatterns]


def logged():
    return list(StaffAction.objects.order_by("pk").values_list("staff_name", "kind", "user_name"))


def signs_in(client):
    return client.post("/login/", {"username": "owner", "password": "owner's password"}).status_code == 302


def test_those_who_are_not_staff_get_nothing(client, owner):
    for url in every_url(owner):
        assert client.get(url).url.startswith(reverse("login"))
    client.force_login(owner)
    for url in every_url(owner):
        assert client.get(url).status_code == client.post(url, {"name": "owner"}).status_code == 403
    assert logged() == []


def test_looking_shows_no_mail_and_changes_nothing(admin, owner):
    message = deliver(owner, make_mail("zanzibar", "zanzibar", "zanzibar@example.com"))
    correcting.move(owner, [message.pk], folders.create_folder(owner, "zanzibar"), Door.WEB)
    learn_all(owner.pk)
    User.objects.filter(pk=owner.pk).update(password="!")  # so that a new invitation is on offer too
    responses = [admin.get(url) for url in every_url(owner)]
    assert {response.status_code for response in responses} == {200, 405}
    assert not any(b"zanzibar" in response.content for response in responses) and logged() == []


def test_a_new_user_chooses_a_password_by_a_link_that_works_once(admin, client):
    link = admin.post(reverse("dashboard-users"), {"name": "ｎｅｗ"}).context["link"]
    assert not User.objects.get(username="new").has_usable_password()
    assert client.post(client.get(link).url, PASSWORD).url == "/"
    assert User.objects.get(username="new").check_password(PASSWORD["new_password1"])
    assert b"no longer works" in Client().get(link, follow=True).content
    assert logged() == [("outsider", "add", "new")]


@pytest.mark.parametrize("name", ["OWNER", "two words", "", "x" * 151])
def test_a_taken_or_unfit_name_is_refused(admin, owner, name):
    assert admin.post(reverse("dashboard-users"), {"name": name}).context["form"].errors
    assert User.objects.count() == 2


def test_a_reset_ends_password_sessions_tokens_and_links_and_is_shown_to_the_user(admin, client, owner):
    issue_token(owner, "phone")
    client.force_login(owner)
    first, second = (act(admin, "reset-password", owner).context["link"] for _ in range(2))
    assert client.get("/inbox/").status_code == 302
    assert not signs_in(client) and not owner.api_tokens.exists()
    assert b"no longer works" in client.get(first, follow=True).content
    form_url = client.get(second).url
    notice = b"outsider reset your password on"
    assert notice in client.get(form_url).content
    client.post(form_url, PASSWORD)
    assert notice in client.get(reverse("password")).content
    credentials = {"username": "owner", "password": PASSWORD["new_password1"]}
    assert notice in Client().post(reverse("login"), credentials, follow=True).content


def test_later_actions_do_not_hide_a_reset(client, owner, outsider):
    link = staffing.reset_password(outsider, owner).path
    for number in range(7):
        staffing.set_addresses(outsider, owner, [f"owner{number}@example.org"])
    assert "outsider reset your password" in client.get(link, follow=True).text


def test_a_user_is_told_when_single_sign_on_is_tied_to_their_account(client, owner, outsider):
    staffing.set_addresses(outsider, owner, ["staff@example.org"])
    assert user_of_subject("https://id.example", "1", "staff@example.org") == owner
    page = client.post(reverse("login"), {"username": "owner", "password": "owner's password"}, follow=True)
    assert "Single sign-on as staff@example.org has opened" in page.text


def test_a_disabled_user_is_shut_out_until_enabled(admin, client, owner):
    client.force_login(owner)
    act(admin, "disable", owner)
    assert client.get("/inbox/").status_code == 302 and find_recipients("owner") == []
    act(admin, "enable", owner)
    assert signs_in(client)


def test_addresses_are_read_as_people_type_them(admin, owner):
    act(admin, "addresses", owner, addresses="A@example.com, ｂ＠example.com\r\n\r\na@example.com")
    assert sorted(owner.addresses.values_list("address", flat=True)) == ["a@example.com", "b@example.com"]


def test_an_address_taken_away_is_logged_and_shown_to_the_user(admin, client, owner):
    act(admin, "addresses", owner, addresses="old@example.com")
    page = act(admin, "addresses", owner, addresses="new@example.com").content
    assert b"Added new@example.com" in page and b"Removed old@example.com" in page
    client.force_login(owner)
    assert b"outsider took old@example.com from your account" in client.get(reverse("password")).content


@pytest.mark.parametrize("typed", ["nonsense", "Boss@example.com", "taken+x@example.com"])
def test_a_bad_or_taken_address_changes_nothing(admin, owner, outsider, typed):
    User.objects.filter(pk=outsider.pk).update(email="boss@example.com")
    Address.objects.create(owner=outsider, address="taken@example.com")
    Address.objects.create(owner=owner, address="mine@example.com")
    assert act(admin, "addresses", owner, addresses=typed).context["addresses_form"].errors
    assert find_recipients("mine@example.com") == [owner] and logged() == []


@pytest.mark.parametrize(
    ("typed", "stored"), [("１,０２４", 2**30), ("0.5", 2**19), ("", None), ("-1", 7), ("1,5", 7), ("nan", 7)]
)
def test_the_quota_is_typed_in_megabytes(admin, owner, typed, stored):
    Profile.objects.update(quota_bytes=7)
    act(admin, "quota", owner, megabytes=typed)
    assert Profile.objects.get(user=owner).quota_bytes == stored


def test_sample_mail_that_does_not_fit_says_so(admin, client, owner):
    act(admin, "quota", owner, megabytes="0.001")
    client.force_login(owner)
    assert b"does not fit in your storage quota" in client.post(reverse("add-samples"), follow=True).content
    assert not owner.messages.exists() and not owner.imports.exists()


def test_the_admins_sign_in_page_also_tells_of_a_reset(admin, client, outsider):
    staff = User.objects.create_user("staff", is_staff=True)
    link = act(admin, "reset-password", staff).context["link"]
    client.post(client.get(link).url, PASSWORD)
    credentials = {"username": "staff", "password": PASSWORD["new_password1"], "next": "/admin/"}
    assert b"reset your password on" in Client().post("/admin/login/", credentials, follow=True).content


def test_a_user_who_stays_signed_in_is_told_that_their_model_was_reset(admin, client, owner):
    client.force_login(owner)
    train(owner)
    act(admin, "reset-model", owner)
    for url in ("/inbox/", reverse("password")):
        assert b"outsider reset your model on" in client.get(url).content


def test_the_log_has_quotas_and_roles(admin, owner):
    act(admin, "quota", owner, megabytes="5")
    act(admin, "quota", owner, megabytes="")
    form = {"is_staff": "on", "date_joined_0": "2026-01-01", "date_joined_1": "00:00"}
    admin.post(reverse("admin:auth_user_change", args=[owner.pk]), form)
    page = admin.get(reverse("dashboard-log")).text
    for words in ("No limit → 5.0\xa0MB", "5.0\xa0MB → No limit", "Changed the role", "Role: Staff"):
        assert words in page


def test_enabling_brings_back_no_session(admin, client, owner):
    client.force_login(owner)
    act(admin, "disable", owner)
    act(admin, "enable", owner)
    assert client.get("/inbox/").status_code == 302 and admin.get("/inbox/").status_code == 200


@pytest.mark.parametrize(("forward", "words"), [("", "will bounce"), ("127.0.0.1:24", "still passed on")])
def test_disabling_says_what_becomes_of_their_mail(admin, owner, settings, forward, words):
    settings.LMTP_FORWARD = forward
    assert words in admin.get(reverse("dashboard-user-disable", args=[owner.pk])).text


def test_a_lost_first_link_is_replaced_without_a_reset(admin, client):
    lost = admin.post(reverse("dashboard-users"), {"name": "new"}).context["link"]
    user = User.objects.get(username="new")
    link = act(admin, "renew-link", user).context["link"]
    assert b"no longer works" in client.get(lost, follow=True).content
    assert b"reset your" not in client.post(client.get(link).url, PASSWORD, follow=True).content
    # Or it would be a way in of which the user is never told.
    assert b"Reset it instead" in act(admin, "renew-link", user).content
    act(admin, "reset-password", user)
    assert b"Reset it instead" in act(admin, "renew-link", user).content


def test_djangos_admin_is_no_dead_end(admin, client, owner):
    reset = admin.get(reverse("admin:auth_user_password_change", args=[owner.pk]))
    assert reset.url == reverse("dashboard-user-reset-password", args=[owner.pk])
    assert 'href="/dashboard/"' in admin.get(reverse("admin:auth_user_change", args=[owner.pk])).text
    client.force_login(User.objects.create_user("staff", is_staff=True))
    assert ["Django admin" in one.get(reverse("dashboard-users")).text for one in (admin, client)] == [
        True,
        False,
    ]


def test_another_users_empty_dashboard_offers_no_upload(admin, owner, outsider):
    pages = [admin.get(reverse("dashboard"), {"user": user.pk}).text for user in (owner, outsider)]
    assert ['class="button" href="' + reverse("upload") in page for page in pages] == [False, True]


def test_a_user_sees_their_quota_and_use(admin, client, owner):
    act(admin, "quota", owner, megabytes="5")
    size = deliver(owner, make_mail()).size
    client.force_login(owner)
    for route in ("own-data", "upload"):
        assert f"takes {size}\xa0bytes of your quota of 5.0\xa0MB" in client.get(reverse(route)).text


def test_a_model_can_be_rebuilt_or_reset(admin, owner):
    train(owner)
    learn_all(owner.pk)
    act(admin, "rebuild", owner)
    assert classifier_of(owner.pk).needs_rebuild
    act(admin, "reset-model", owner)
    assert classifier_of(owner.pk).examples == {} and owner.messages.count() == 12


def test_deleting_needs_the_name_and_stays_in_the_log(admin, owner):
    act(admin, "delete", owner, name="other")
    assert User.objects.filter(pk=owner.pk).exists()
    assert b"Deleted the user" in act(admin, "delete", owner, name="owner").content
    assert not User.objects.filter(pk=owner.pk).exists()


def test_plain_staff_can_neither_touch_nor_make_staff(client, outsider):
    staff = User.objects.create_user("staff", is_staff=True)
    client.force_login(staff)
    for user in (outsider, staff, User.objects.create_user("peer", is_staff=True)):
        for url in every_url(user)[5:]:
            assert b"Only a superuser" in client.post(url, {"name": user.username}, follow=True).content
    client.post(reverse("dashboard-users"), {"name": "friend", "role": "staff"})
    assert logged() == [] and User.objects.count() == 3


@pytest.mark.parametrize("kind", ["disable", "delete", "reset-password"])
def test_nobody_locks_themselves_out(admin, outsider, kind):
    User.objects.create_superuser("second")
    assert b"your own account" in act(admin, kind, outsider, name="outsider").content
    assert logged() == []
