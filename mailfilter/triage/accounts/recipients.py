"""Whose mail it is, by the name or address that a mail server gives."""

from django.contrib.auth.models import User
from django.db import connection

from mailfilter.models import Address, Place

MOST_SHARING = 25
"""Users of one address. Their seals must fit on one line of a header."""

_USERS = User._meta.db_table
# Plain SQL, because building these queries with the ORM takes nearly a third of a spamd request.
_MATCHES = f"""
    SELECT id, username, is_active, 1 AS closeness FROM {_USERS}
        WHERE id IN (SELECT owner_id FROM {Address._meta.db_table} WHERE address = %s)
    UNION ALL SELECT id, username, is_active, 2 FROM {_USERS} WHERE username = %s
    UNION ALL SELECT id, username, is_active, 3 FROM {_USERS} WHERE LOWER(email) = LOWER(%s)
    ORDER BY closeness, id
"""


def find_recipients(name: str) -> list[User]:
    """By address or alias, then user name, then the account's e-mail; and again without a `+detail`.

    Only an address that staff have shared names several.
    """
    if not name.isprintable():
        return []
    for spelling in spellings_of(name):
        with connection.cursor() as cursor:
            cursor.execute(_MATCHES, [spelling.lower(), spelling, spelling])
            found = cursor.fetchall()
        if found:
            closeness = found[0][-1]
            closest = [row[:-1] for row in found if row[-1] == closeness]
            if len(closest) > 1 and closeness != 1:
                return []
            columns = ["id", "username", "is_active"]
            return [
                User.from_db(connection.alias, columns, [pk, username, True])
                for pk, username, is_active in closest
                if is_active
            ]
    return []


def own_addresses(owner: User) -> set[str]:
    """Those of the account and its mail accounts, and those that its recent sent mail came from."""
    sent = owner.messages.filter(place=Place.SENT).order_by("-received_at")
    return {
        owner.email,
        owner.username,
        *Address.objects.filter(owner=owner).values_list("address", flat=True),
        *owner.mail_accounts.values_list("username", flat=True),
        *sent.values_list("sender_key", flat=True)[:200],
    }


def spellings_of(name: str) -> list[str]:
    """As it is, and then without a `+detail`."""
    local, at, domain = name.rpartition("@") if "@" in name else (name, "", "")
    return list(filter(None, dict.fromkeys([name, local.partition("+")[0] + at + domain])))
