"""Japanese words, as MeCab cuts them with the UniDic dictionary."""

import re
import shlex
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

KANA = r"\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u31f0-\u31ff"
KANJI = r"\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

# MeCab crashes on very long input.
_CHARACTERS_AT_A_TIME = 1000
_LONGEST_WORD = 30
_LEMMA_FEATURE, _KANA_FEATURE = 7, 17
_RUN = re.compile(f"[{KANA}{KANJI}]+")

# A tagger is not thread-safe.
_thread = threading.local()


def japanese_words(run: str) -> Iterator[str]:
    """Cut a run of kana and kanji into words, which together spell the whole run."""
    for start in range(0, len(run), _CHARACTERS_AT_A_TIME):
        yield from _tagger().parse(run[start : start + _CHARACTERS_AT_A_TIME]).split()


@lru_cache(maxsize=4096)
def is_known_word(word: str, shortest: int = 1) -> bool:
    """Whether the dictionary has it as one word, of at least that length."""
    if not shortest <= len(word) <= _LONGEST_WORD or not _RUN.fullmatch(word):
        return False
    nodes = _tagger()(word)
    return len(nodes) == 1 and not nodes[0].is_unk


def reading_of(run: str) -> str:
    """In kana. A word that the dictionary lacks stays as it is."""
    words = _tagger()(run[:_CHARACTERS_AT_A_TIME])
    return "".join(
        word.surface if word.is_unk else word.feature[_KANA_FEATURE] or word.surface for word in words
    )


def words_and_lemmas(text: str) -> list[tuple[str, str]]:
    """Each word with its form in the dictionary, which has all its okurigana."""
    words = _tagger()(text[:_CHARACTERS_AT_A_TIME])
    return [(one.surface, one.surface if one.is_unk else one.feature[_LEMMA_FEATURE]) for one in words]


def _tagger() -> Any:
    if not hasattr(_thread, "tagger"):
        # Imported here so that a process which meets no Japanese never pays for the dictionary.
        import fugashi
        import unidic_lite

        folder = Path(unidic_lite.DICDIR)
        options = ["-Owakati", "-r", str(folder / "mecabrc"), "-d", str(folder)]
        _thread.tagger = fugashi.GenericTagger(shlex.join(options))
    return _thread.tagger
