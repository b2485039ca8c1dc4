"""What a message's folder and its mail program's marks say about it."""

from dataclasses import replace

from mailfilter.mail.mailboxes import folders
from mailfilter.mail.mailboxes.found import FolderKind, FoundMessage
from mailfilter.mail.mailboxes.marks import Marks, read_marks
from mailfilter.mail.mailboxes.places import Place


def found_in_mbox(name: str, place: Place, raw: bytes, marks: Marks) -> FoundMessage:
    folder, kind = folders.named_folder(place.parts, min(place.wrappers, len(place.parts) - 1))
    found = FoundMessage(
        name,
        raw,
        folder_label=place.label_as_mbox,
        is_read=marks.is_read,
        is_trashed=place.is_trashed_as_mbox,
        direction=folders.folder_direction(place.parts),
        folder=folder,
        folder_kind=kind,
    )
    found = _with_gmail_labels(found, marks)
    return as_deleted_copy(found) if marks.is_deleted else found


def found_alone(place: Place, raw: bytes) -> FoundMessage:
    marks = read_marks(raw)
    folder, kind = folders.named_folder(place.parts[:-1], place.wrappers, place.in_maildir)
    found = FoundMessage(
        place.name,
        raw,
        folder_label=place.label_as_message,
        is_read=marks.is_read if place.is_read is None else place.is_read,
        is_trashed=place.is_trashed_as_message,
        direction=folders.folder_direction(place.parts[:-1]),
        folder=folder,
        folder_kind=kind,
    )
    found = _with_gmail_labels(found, marks)
    # Someone who saves a message by itself wants it, whatever its header says.
    is_marked = bool(folder) and (marks.is_deleted or marks.is_expunged)
    return as_deleted_copy(found) if place.is_flagged_deleted or is_marked else found


def _with_gmail_labels(found: FoundMessage, marks: Marks) -> FoundMessage:
    labels = marks.gmail_labels
    if labels is None:
        return replace(found, is_sorted=found.folder_label == "spam")
    found = replace(found, is_sorted=True, is_trashed=found.is_trashed or folders.has_trash_label(labels))
    found = replace(found, is_starred=marks.is_from_takeout and folders.has_star_label(labels))
    # A sender can write Gmail's header too, so it never lifts a message out of a spam folder.
    if found.folder_label == "spam":
        return found
    if not marks.is_from_takeout:
        # In All Mail, the labels are all there is to tell the kinds apart.
        is_silent = found.folder_kind in (FolderKind.NONE, FolderKind.ARCHIVE)
        teaches_nothing = found.folder_label is None and not is_silent
        return found if teaches_nothing else replace(found, folder_label=folders.gmail_label(labels))
    found = replace(found, gmail_category=folders.gmail_category(labels))
    folder, kind = folders.gmail_folder(labels)
    direction = found.direction
    if direction != "received":
        direction = folders.gmail_direction(labels) or direction
    label = folders.gmail_label(labels)
    return replace(found, folder_label=label, direction=direction, folder=folder, folder_kind=kind)


def as_deleted_copy(found: FoundMessage) -> FoundMessage:
    """Moving a message leaves such a copy behind, so its folder says nothing about it, not even Junk."""
    return replace(
        found,
        folder_label=None,
        is_trashed=True,
        direction=None,
        folder="Trash",
        folder_kind=FolderKind.TRASH,
    )
