"""A text stored as one character a word, since its words are among the message's tokens already.

The character is the word's place among the tokens. Words that are not there follow, after a line end.
"""

from collections.abc import Sequence
from itertools import count

_NEXT = " "
"""The word after the furthest so far. Tokens come in the text's order, so about half of the words are."""
_FIRST = ord("!")
"""The character of the first place. The tokeniser's limits keep the last far below the surrogates."""


def pack_text(text: Sequence[str], tokens: Sequence[str]) -> str:
    places = dict(zip(tokens, count(_FIRST)))
    others = [word for word in dict.fromkeys(text) if word not in places]
    places.update(zip(others, count(_FIRST + len(tokens))))
    characters, furthest = [], _FIRST - 1
    for place in map(places.__getitem__, text):
        characters.append(_NEXT if place == furthest + 1 else chr(place))
        if place > furthest:
            furthest = place
    return "\n".join(["".join(characters), *others])


def unpack_text(packed: str, tokens: Sequence[str]) -> list[str]:
    characters, *others = packed.split("\n")
    words = [*tokens, *others]
    text, furthest = [], -1
    for character in characters:
        place = furthest + 1 if character == _NEXT else ord(character) - _FIRST
        text.append(words[place])
        if place > furthest:
            furthest = place
    return text
