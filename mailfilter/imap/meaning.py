"""What it means when a message turns up in a folder on the server.

IMAP reports no moves, copies or renames, only what each folder holds. Housekeeping and the server's own rules
must teach nothing, so a message is taken for a correction only where a person must have moved it.
"""

from dataclasses import dataclass
from enum import StrEnum, auto


class Use(StrEnum):
    """What a folder says of the mail in it. In order from the most wanted to the least."""

    INBOX = auto()
    CATEGORY = auto()
    PAIRED = auto()
    OTHER = auto()
    JUNK = auto()
    BIN = auto()
    """Trash, a second or former Junk, or a folder inside one of these."""


class Original(StrEnum):
    """What has become of the copy that we saw before."""

    UNSEEN = auto()
    MOVED_BY_US = auto()
    SAME_FOLDER = auto()
    STILL_THERE = auto()
    LEFT = auto()
    LEFT_LATER = auto()
    """It was still there when this copy turned up, and has gone since."""
    LOST_WITH_FOLDER = auto()
    """Its folder was replaced, or given a new UIDVALIDITY."""


class Meaning(StrEnum):
    NOTHING = auto()
    NEW_MAIL = auto()
    """It is judged."""
    SORTED = auto()
    """Someone else's rule may have put it there. It is listed there too."""
    OUR_MOVE = auto()
    FOUND_AGAIN = auto()
    COPIED = auto()
    MOVED = auto()
    """It moves here too, and keeps its labels."""
    MARKED_SPAM = auto()
    RESCUED = auto()
    FILED = auto()
    """It teaches what the same move would teach here."""
    CATEGORISED = auto()
    """As `FILED`, and it also teaches the folder's category."""


CORRECTIONS = frozenset({Meaning.MARKED_SPAM, Meaning.RESCUED, Meaning.FILED, Meaning.CATEGORISED})
"""No other meaning changes a label."""


@dataclass(frozen=True, slots=True)
class Sighting:
    folder: Use
    original: Original = Original.UNSEEN
    source: Use | None = None
    """The original's folder."""
    came_with_folder: bool = False
    """It was there when the folder appeared, or was given a new UIDVALIDITY."""
    is_old: bool = False
    """It was delivered before the account was connected. A move keeps that time."""


def meaning_of(seen: Sighting) -> Meaning:
    match seen:
        case Sighting(original=Original.MOVED_BY_US):
            return Meaning.OUR_MOVE
        case Sighting(original=Original.SAME_FOLDER):
            return Meaning.FOUND_AGAIN
        case Sighting(original=Original.STILL_THERE):
            return Meaning.COPIED

        case Sighting(original=Original.LOST_WITH_FOLDER, came_with_folder=True):
            return Meaning.FOUND_AGAIN
        case Sighting(Use.OTHER | Use.JUNK | Use.BIN, Original.LEFT_LATER, source=Use.JUNK | Use.BIN):
            return Meaning.FOUND_AGAIN  # Emptying Junk or Trash brings nothing back.
        case Sighting(original=Original.LOST_WITH_FOLDER | Original.LEFT_LATER):
            return Meaning.MOVED

        case Sighting(Use.JUNK, Original.LEFT):
            return Meaning.MARKED_SPAM
        case Sighting(Use.INBOX | Use.CATEGORY | Use.PAIRED | Use.OTHER, Original.LEFT, source=Use.JUNK):
            return Meaning.RESCUED
        case Sighting(Use.CATEGORY, Original.LEFT) | Sighting(Use.INBOX, Original.LEFT, source=Use.CATEGORY):
            return Meaning.CATEGORISED
        case Sighting(Use.INBOX | Use.PAIRED, Original.LEFT):
            return Meaning.FILED
        case Sighting(original=Original.LEFT):
            return Meaning.MOVED

        # From here on, we have never seen the message.
        case Sighting(Use.OTHER | Use.BIN) | Sighting(came_with_folder=True, is_old=True):
            return Meaning.NOTHING
        case Sighting(Use.JUNK, is_old=True):
            return Meaning.MARKED_SPAM
        case Sighting(Use.INBOX | Use.CATEGORY, is_old=False):
            return Meaning.NEW_MAIL
        case _:
            return Meaning.SORTED
