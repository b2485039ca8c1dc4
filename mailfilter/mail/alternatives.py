"""The texts of a body, and the choice among those of a multipart/alternative."""

from dataclasses import dataclass
from functools import cached_property

from .faults import tolerating_faults
from .html_text import html_to_text
from .limits import Allowance
from .seeing.seen import Seen, count_letters, has_image_or_link, may_hide_text, see

_STUB_LETTERS = 40


@dataclass
class BodyText:
    source: str
    is_html: bool
    allowance: Allowance

    @cached_property
    def whole(self) -> str:
        return html_to_text(self.source) if self.is_html else self.source

    @cached_property
    def seen(self) -> Seen:
        if self.is_html and self.allowance.elements > 0 and may_hide_text(self.source):
            with tolerating_faults():
                return see(self.source, self.allowance)
        return Seen(self.whole, 0, self.is_html and has_image_or_link(self.source))

    @cached_property
    def is_real_html(self) -> bool:
        """A stub says a few words at most, and offers nothing to look at or follow."""
        if not self.is_html:
            return False
        text = self.seen.text
        # A character of Japanese says as much as two or three letters.
        letters = count_letters(text[:5000]) * (1 if text.isascii() else 2)
        return self.seen.has_image_or_link or letters >= _STUB_LETTERS or len(text) > 5000 or "://" in text


def plain_alternative(branches: list[list[BodyText]]) -> list[BodyText]:
    return next((texts for texts in branches if not any(text.is_html for text in texts)), branches[-1])


def shown_alternative(branches: list[list[BodyText]]) -> list[BodyText]:
    """Mail programs show the last alternative that they can (RFC 2046 section 5.1.4), and favour HTML."""
    last_first = branches[::-1]
    html = next((texts for texts in last_first if any(text.is_real_html for text in texts)), None)
    return html or plain_alternative(last_first)
