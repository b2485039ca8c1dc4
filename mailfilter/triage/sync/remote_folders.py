"""The record of a server's folders: the role of each, and which are paired with the owner's."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from mailfilter.imap.folders import CATEGORY_ROLES, SPECIAL_ROLES, Listing, Role
from mailfilter.models import Folder, MailAccount, Message, Place, RemoteFolder

from ..core.errors import Refused
from .revisions import revise

_BINS = (Role.JUNK, Role.TRASH)
_ROLES: dict[str, Role] = {Place.SPAM: Role.JUNK, Place.TRASH: Role.TRASH, Place.ARCHIVE: Role.ARCHIVE}


@transaction.atomic
def note_folders(account: MailAccount, roles: Listing) -> list[RemoteFolder]:
    """`roles` is what the server suggests. The user's choices and pairings come before it."""
    _lock(account)
    known = {remote.name: remote for remote in account.remote_folders.all()}
    if gone := [remote for name, remote in known.items() if name not in roles]:
        lost = {str(remote.folder_id): remote.name for remote in gone if remote.folder_id}
        _save(account, lost_pairings=account.lost_pairings | lost)
        account.remote_folders.exclude(name__among=roles).delete()
    remotes = {name: known.get(name) or _new_remote(account, name) for name in roles}
    free = {name for name, remote in remotes.items() if not remote.folder_id and name not in roles.shared}
    decided = _decide(roles, account.chosen_roles, free)
    bins = [name for name, remote in remotes.items() if remote.was_bin or decided.get(name) in _BINS]
    for rank, (name, remote) in enumerate(remotes.items()):
        _set_role(remote, decided.get(name, Role.OTHER))
        found = rank, name in roles.shared, roles.is_bin(name, bins)
        if (remote.rank, remote.is_shared, remote.is_bin) != found:
            remote.rank, remote.is_shared, remote.is_bin = found
            remote.save(update_fields=["rank", "is_shared", "is_bin"])
    return list(remotes.values())


def role_for(account: MailAccount, message: Message) -> Role:
    if account.files_categories and message.place == Place.INBOX and message.category in CATEGORY_ROLES:
        return Role(message.category)
    return _ROLES.get(message.place, Role.INBOX)


@transaction.atomic
def set_filing_categories(account: MailAccount, is_on: bool) -> None:
    """Turned off, the folders stay on the server with their mail, as any others."""
    _lock(account)
    chosen = {
        role: name for role, name in account.chosen_roles.items() if is_on or role not in CATEGORY_ROLES
    }
    if not is_on:
        account.remote_folders.filter(role__in=CATEGORY_ROLES).update(role=Role.OTHER)
    revise(account, files_categories=is_on, chosen_roles=chosen)


def target_of(account: MailAccount, role: Role, folder: Folder | None) -> RemoteFolder | None:
    """Where the server keeps the mail of one of the owner's folders, or else of a role."""
    remotes = account.remote_folders.order_by("rank")
    return (remotes.filter(folder=folder) if folder else remotes.filter(role=role)).first()


def name_for(role: Role, folder: Folder | None) -> str:
    """Of a folder that we have to make."""
    return folder.name if folder else role.capitalize()


def candidates_for_roles(account: MailAccount) -> QuerySet[RemoteFolder]:
    """Never a shared folder, where others would read the mail."""
    return account.remote_folders.filter(is_shared=False, folder=None).exclude(
        role__in=[Role.INBOX, *CATEGORY_ROLES]
    )


def current_roles(account: MailAccount) -> dict[str, str]:
    """The name of each special role's folder, or nothing."""
    held = account.remote_folders.filter(role__in=SPECIAL_ROLES).order_by("-rank")
    return {role.value: "" for role in SPECIAL_ROLES} | dict(held.values_list("role", "name"))


@transaction.atomic
def choose_roles(account: MailAccount, names: Mapping[str, str]) -> None:
    """Give roles to folders, or to none by an empty name. An account that awaited this begins to sync."""
    _lock(account)
    current = current_roles(account)
    wanted = {role: names.get(role, name) for role, name in current.items()}
    roles = {name: Role(role) for role, name in wanted.items() if name}
    candidates = {remote.name: remote for remote in candidates_for_roles(account)}
    if not roles.keys() <= candidates.keys():
        raise Refused(_("That folder no longer exists."))
    if len(roles) < sum(map(bool, wanted.values())):
        raise Refused(_("Choose a different folder for each use."))
    for name, remote in candidates.items():
        _set_role(remote, roles.get(name, Role.OTHER), learns_junk=True)
    changed = {role: name for role, name in wanted.items() if name != current[role]}
    revise(account, chosen_roles=account.chosen_roles | changed, awaits_roles=False)


@transaction.atomic
def map_folder(remote: RemoteFolder, folder: Folder | None) -> None:
    """Pair a folder on the server with one of the owner's, and learn from its recent mail."""
    account = remote.account
    if remote.role != Role.OTHER or (folder and folder.owner_id != account.owner_id):
        raise Refused(_("These two folders cannot be paired."))
    if remote.folder != folder:
        if folder:
            forget_pairing(account, folder.pk)
        RemoteFolder.objects.filter(pk=remote.pk).update(
            folder=folder, needs_learning=bool(folder), learning_done=0
        )
        revise(account)


def lost_pairings(account: MailAccount) -> list[tuple[Folder, str]]:
    """The owner's folders whose pair has left the server, each with the name that it had there."""
    folders = Folder.objects.filter(owner_id=account.owner_id, pk__in=list(account.lost_pairings))
    return [(folder, account.lost_pairings[str(folder.pk)]) for folder in folders.order_by("name")]


@transaction.atomic
def forget_pairing(account: MailAccount, folder_id: int) -> None:
    """The server gets a folder for it again once mail is filed there."""
    _lock(account)
    if account.lost_pairings.pop(str(folder_id), None):
        revise(account, lost_pairings=account.lost_pairings)


@transaction.atomic
def note_renamed(account: MailAccount, remote: RemoteFolder, name: str, listing: Listing) -> None:
    """Its role or pairing follows, unless it was deleted into Trash or a new folder has its old name."""
    _lock(account)
    remote.refresh_from_db()
    trashes = account.remote_folders.filter(role=Role.TRASH).values_list("name", flat=True)
    if remote.name in listing or name.startswith(tuple(trash + listing.delimiter for trash in trashes)):
        if remote.folder_id:
            _save(account, lost_pairings=account.lost_pairings | {str(remote.folder_id): remote.name})
        remote.was_bin |= remote.role in _BINS
        remote.role, remote.folder, remote.needs_learning = Role.OTHER, None, False
    elif remote.role in (*SPECIAL_ROLES, *CATEGORY_ROLES):
        _save(account, chosen_roles=account.chosen_roles | {remote.role: name})
    elif not remote.folder_id:
        remote.folder = _take_lost_pairing(account, name)
    remote.name = name
    remote.save()


@transaction.atomic
def note_created_folder(account: MailAccount, name: str, role: Role, folder: Folder | None) -> RemoteFolder:
    """A folder that we made or took on the server, for one of the owner's or else for a role."""
    _lock(account)
    remote, _is_new = account.remote_folders.get_or_create(name=name, defaults={"role": Role.OTHER})
    if remote.role == Role.OTHER and remote.folder is None:
        if folder:
            remote.folder = folder
            remote.save(update_fields=["folder"])
        else:
            _set_role(remote, role)
            # Its name may not tell its role.
            _save(account, chosen_roles=account.chosen_roles | {role.value: name})
    return remote


def note_refusals(account: MailAccount, names: Collection[str]) -> None:
    """The folders in which the server now refuses our changes."""
    if account.refused_folders != sorted(names):
        _save(account, refused_folders=sorted(names))


def _decide(suggested: Mapping[str, Role], chosen: Mapping[str, str], free: set[str]) -> dict[str, Role]:
    # A choice whose folder has gone gives way to the server's suggestion.
    standing = {role: name for role, name in chosen.items() if not name or name in free}
    decided = {name: Role(role) for role, name in standing.items() if name}
    for name, role in suggested.items():
        if name in free and role not in standing and role not in decided.values():
            decided.setdefault(name, role)
    return decided


def _new_remote(account: MailAccount, name: str) -> RemoteFolder:
    return account.remote_folders.create(name=name, role=Role.OTHER, folder=_take_lost_pairing(account, name))


def _take_lost_pairing(account: MailAccount, name: str) -> Folder | None:
    """A paired folder that comes back under its name is paired again."""
    lost = lost_pairings(account) if name in account.lost_pairings.values() else []
    folder = next((folder for folder, old_name in lost if old_name == name), None)
    if folder:
        del account.lost_pairings[str(folder.pk)]
        _save(account, lost_pairings=account.lost_pairings)
    return folder


def _set_role(remote: RemoteFolder, role: Role, *, learns_junk: bool = False) -> None:
    if remote.role != role:
        remote.role = role
        remote.needs_learning = role == Role.SENT or (learns_junk and role == Role.JUNK)
        remote.save(update_fields=["role", "needs_learning"])


def _lock(account: MailAccount) -> None:
    """A page and the account's session both change these, so each reads them anew."""
    locked = MailAccount.objects.select_for_update(no_key=True)
    account.refresh_from_db(fields=["chosen_roles", "lost_pairings"], from_queryset=locked)


def _save(account: MailAccount, **changes: object) -> None:
    MailAccount.objects.filter(pk=account.pk).update(**changes)
    vars(account).update(changes)
