"""What each of a server's folders is for: by its special-use flag (RFC 6154), or else by its name."""

from enum import StrEnum

from imapclient import IMAPClient

from mailfilter.mail.mailboxes.folders import folder_direction, folder_label, is_trash_folder
from mailfilter.mail.tokens.folding import fold

MAX_FOLDERS = 2000


class Role(StrEnum):
    INBOX = "inbox"
    JUNK = "junk"
    TRASH = "trash"
    ARCHIVE = "archive"
    SENT = "sent"
    OTHER = "other"


_BY_FLAG = {b"\\junk": Role.JUNK, b"\\trash": Role.TRASH, b"\\archive": Role.ARCHIVE, b"\\sent": Role.SENT}
_ARCHIVE_NAMES = ("archive", "archives", "アーカイブ")
# Gmail repeats mail in some of these, and a draft has been sent to nobody.
_NOT_WATCHED = {
    b"\\noselect",
    b"\\nonexistent",
    b"\\all",
    b"\\flagged",
    b"\\important",
    b"\\drafts",
}


def list_folders(client: IMAPClient) -> dict[str, Role]:
    """The folders worth watching, by name. Those known by a flag come before those known by name."""
    by_flag: dict[str, Role] = {"INBOX": Role.INBOX}
    by_name: dict[str, Role] = {}
    for raw_flags, delimiter, name in client.list_folders()[:MAX_FOLDERS]:
        flags = {flag.lower() for flag in raw_flags}
        if name.upper() == "INBOX" or flags & _NOT_WATCHED:
            continue
        if role := next((role for flag, role in _BY_FLAG.items() if flag in flags), None):
            by_flag[name] = role
        else:
            by_name[name] = role_by_name(name.rpartition(delimiter.decode())[2] if delimiter else name)
    if Role.SENT in by_flag.values():
        by_name = {name: Role.OTHER if role == Role.SENT else role for name, role in by_name.items()}
    return by_flag | by_name


def full_name_of(client: IMAPClient, name: str) -> str:
    """For a folder at the top of the user's own."""
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    prefix, delimiter = personal[0] if personal else ("", "/")
    return f"{prefix}{name.replace(delimiter or '/', '-')}"


def create_folder(client: IMAPClient, name: str) -> str:
    """Make a folder at the top of the user's own, unless it is there, and return its full name."""
    full_name = full_name_of(client, name)
    if not client.folder_exists(full_name):
        client.create_folder(full_name)
        client.subscribe_folder(full_name)
    return full_name


def role_by_name(name: str) -> Role:
    if folder_label([name], is_mail_folder=True) == "spam":
        return Role.JUNK
    if is_trash_folder([name]):
        return Role.TRASH
    if folder_direction([name]) == "sent":
        return Role.SENT
    return Role.ARCHIVE if fold(name) in _ARCHIVE_NAMES else Role.OTHER
