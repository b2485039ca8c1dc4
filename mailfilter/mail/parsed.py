"""A message once it has been read. No string here holds a NUL or a lone surrogate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from .faults import Faults


@dataclass(frozen=True, slots=True)
class Correspondent:
    name: str
    address: str


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content_type: str
    content: bytes = field(repr=False)
    content_id: str = ""
    charset: str = ""


@dataclass(frozen=True, slots=True)
class FileText:
    """`seen_text[start:end]` was read from the attached file of this name."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link:
    target: str
    text: str


@dataclass(frozen=True, slots=True)
class Markup:
    """What the HTML is made of. Each list holds the first few hundred of a part, in order."""

    tags: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()
    """The short ones, as name and value."""
    addresses: tuple[str, ...] = ()
    """The values of attributes that hold a URL, hidden or not."""
    links: tuple[Link, ...] = ()
    """Those that are shown, as are the images."""
    images: int = 0
    """Tracking pixels are not counted."""

    @classmethod
    def of_all(cls, parts: Sequence["Markup"]) -> "Markup":
        return cls(
            tuple(tag for part in parts for tag in part.tags),
            tuple(attribute for part in parts for attribute in part.attributes),
            tuple(address for part in parts for address in part.addresses),
            tuple(link for part in parts for link in part.links),
            sum(part.images for part in parts),
        )


@dataclass(frozen=True)
class ParsedMessage:
    subject: str = ""
    from_name: str = ""
    from_address: str = ""
    to: tuple[Correspondent, ...] = ()
    cc: tuple[Correspondent, ...] = ()
    date: datetime | None = None
    list_id: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    """Every top-level field in order, as its lower-case name and its unfolded, decoded value."""
    text: str = ""
    """The text to display and search: the plain parts, or the HTML's text where there are none."""
    html: str = ""
    """The HTML parts, decoded but not sanitised."""
    markup: Markup = Markup()
    part_types: tuple[str, ...] = ()
    """The content type of every part, in order."""
    charsets: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    inline_images: tuple[Attachment, ...] = ()
    """Images that the HTML shows by `cid:`."""
    enclosed_files: tuple[Attachment, ...] = ()
    """The files of attached messages."""
    partly_read: bool = False
    seen_text: str = ""
    """The text to score: what a mail program shows, then the words of attached messages and documents.

    It is one space where `text` has words but none is shown, so that empty means "not worked out".
    """
    file_texts: tuple[FileText, ...] = ()
    hidden_characters: int = 0
    """How many letters the HTML holds but hides from the reader."""
    is_past_limits: bool = False
    """It has more parts, or deeper ones, than the limits allow, and was read as far as it could be."""
    is_cut_off: bool = False
    """A limit kept some of its text or styles from being read."""
    is_encrypted: bool = False
    has_fault: bool = False
    """Reading it met an error of ours, so anything may be missing."""

    @cached_property
    def fields(self) -> Mapping[str, Sequence[str]]:
        """The values in `headers` by name, topmost first."""
        index: dict[str, list[str]] = {}
        for name, value in self.headers:
            index.setdefault(name, []).append(value)
        return index

    @property
    def own_text(self) -> str:
        """`seen_text` without the words of attached documents."""
        return self.seen_text[: self.file_texts[0].start] if self.file_texts else self.seen_text

    def header(self, name: str) -> str:
        """The topmost field of this lower-case name. Empty if there is none."""
        return self.fields.get(name, ("",))[0]

    def marked(self, faults: Faults) -> "ParsedMessage":
        return replace(self, has_fault=True, partly_read=True) if faults.were_met else self
