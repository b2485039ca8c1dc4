"""Whose mail it is, by the name or address that a mail server gives."""

from django.contrib.auth.models import User
from django.db.models import Q


def find_recipient(name: str) -> User | None:
    """By address or alias, then user name, then the account's e-mail; and again without a `+detail`."""
    if not name or not name.isprintable():
        return None
    local, at, domain = name.rpartition("@")
    for spelling in dict.fromkeys([name, local.partition("+")[0] + at + domain]):
        for condition in (
            Q(addresses__address=spelling.lower()),
            Q(username=spelling),
            Q(email__iexact=spelling),
        ):
            if len(found := list(User.objects.filter(condition)[:2])) == 1:
                return found[0] if found[0].is_active else None
    return None
