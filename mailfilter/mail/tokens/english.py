"""Cuts letters that run together into the likeliest English words."""

from array import array
from bisect import bisect_left
from collections.abc import Callable
from functools import cache


class _Costs:
    """Stands in for wordninja's dictionary of words, in 2 MB where that takes 19."""

    def __init__(self, by_word: dict[str, float]) -> None:
        words = sorted(by_word, key=hash)
        self._hashes = array("q", map(hash, words))
        self._costs = array("d", map(by_word.__getitem__, words))

    def get(self, word: str, default: float) -> float:
        place = bisect_left(self._hashes, wanted := hash(word), hi=len(self._hashes) - 1)
        return self._costs[place] if self._hashes[place] == wanted else default


@cache
def english_cutter() -> Callable[[str], list[str]]:
    # Imported here because it loads its word list.
    import wordninja

    model = wordninja.DEFAULT_LANGUAGE_MODEL
    if isinstance(costs := model._wordcost, dict):
        model._wordcost = _Costs(costs)
    cut: Callable[[str], list[str]] = model.split
    return cut
