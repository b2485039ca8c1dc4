"""Adding and updating many users from a sheet. Planning changes nothing, and so is the preview."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from mailfilter.models import StaffActionKind
from mailfilter.models.oversight import Role

from ..core.errors import Refused
from . import staffing
from .recipients import spellings_of
from .user_sheet import Quota, Row, Sheet

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True, order=True)
class BadRow:
    line: int
    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Change:
    """What differs for one user, who is unsaved if new. None is no difference."""

    line: int
    user: User
    is_new: bool
    added: list[str]
    removed: list[str]
    role: Role | None
    quota: Quota | None
    is_active: bool | None
    shared: tuple[str, ...] = ()
    """Those of `added` that others will have too."""

    @property
    def in_words(self) -> list[str]:
        words = [_("New user")] if self.is_new else []
        if self.added:
            words.append(_("Add %(addresses)s") % {"addresses": ", ".join(self.added)})
        if self.shared:
            words.append(_("Shared with others: %(addresses)s") % {"addresses": ", ".join(self.shared)})
        if self.removed:
            words.append(_("Remove %(addresses)s") % {"addresses": ", ".join(self.removed)})
        if self.role:
            words.append(_("Role: %(role)s") % {"role": self.role.label})
        if self.quota:
            size = _("No limit") if self.quota.size is None else filesizeformat(self.quota.size)
            words.append(_("Quota: %(size)s") % {"size": size})
        if self.is_active is not None:
            words.append(_("Enable the user") if self.is_active else _("Disable the user"))
        return words


@dataclass(slots=True)
class Plan:
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Outcome:
    """A new user comes with the key for their first password."""

    change: Change
    user: User
    key: staffing.PasswordKey | None = None
    refusal: str = ""


def plan(staff: User, sheet: Sheet, *, replaces_addresses: bool = False) -> Plan:
    """A user's rows count together, so one bad row leaves that user as they are."""
    users = list(User.objects.select_related("profile").prefetch_related("addresses"))
    by_name = {user.username.lower(): user for user in users} | {user.username: user for user in users}
    by_address = {user.email.lower(): user for user in users if user.email}
    holders = _holders(users, [])
    by_address |= {one: user for user in users for one in _addresses(user) if len(holders[one]) == 1}
    rows_by_name: dict[str, list[Row]] = defaultdict(list)
    new_names: dict[str, str] = {}
    for row in sheet.rows:
        name = row.name or next(iter(row.addresses), "")
        user = by_name.get(name) or by_name.get(name.lower()) or by_address.get(name.lower())
        rows_by_name[user.username if user else new_names.setdefault(name.lower(), name)].append(row)
    result = Plan()
    for name, rows in rows_by_name.items():
        if faults := [BadRow(row.line, name[:80], row.fault) for row in rows if row.fault]:
            result.bad_rows += faults
            continue
        try:
            change = _change(by_name.get(name) or User(username=name), rows, replaces_addresses)
            if change.in_words:
                _check(staff, change)
                result.changes.append(change)
            else:
                result.unchanged += 1
        except Refused as refusal:
            result.bad_rows += [BadRow(row.line, name[:80], str(refusal)) for row in rows]
    # A change that is dropped gives up no address, which may stop another.
    while clashes := list(_clashes(users, result.changes)):
        result.bad_rows += clashes
        lines = {clash.line for clash in clashes}
        result.changes = [change for change in result.changes if change.line not in lines]
    holders = _holders(users, result.changes)
    result.changes = [
        replace(change, shared=tuple(one for one in change.added if len(holders[one]) > 1))
        for change in result.changes
    ]
    result.bad_rows.sort()
    return result


def carry_out(staff: User, planned: Plan, most: int | None = None) -> Iterator[Outcome]:
    """A user at a time, each checked again and logged. If it is cut short, the same sheet does the rest."""
    refusals: dict[int, str] = {}
    # First, so that an address can pass from one user to another whatever the order of their rows.
    for change in planned.changes:
        try:
            if change.removed:
                kept = [one for one in _stored_addresses(change.user) if one not in change.removed]
                staffing.set_addresses(staff, change.user, kept)
        except Refused as refusal:
            refusals[change.line] = str(refusal)
    for change in planned.changes[:most]:
        try:
            if change.line in refusals:
                raise Refused(refusals[change.line])
            outcome = _apply(staff, change)
        except Refused as refusal:
            outcome = Outcome(change, change.user, refusal=str(refusal))
        yield outcome


@transaction.atomic
def _apply(staff: User, change: Change) -> Outcome:
    user, key = change.user, None
    if change.is_new:
        user, key = staffing.add_user(staff, user.username, is_staff=change.role == Role.STAFF)
    elif change.role:
        staffing.set_staff(staff, user, change.role == Role.STAFF)
    if change.added:
        staffing.set_addresses(staff, user, [*_stored_addresses(user), *change.added])
    if change.quota:
        staffing.set_quota(staff, user, change.quota.size)
    if change.is_active is not None:
        (staffing.enable if change.is_active else staffing.disable)(staff, user)
    return Outcome(change, user, key)


def _change(user: User, rows: list[Row], replaces_addresses: bool) -> Change:
    held = _addresses(user)
    listed = list(dict.fromkeys(address for row in rows for address in row.addresses))
    quota = Quota(user.profile.quota_bytes if user.pk else None)
    return Change(
        rows[0].line,
        user,
        is_new=not user.pk,
        added=[address for address in listed if address not in held],
        removed=[address for address in held if address not in listed and listed and replaces_addresses],
        role=_differing([row.role for row in rows], Role.of(user)),
        quota=_differing([row.quota for row in rows], quota),
        is_active=_differing([row.is_active for row in rows], user.is_active),
    )


def _differing(cells: list[Value | None], present: Value) -> Value | None:
    given = {cell for cell in cells if cell is not None}
    if len(given) > 1:
        raise Refused(_("This user’s rows disagree."))
    return next(iter(given - {present}), None)


def _check(staff: User, change: Change) -> None:
    user = change.user
    if change.is_new:
        staffing.check_name(user.username)
    elif user.profile.deletion_began_at:
        raise Refused(_("This account is being deleted."))
    if change.role == Role.SUPERUSER or (user.is_superuser and (change.role or change.is_active is False)):
        raise Refused(_("A file cannot make, demote or disable a superuser."))
    kind = StaffActionKind.SET_ROLE if change.role else StaffActionKind.SET_ADDRESSES
    if reason := staffing.refusal(staff, user, kind):
        raise Refused(reason)
    staffing.check_addresses([*(one for one in _addresses(user) if one not in change.removed), *change.added])


def _holders(users: list[User], changes: list[Change]) -> dict[str, set[str]]:
    """The names of those who have each address, once all changes are made."""
    holders: dict[str, set[str]] = defaultdict(set)
    for user in users:
        for address in _addresses(user):
            holders[address].add(user.username)
    for change in changes:
        for address in change.removed:
            holders[address].discard(change.user.username)
        for address in change.added:
            holders[address].add(change.user.username)
    return holders


def _clashes(users: list[User], changes: list[Change]) -> Iterator[BadRow]:
    """The changes by which one user would get another's mail, other than by sharing an address."""
    holders, named = _holders(users, changes), defaultdict[str, set[str]](set)
    for user in (*users, *(change.user for change in changes)):
        for name in (user.username, user.email):
            named[name.lower()].add(user.username)
    for change in changes:
        for name in _claims(change):
            others = {other for one in spellings_of(name.lower()) for other in holders[one] | named[one]}
            if name != change.user.username:
                others -= holders[name] - named[name]
            if others := others - {change.user.username}:
                reason = _("%(address)s is also given to %(name)s.") % {"address": name, "name": min(others)}
                yield BadRow(change.line, change.user.username, reason)
                break


def _claims(change: Change) -> list[str]:
    return [change.user.username, *change.added] if change.is_new else change.added


def _addresses(user: User) -> list[str]:
    """As they were when the plan was made."""
    return [one.address for one in user.addresses.all()] if user.pk else []


def _stored_addresses(user: User) -> list[str]:
    return list(user.addresses.order_by("pk").values_list("address", flat=True))
