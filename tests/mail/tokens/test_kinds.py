import pytest

from mailfilter.mail.tokens.kinds import language_tokens
from mailfilter.mail.tokens.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See you at the meeting tomorrow, and bring the slides.", ["latin:en"]),
        (
            "Wir haben die Rechnung erhalten und werden sie nächste Woche bezahlen, wenn nichts fehlt.",
            ["latin:de"],
        ),
        ("了解です", ["cjk:ja"]),
        (
            "明日の会議の資料をお送りしますので、ご確認ください。 Best regards from Tokyo",
            ["cjk:ja", "latin:en"],
        ),
        ("Спасибо, мы получили ваше письмо и скоро ответим", ["cyrillic:ru"]),
        ("12 345", []),
    ],
)
def test_each_script_gives_its_language(text, expected):
    assert language_tokens(words(text)) == [f"language:{one}" for one in expected]
