"""What becomes of a message. Every door, explanation and evaluation calls `decide`. Knows no Django."""

from .categories import CategoryChoice
from .decision import Context, Decision, decide, lesson_from, place_for
from .folders import Filing, FolderChoice
from .mail import Mail
from .rules import Rules, Ruling

__all__ = [
    "CategoryChoice",
    "Context",
    "Decision",
    "Filing",
    "FolderChoice",
    "Mail",
    "Rules",
    "Ruling",
    "decide",
    "lesson_from",
    "place_for",
]
