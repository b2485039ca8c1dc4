"""Claiming a new site. Only someone who can read the server's console has the key."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction

from mailfilter.models import SiteEvent

KEY_LIFETIME = timedelta(days=1)
_PURPOSE = "first-admin"


def is_claimed() -> bool:
    claim = SiteEvent.objects.filter(name=SiteEvent.Name.CLAIMED)
    return claim.exists() or User.objects.filter(is_superuser=True).exists()


def setup_key() -> str:
    return signing.TimestampSigner(salt=_PURPOSE, sep=".").sign("admin")


def key_opens_setup(key: str) -> bool:
    try:
        signing.TimestampSigner(salt=_PURPOSE, sep=".").unsign(key, max_age=KEY_LIFETIME)
    except signing.BadSignature:
        return False
    return not is_claimed()


@transaction.atomic
def claim_site(key: str, user: User) -> bool:
    """Save `user` as the first admin, if the key is good and nobody has been quicker."""
    if not key_opens_setup(key) or not SiteEvent.objects.get_or_create(name=SiteEvent.Name.CLAIMED)[1]:
        return False
    user.is_staff = user.is_superuser = True
    user.save()
    return True
