"""Finds the messages in the files that people bring: .eml, mbox, Maildir, zip and corpus indexes.

Messages come out one at a time, as bytes. Whatever cannot be read is named, and the rest goes on.
"""

from mailfilter.mail.mailboxes.find import find_messages, messages_in_file
from mailfilter.mail.mailboxes.found import FolderKind, FoundMessage, Unreadable, batches_of
from mailfilter.mail.mailboxes.index import BadIndex, IndexEntry, indexed_messages, read_index
from mailfilter.mail.mailboxes.mbox import mbox_entry

__all__ = [
    "BadIndex",
    "FolderKind",
    "FoundMessage",
    "IndexEntry",
    "Unreadable",
    "batches_of",
    "find_messages",
    "indexed_messages",
    "mbox_entry",
    "messages_in_file",
    "read_index",
]
