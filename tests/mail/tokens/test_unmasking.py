import random

import pytest

from mailfilter.mail.tokens import locate_words
from mailfilter.mail.tokens.folding import fold
from mailfilter.mail.tokens.unmasking import unmask
from mailfilter.mail.tokens.words import words


@pytest.mark.parametrize(
    ("disguised", "meant"),
    [
        ("Frее mоnеy", "free money"),
        ("ΒΕSΤ ΟΝLΙΝΕ οffer", "best online offer"),
        ("get your сору now", "get your copy now"),
        ("ꜰʀᴇᴇ ᴍᴏɴᴇʏ 🅵🆁🅴🅴", "free money free"),
        ("frëé mõnêy nòw", "free money now"),
        ("f̶r̶e̶e̶", "free"),
        ("Это скидкa для вас", "это скидка для вас"),
        ("f r e e   m o n e y   t o   y o u", "free money to you"),
        ("F R E E M O N E Y N O W", "free money now"),
        ("buy v.i.a.g.r.a n-o-w today", "buy viagra now today"),
        ("cheap v*i_a-g.r~a", "cheap viagra"),
        ("d o n ' t   w a i t", "don't wait"),
        ("f r е е   с а s h", "free cash"),
        *((f"ご当{gap}選おめでとう", "ご当選おめでとう") for gap in " 　・/★"),
        ("当 選 し ま し た", "当選しました"),
        ("メ一ルで力ードの口ーン", "メールでカードのローン"),
        ("ロ座を入カ", "口座を入力"),
    ],
)
def test_a_disguised_word_is_read_as_the_word_that_it_imitates(disguised, meant):
    assert words(disguised) == words(meant)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Он сказал, что у нас с утра сор и роса, а я и не знал",
            "Re: оса",
            "Купил новый iPhone и Apple Watch",
        ),
        *("Το σπίτι να είναι και ο κήπος", "Élève très âgé à côté", "Příliš žluťoučký kůň úpěl ďábelské ódy"),
        *(
            "Tiếng Việt rất đẹp và được yêu",
            "version 1.2.3 of a, b, c",
            "東京・大阪",
            "月・火・水",
            "見本 一郎",
        ),
        *(
            "月・火・水・木・金・土・日",
            "データ入力と口コミ",
            "スタッフ一同、三カ月",
            "協力スタッフ",
            "コンピュータ一台",
        ),
    ],
)
def test_real_writing_is_left_alone(text):
    assert unmask(text) == fold(text)


def test_tints_land_on_the_words_as_written():
    text = "Get f r е е cаsh, 当★選"
    assert [text[span.start : span.end] for span in locate_words(text)] == ["Get", "f r е е", "cаsh", "当★選"]


def test_the_words_located_are_the_words_read():
    chance = random.Random(1)
    pieces = [*"aeiost1$аеоβΙᴀéõİß当選口力一ロカメルの㍿ｶﾞ", *"    ..-_'・★\n\0\u200b\u0336", "free"]
    for _ in range(3000):
        text = "".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randrange(25)))
        assert [span.token for span in locate_words(text)] == words(text), text


def test_words_reach_far_into_a_long_text():
    assert len(words("something " * 20_000, 10_000)) == 10_000
