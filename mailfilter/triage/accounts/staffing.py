"""What staff may do to accounts. Each action is checked here, and logged."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from mailfilter.models import Address, Profile, SignInPolicy, StaffAction, StaffActionKind
from mailfilter.models.oversight import Role

from ..classifier import rebuilding, resetting
from ..classifier.shared import outbox, publishing
from ..core.errors import Refused
from . import closing
from .api_tokens import revoke_tokens
from .recipients import MOST_SHARING, spellings_of
from .sessions import end_sessions

MAX_ADDRESSES = 100
MOST_TOLD = 5
_LONGEST_ADDRESS = 254
_NOT_ON_ONESELF = (
    StaffActionKind.DISABLE,
    StaffActionKind.DELETE,
    StaffActionKind.RESET_PASSWORD,
    StaffActionKind.RESET_FACTOR,
    StaffActionKind.SET_ROLE,
)


@dataclass(frozen=True, slots=True)
class PasswordKey:
    """The parts of a link that sets a password. It dies when the password changes."""

    uidb64: str
    token: str

    @property
    def path(self) -> str:
        return reverse("set-password", args=[self.uidb64, self.token])


def link_days() -> int:
    """For how long a password link works."""
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days


def command_line() -> User:
    """Who the log names for a command. Nobody can have this name, as it holds a space."""
    return User(username="command line", is_staff=True, is_superuser=True)


def refusal(staff: User, user: User, kind: str) -> str:
    """Why `staff` may not do this to `user`, or nothing if they may."""
    if not (staff.is_active and staff.is_staff):
        return _("Only staff may do this.")
    if (user.is_staff or user.is_superuser or kind == StaffActionKind.SET_ROLE) and not staff.is_superuser:
        return _("Only a superuser may add or change staff.")
    if user.username == staff.username and kind in _NOT_ON_ONESELF:
        return _("You cannot do this to your own account here.")
    if kind == StaffActionKind.RENEW_LINK and (user.last_login or user.has_usable_password()):
        return _("They have had a password. Reset it instead.")
    return ""


def require_staff(staff: User) -> None:
    """For what concerns the whole site, and no one account."""
    if not (staff.is_active and staff.is_staff):
        raise Refused(_("Only staff may do this."))


@transaction.atomic
def add_user(
    staff: User, name: str, *, is_staff: bool = False, address: str = ""
) -> tuple[User, PasswordKey]:
    user = User(username=User.normalize_username(name), is_staff=is_staff)
    _check(staff, user, StaffActionKind.ADD)
    check_name(user.username)
    if _known_as(user.username).exists():
        raise Refused(_("Another user already has this name or address."))
    user.set_unusable_password()
    user.save()
    _log(staff, user, StaffActionKind.ADD, role=Role.of(user))
    if address:
        # The invitation goes there, so it cannot be a shared one.
        if Address.objects.filter(address=address.strip().lower()).exists():
            raise Refused(_("%(address)s belongs to another user.") % {"address": address})
        set_addresses(staff, user, [address])
    return user, _key_for(user)


def check_name(name: str) -> None:
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None


@transaction.atomic
def renew_link(staff: User, user: User) -> PasswordKey:
    """In place of a lost first link, which ends. Nobody has been in the account, so it is no reset."""
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    _begin(staff, user, StaffActionKind.RENEW_LINK)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    return _key_for(user)


@transaction.atomic
def set_staff(staff: User, user: User, is_staff: bool) -> None:
    _check(staff, user, StaffActionKind.SET_ROLE)
    user.is_staff = is_staff
    user.save(update_fields=["is_staff"])
    _log(staff, user, StaffActionKind.SET_ROLE, role=Role.of(user))


def log_admin_edit(staff: User, user: User, changed_fields: Iterable[str]) -> None:
    """For Django's admin, which saves the user by itself."""
    changed = set(changed_fields)
    if changed & {"is_staff", "is_superuser"}:
        _log(staff, user, StaffActionKind.SET_ROLE, role=Role.of(user))
    if changed & {"groups", "user_permissions"}:
        _log(staff, user, StaffActionKind.SET_PERMISSIONS)


@transaction.atomic
def disable(staff: User, user: User) -> None:
    _begin(staff, user, StaffActionKind.DISABLE)
    closing.deactivate(user)


@transaction.atomic
def enable(staff: User, user: User) -> None:
    _begin(staff, user, StaffActionKind.ENABLE)
    if Profile.objects.filter(user=user).exclude(deletion_began_at=None).exists():
        raise Refused(_("This account is partly deleted, and cannot be enabled."))
    if not user.is_active:
        # A disabled user's sessions only lie idle, and would let a lost laptop back in.
        end_sessions(user)
    user.is_active = True
    user.save(update_fields=["is_active"])


@transaction.atomic
def reset_password(staff: User, user: User) -> PasswordKey:
    """Sessions and earlier links are signed with the old password's hash, so they end with it."""
    _begin(staff, user, StaffActionKind.RESET_PASSWORD)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    # Whoever used an earlier link may have made one.
    revoke_tokens(user)
    SocialAccount.objects.filter(user=user).delete()
    return _key_for(user)


@transaction.atomic
def require_second_factor(staff: User, user: User, is_required: bool = True) -> None:
    _begin(staff, user, StaffActionKind.REQUIRE_FACTOR if is_required else StaffActionKind.WAIVE_FACTOR)
    Profile.objects.filter(user=user).update(needs_second_factor=is_required)


@transaction.atomic
def reset_second_factor(staff: User, user: User) -> None:
    """Sessions end too, since the lost phone may hold one."""
    _begin(staff, user, StaffActionKind.RESET_FACTOR)
    Authenticator.objects.filter(user=user).delete()
    end_sessions(user)


@transaction.atomic
def set_sign_in_policy(staff: User, second_factor_for: str, makes_accounts: bool) -> None:
    require_staff(staff)
    policy, kinds = SignInPolicy.current(), []
    if second_factor_for != policy.second_factor_for:
        kinds.append(StaffActionKind(f"factor_for_{second_factor_for}"))
    if makes_accounts != policy.makes_accounts:
        kinds.append(StaffActionKind.NEW_ACCOUNTS_ON if makes_accounts else StaffActionKind.NEW_ACCOUNTS_OFF)
    policy.second_factor_for, policy.makes_accounts = second_factor_for, makes_accounts
    policy.save()
    StaffAction.objects.bulk_create(StaffAction(kind=kind, staff_name=staff.username) for kind in kinds)


def actions_to_tell(user: User) -> list[StaffAction]:
    """Those that could let someone else at the user's mail. The last of each kind, so none hides another."""
    kinds = (StaffActionKind.RESET_PASSWORD, StaffActionKind.RESET_FACTOR, StaffActionKind.SHARE_ADDRESS)
    actions = StaffAction.objects.filter(user=user).order_by("-pk")
    by_kind = [*(actions.filter(kind=kind) for kind in kinds), actions.exclude(addresses_removed="")]
    return [action for of_kind in by_kind for action in of_kind[:MOST_TOLD]]


def last_model_reset(user: User) -> StaffAction | None:
    resets = StaffAction.objects.filter(user=user, kind=StaffActionKind.RESET_MODEL)
    return resets.exclude(staff_name=user.username).order_by("pk").last()


def check_addresses(addresses: list[str]) -> None:
    if len(addresses) > MAX_ADDRESSES:
        raise Refused(_("The limit is %(limit)s addresses.") % {"limit": MAX_ADDRESSES})
    for address in addresses:
        if not _is_address(address):
            raise Refused(_("“%(address)s” is not an email address.") % {"address": address[:80]})


@transaction.atomic
def set_addresses(staff: User, user: User, addresses: Iterable[str]) -> None:
    entry = _begin(staff, user, StaffActionKind.SET_ADDRESSES)
    wanted = list(dict.fromkeys(address.strip().lower() for address in addresses))
    check_addresses(wanted)
    held = set(user.addresses.values_list("address", flat=True))
    for address in wanted:
        if address not in held:
            _share(staff, user, address)
    entry.addresses_added = ", ".join(sorted(set(wanted) - held))
    entry.addresses_removed = ", ".join(sorted(held - set(wanted)))
    entry.save()
    Address.objects.filter(owner=user).delete()
    try:
        Address.objects.bulk_create(Address(owner=user, address=address) for address in wanted)
    except IntegrityError:
        raise Refused(_("Another user already has this name or address.")) from None


def _share(staff: User, user: User, address: str) -> None:
    """With whoever has it already. They are told, as `user` will get their mail."""
    others = _known_as(address).exclude(pk=user.pk)
    holders = list(User.objects.filter(addresses__address=address))
    is_personal = others.filter(Q(username__iexact=address) | Q(email__iexact=address)).exists()
    if is_personal or (others.exists() and not holders):
        raise Refused(_("%(address)s belongs to another user.") % {"address": address})
    if len(holders) >= MOST_SHARING:
        raise Refused(_("An address can belong to at most %(limit)s users.") % {"limit": MOST_SHARING})
    for holder in holders:
        _check(staff, holder, StaffActionKind.SHARE_ADDRESS)
        _log(staff, holder, StaffActionKind.SHARE_ADDRESS, addresses_added=address)


@transaction.atomic
def set_quota(staff: User, user: User, quota_bytes: int | None) -> None:
    _check(staff, user, StaffActionKind.SET_QUOTA)
    if quota_bytes is not None and not 0 <= quota_bytes < 2**63:
        raise Refused(
            _("The setting %(name)s cannot be %(value)s.") % {"name": "quota_bytes", "value": quota_bytes}
        )
    profile = Profile.objects.filter(user=user)
    _log(staff, user, StaffActionKind.SET_QUOTA, quotas=[profile.get().quota_bytes, quota_bytes])
    profile.update(quota_bytes=quota_bytes)


@transaction.atomic
def rebuild_model(staff: User, user: User) -> None:
    _begin(staff, user, StaffActionKind.REBUILD)
    rebuilding.request_rebuild(user.pk)


def reset_model(staff: User, user: User) -> None:
    _begin(staff, user, StaffActionKind.RESET_MODEL)
    resetting.reset_model(user)


@transaction.atomic
def turn_sharing(staff: User, is_on: bool) -> None:
    require_staff(staff)
    if publishing.turn(is_on):
        kind = StaffActionKind.SHARING_ON if is_on else StaffActionKind.SHARING_OFF
        StaffAction.objects.create(kind=kind, staff_name=staff.username)


@transaction.atomic
def set_left_out(staff: User, user: User, is_left_out: bool) -> None:
    """Their lessons leave the shared model, or come back. It judges their mail either way."""
    kind = StaffActionKind.LEAVE_OUT if is_left_out else StaffActionKind.LET_BACK
    _check(staff, user, kind)
    if Profile.objects.filter(user=user).exclude(is_left_out=is_left_out).update(is_left_out=is_left_out):
        _log(staff, user, kind)
        outbox.note_everything(user.pk)


def delete_user(staff: User, user: User, *, waits: bool = True) -> None:
    """Unless it `waits`, a large account is shut, and left to the worker to delete."""
    # Logged first, so that a deletion that is cut short has left its trace.
    with transaction.atomic():
        _begin(staff, user, StaffActionKind.DELETE)
        closing.deactivate(user)
    (closing.delete_account if waits else closing.request_deletion)(user)


def _begin(staff: User, user: User, kind: str) -> StaffAction:
    """A later refusal rolls the entry back."""
    _check(staff, user, kind)
    return _log(staff, user, kind)


def _check(staff: User, user: User, kind: str) -> None:
    if reason := refusal(staff, user, kind):
        raise Refused(reason)


def _log(staff: User, user: User, kind: str, **details: object) -> StaffAction:
    return StaffAction.objects.create(
        kind=kind, staff_name=staff.username, user=user, user_name=user.username, **details
    )


def _key_for(user: User) -> PasswordKey:
    return PasswordKey(urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user))


def _known_as(name: str) -> QuerySet[User]:
    """Those whose mail is delivered by this name, which giving it to another would divert."""
    known = Q(pk=None)
    for one in spellings_of(name):
        known |= Q(addresses__address=one.lower()) | Q(username__iexact=one) | Q(email__iexact=one)
    return User.objects.filter(known)


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= _LONGEST_ADDRESS
