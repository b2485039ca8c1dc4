"""How well a model does on labelled mail: score each message, then reveal its label. Knows no Django."""

from .curves import learning_curve, roc_curve
from .protocol import Example, Outcome, Task, judge, replay
from .recipes import DEFAULT_MODEL, RECIPES, Recipe
from .summary import FolderSummary, Rate, SpamSummary, summarise

__all__ = [
    "DEFAULT_MODEL",
    "RECIPES",
    "Example",
    "FolderSummary",
    "Outcome",
    "Rate",
    "Recipe",
    "SpamSummary",
    "Task",
    "judge",
    "learning_curve",
    "replay",
    "roc_curve",
    "summarise",
]
