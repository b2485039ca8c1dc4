"""Why some bytes are not taken as a message. Each error's text is fit to show to the user."""

from typing import Self

from .refusals import Refusal, Values


class RefusedMail(ValueError):
    """The input cannot be taken as a message. Make one with `of`: from text alone it has no code."""

    code = ""
    values: Values = {}

    @classmethod
    def of(cls, refusal: Refusal, **values: int | str) -> Self:
        error = cls(refusal.reason(values))
        error.code, error.values = refusal.code, values
        return error


class NotMail(RefusedMail):
    """The input is empty, or is something other than a message."""


class OverLimit(RefusedMail):
    """The input is past a stated limit, which the text names."""
