"""The folder on the server that mail is moved to, made under a name that the server takes if need be."""

import re

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from mailfilter.imap.folders import (
    Role,
    create_folder,
    full_name_of,
    role_by_name,
    unless_refused,
    unwatched_names,
)
from mailfilter.models import Folder, MailAccount, RemoteFolder
from mailfilter.triage.sync.remote_folders import name_for, note_created_folder, target_of

# Delimiters, wildcards, and what opens a namespace or an encoding.
_UNSAFE = re.compile(r'[./\\%*#~&"^]')


def find_or_make(client: IMAPClient, account: MailAccount, role: Role, folder: Folder | None) -> RemoteFolder:
    """Raises `IMAPClientError` if the server takes none of the names."""
    if found := target_of(account, role, folder):
        return found
    wanted = name_for(role, folder)
    safe = _UNSAFE.sub("-", wanted).strip("- ") or "Folder"
    for name in dict.fromkeys([wanted, safe, f"{safe} (mailfilter)"]):
        if _is_free(client, account, name, folder):
            with unless_refused():
                return note_created_folder(account, create_folder(client, name), role, folder)
    raise IMAPClientError("No folder could be made.")


def _is_free(client: IMAPClient, account: MailAccount, name: str, folder: Folder | None) -> bool:
    """Not if the name has another use there: a server empties its Junk and Trash."""
    full_name = full_name_of(client, name)
    remote = account.remote_folders.filter(name=full_name).first()
    # A folder with a role's name but not the role was turned down for it, or has a rival.
    if role_by_name(name) != Role.OTHER and (folder or remote):
        return False
    if remote:
        return remote.role == Role.OTHER and not remote.folder_id and not remote.is_shared
    return full_name.upper() != "INBOX" and full_name not in unwatched_names(client)
