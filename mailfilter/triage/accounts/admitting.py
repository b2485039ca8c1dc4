"""Which account is whose at the company's provider or directory, and who must have a second factor."""

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Q
from django.utils.translation import gettext as _

from mailfilter.models import Profile, SignInPolicy

from ..core.errors import Refused
from . import staffing


@transaction.atomic
def user_of_subject(issuer: str, subject: str, verified_address: str) -> User:
    """By the subject. A new subject is tied, once, to the account that staff gave its address."""
    links = SocialAccount.objects.filter(provider=issuer)
    if user := User.objects.filter(pk__in=links.filter(uid=subject).values("user")).first():
        return user
    # Lower case would turn some other letters into ASCII, and so into someone else's address.
    if not (verified_address.isascii() and "@" in verified_address):
        raise Refused(_("Your provider did not confirm your email address, so your account cannot be found."))
    address = verified_address.lower()
    given = Q(addresses__address=address) | Q(username__iexact=address) | Q(email__iexact=address)
    holders = User.objects.filter(pk__in=User.objects.filter(given).values("pk"))
    # Named by its address: mail is delivered by name too, so a name of their choice could divert some.
    users = list(holders.select_for_update(no_key=True)) or [_newcomer(address, by="single sign-on")]
    if len(users) > 1 or links.filter(user=users[0]).exists():
        raise Refused(
            _("%(address)s is shared, or its account has another sign-in. Ask the admin.")
            % {"address": address}
        )
    if users[0].is_active:
        links.create(provider=issuer, uid=subject, user=users[0], extra_data={"userinfo": {"email": address}})
    return users[0]


def user_of_directory_name(name: str) -> User:
    """For someone whose password the directory has accepted."""
    users = list(User.objects.filter(username__iexact=name)) or [_newcomer(name.lower(), by="the directory")]
    # Else an entry that happens to be called "admin" would own the site.
    if len(users) > 1 or (users[0].is_superuser and users[0].has_usable_password()):
        raise Refused(_("This account cannot be opened with a directory password."))
    return users[0]


def _newcomer(name: str, *, by: str) -> User:
    if not SignInPolicy.current().makes_accounts:
        raise Refused(_("There is no account for %(name)s here. Ask the admin for one.") % {"name": name})
    return staffing.add_user(User(username=by, is_staff=True), name)[0]


def lacks_required_factor(user: User) -> bool:
    """In one query, since every page asks."""
    who = [SignInPolicy.Who.EVERYONE]
    if user.is_staff or user.is_superuser:
        who.append(SignInPolicy.Who.STAFF)
    required = Q(needs_second_factor=True) | Exists(SignInPolicy.objects.filter(second_factor_for__in=who))
    return Profile.objects.filter(
        required, ~Exists(Authenticator.objects.filter(user=user)), user=user
    ).exists()
