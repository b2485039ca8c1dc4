import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mailfilter
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import terms


def words(text):
    return terms(ParsedMessage(text=text))


def test_japanese_is_cut_into_words_beside_english():
    assert words("明日の会議はZoomです。") == ["明日", "の", "会議", "は", "zoom", "です"]


@pytest.mark.parametrize(("written", "word"), [("ﾃﾞｰﾀ", "データ"), ("ＡＢＣ", "abc"), ("㈱", "株")])
def test_width_makes_no_difference(written, word):
    assert words(written) == words(word) == [word]


@pytest.mark.parametrize("wrap", ["\n", "\r\n", " \n", "\n> ", "\n\u3000"])
def test_a_word_broken_by_a_hard_wrap_is_rejoined(wrap):
    assert words(f"チャンピ{wrap}オン") == ["チャンピオン"]


def test_paragraphs_and_english_lines_are_not_joined():
    assert words("会\n\n議 foot\nball") == ["会", "議", "foot", "ball"]


def test_threads_get_the_same_words_as_one_thread():
    texts = [sentence * 100 for sentence in ("岡田監督が来た", "リーグが開幕する", "請求書を送ります")] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(words, texts)) == [words(text) for text in texts]


def test_english_mail_loads_neither_the_dictionary_nor_django():
    program = (
        "import sys; from mailfilter.mail import parsed, tokens;"
        "assert tokens.tokenise(parsed.ParsedMessage(text='café 한국'));"
        "assert not {'fugashi', 'django'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(mailfilter.__file__).parents[1])
