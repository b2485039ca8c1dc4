"""What each of a server's folders is for: by its special-use flag (RFC 6154), or else by its name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailfilter.mail.mailboxes.folders import SPECIAL_NAMES, folder_label, whole_name

from .names import Namespaces, listed_folders

MAX_FOLDERS = 2000


class Role(StrEnum):
    INBOX = "inbox"
    JUNK = "junk"
    TRASH = "trash"
    ARCHIVE = "archive"
    SENT = "sent"
    OTHER = "other"
    UPDATES = "updates"
    NEWSLETTERS = "newsletters"
    LISTS = "lists"


SPECIAL_ROLES = (Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE)
"""An account has at most one folder of each."""
CATEGORY_ROLES = (Role.UPDATES, Role.NEWSLETTERS, Role.LISTS)
"""Likewise, if the user wants them. They are parts of the Inbox, which itself keeps mail from people."""

_BY_NAME = {name: Role(role) for role, names in SPECIAL_NAMES.items() for name in names}
_PREFERENCE = {name: rank for rank, name in enumerate(_BY_NAME)}
_UNSELECTABLE = {b"\\noselect", b"\\nonexistent"}
# Gmail repeats mail in some of these, and a draft has been sent to nobody.
_NOT_WATCHED = _UNSELECTABLE | {b"\\all", b"\\flagged", b"\\important", b"\\drafts"}


class Listing(dict[str, Role]):
    """Each folder's role by its name."""

    shared: frozenset[str] = frozenset()
    """The folders outside the user's own namespace."""
    delimiter = "/"

    def is_bin(self, name: str, bins: Iterable[str]) -> bool:
        """Whether it lies inside one of the `bins`, or has a name such as `Junk 2026` or `Deleted Items`."""
        is_inside = name.startswith(tuple(one + self.delimiter for one in bins))
        return is_inside or folder_label(name.split(self.delimiter), is_mail_folder=True) != "ham"


def list_folders(client: IMAPClient) -> Listing:
    """The folders worth watching. Past the limit, those with a role are kept."""
    listed = listed_folders(client)
    spaces = Namespaces.of(client, listed)
    watched = {
        one.name: one.flags for one in listed if one.name.upper() != "INBOX" and not one.flags & _NOT_WATCHED
    }
    own = [name for name in watched if spaces.is_own(name)]
    named = {name: top for name in own if (top := whole_name(spaces.top_level(name))) in _BY_NAME}
    # The likeliest name first, whatever order the server lists them in.
    own.sort(key=lambda name: (_PREFERENCE.get(named.get(name, ""), len(_PREFERENCE)), name))
    flagged = [
        (name, role) for name in own for role in SPECIAL_ROLES if f"\\{role}".encode() in watched[name]
    ]
    listing = Listing(INBOX=Role.INBOX)
    for name, role in [*flagged, *((name, _BY_NAME[named[name]]) for name in own if name in named)]:
        if role not in listing.values():
            listing.setdefault(name, role)
    for name in [*own, *watched][:MAX_FOLDERS]:
        listing.setdefault(name, Role.OTHER)
    listing.shared, listing.delimiter = frozenset(listing.keys() - {"INBOX", *own}), spaces.delimiter
    return listing


def full_name_of(client: IMAPClient, name: str) -> str:
    """For a folder at the top of the user's own."""
    return Namespaces.of(client, listed_folders(client)).full_name(name)


def create_folder(client: IMAPClient, name: str) -> str:
    """Make a folder at the top of the user's own, unless it is there, and return its full name."""
    listed = listed_folders(client)
    spaces = Namespaces.of(client, listed)
    full_name = spaces.full_name(name)
    if not spaces.is_own(full_name):
        raise IMAPClientError("The name belongs to a shared namespace.")
    if not any(one.name == full_name and not one.flags & _UNSELECTABLE for one in listed):
        client.create_folder(full_name)
        with unless_refused():
            client.subscribe_folder(full_name)
    # A name may be listed, or made, and still take no mail.
    client.folder_status(full_name, ["UIDVALIDITY"])
    return full_name


def unwatched_names(client: IMAPClient) -> set[str]:
    """Folders that hold mail but have a use of their own, such as Drafts."""
    listed = listed_folders(client)
    return {one.name for one in listed if one.flags & _NOT_WATCHED and not one.flags & _UNSELECTABLE}


def role_by_name(name: str) -> Role:
    """By the whole of it: neither `Dev.bin` nor `Spam 2019` has a role."""
    return _BY_NAME.get(whole_name(name), Role.OTHER)


@contextmanager
def unless_refused() -> Iterator[None]:
    """Passes over a NO or a BAD, but not a lost connection."""
    try:
        yield
    except IMAPClientAbortError:
        raise
    except IMAPClientError:
        pass
