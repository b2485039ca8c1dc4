"""The part of Unicode's confusables (UTS 39) that imitates ASCII letters and digits."""

from functools import cache


@cache
def ascii_twins() -> tuple[tuple[str, str], ...]:
    """Each character, with one that it looks like. The whole table takes 6 MB, so it is not kept."""
    from confusable_homoglyphs.utils import load

    return tuple(
        (letter, twin["c"])
        for letter, twins in load("confusables.json").items()
        for twin in twins
        if twin["c"].isascii() and twin["c"].isalnum()
    )
