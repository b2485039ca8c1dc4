"""Cuts letters that run together into the likeliest English words, by wordninja's list of them.

wordninja's own cutter holds the list in 19 MB, and looks up 58 words for each letter.
"""

import gzip
from array import array
from bisect import bisect_left
from functools import cache
from importlib.metadata import distribution
from math import inf, log

import numpy as np

_ENDING = 3


class EnglishWords:
    def __init__(self, commonest_first: list[str]) -> None:
        # From the end, so that a word which is listed twice has its later rank.
        hashes, places = np.unique(np.fromiter(map(hash, commonest_first[::-1]), np.int64), return_index=True)
        self._hashes = array("q", hashes.tobytes())
        self._ranks = array("q", (len(commonest_first) - places).tobytes())
        self._log_size = log(len(commonest_first))
        self._longest_ending_in = {word[-_ENDING:]: len(word) for word in sorted(commonest_first, key=len)}

    def cut(self, letters: str) -> list[str]:
        lower = letters.lower()
        # For each position, the cost of the best cutting up to it, and the length of its last word.
        best = [(0.0, 0)]
        for end in range(1, len(lower) + 1):
            longest = min(end, self._longest_ending_in.get(lower[max(end - _ENDING, 0) : end], _ENDING))
            sizes = range(1, longest + 1)
            best.append(min((best[-size][0] + self._cost(lower[end - size : end]), size) for size in sizes))
        words, end = [], len(letters)
        while end:
            words.append(letters[end - best[end][1] : end])
            end -= best[end][1]
        return words[::-1]

    def _cost(self, word: str) -> float:
        """By Zipf's law, minus the logarithm of its probability."""
        place = bisect_left(self._hashes, wanted := hash(word), 0, len(self._hashes) - 1)
        return log(self._ranks[place] * self._log_size) if self._hashes[place] == wanted else inf


@cache
def english_words() -> EnglishWords:
    path = distribution("wordninja").locate_file("wordninja/wordninja_words.txt.gz")
    with gzip.open(str(path)) as packed:
        return EnglishWords(packed.read().decode().split())
