from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse


class Document(list[str]):
    """An example's distinct tokens, with the words of its text in order, in which a passage can be found.

    The text may go on past the words that are among the tokens. A plain list is a document without a text.
    """

    def __init__(self, tokens: Iterable[str] = (), text: Sequence[str] = ()) -> None:
        super().__init__(tokens)
        self.text = text


def text_of(tokens: Sequence[str]) -> Sequence[str]:
    return tokens.text if isinstance(tokens, Document) else ()


def every_token(*documents: Sequence[str]) -> list[str]:
    """All whose counts a model may need, to score or learn these."""
    return list(dict.fromkeys(chain(*documents, *map(text_of, documents))))


def without(tokens: Sequence[str], left_out: Iterable[str]) -> Document:
    is_left_out = frozenset(left_out).__contains__
    return Document(filterfalse(is_left_out, tokens), list(filterfalse(is_left_out, text_of(tokens))))
