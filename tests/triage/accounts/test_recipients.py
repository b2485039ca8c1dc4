import pytest
from django.contrib.auth.models import User

from mailfilter.triage.accounts.recipients import find_recipients


@pytest.fixture
def users(db):
    User.objects.create_user("ann", "Ann@example.org").addresses.create(address="sales@example.org")
    User.objects.create_user("bob", "sales@example.org")
    User.objects.create_user("gone", "gone@example.org", is_active=False)
    User.objects.create_user("no-address")
    for name in ("twin1", "twin2"):
        User.objects.create_user(name, "twins@example.org")


@pytest.mark.parametrize("name", ["ann", "ann+shop", "ANN@example.org", "Sales+x@Example.org"])
def test_a_user_is_found_by_alias_name_or_email_with_or_without_a_detail(users, name):
    assert [user.username for user in find_recipients(name)] == ["ann"]


@pytest.mark.parametrize("name", ["", "+x", "ann\0", "ann@example.com", "gone", "twins@example.org"])
def test_an_unknown_disabled_or_shared_name_finds_nobody(users, name):
    assert find_recipients(name) == []
