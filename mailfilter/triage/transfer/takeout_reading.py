"""Reading the zip that `takeout` writes. Anyone can make one, so nothing in it is believed unchecked."""

import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import IO, Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.utils import timezone

from mailfilter.mail.identity import digest_of, old_digests
from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.mail.refusals import Refusal
from mailfilter.mail.tokens import MAX_TOKEN_LENGTH, TOKENISER_VERSION
from mailfilter.models import Category, ClassifierKind, Direction, Label, Place, RuleEffect
from mailfilter.models.messages import SENDER_KEY_LENGTH

from ..accounts.preferences import checked_settings
from ..classifier.tracing import MAX_IGNORED
from ..core.errors import Refused
from ..mailbox.folders import LONGEST_NAME, MAX_FOLDERS
from ..mailbox.rules import MAX_RULES, checked_sender
from ..mailbox.snoozing import LONGEST
from ..mailbox.standing import NO_FOLDER
from .keeping_folders import Filing
from .takeout import ACCOUNT, DELETED, FILES, FORMAT_VERSION, MESSAGES

LONGEST_LINE = 8 * MEGABYTE
MOST_LINES = 1_000_000
MOST_TOKENS = 20_000
MOST_UNSUBSCRIPTIONS = 10_000
MOST_EXPANSION = 100
EXPANSION_ALLOWANCE = 16 * MEGABYTE

_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_NONSENSE = (ValueError, TypeError, KeyError, RecursionError, OverflowError, Refused)
Parsed = TypeVar("Parsed")


@dataclass(frozen=True, slots=True)
class Saved:
    label: str
    filing: Filing
    is_read: bool
    received_at: datetime
    direction: str
    is_starred: bool
    gmail_category: str


@dataclass(frozen=True, kw_only=True)
class SavedMessage(FoundMessage):
    saved: Saved


@dataclass(frozen=True, slots=True)
class SavedLesson:
    digest: str
    label: str
    """Empty in a lesson of the folder classifier, which has `teaches` as a `Filing` has."""
    teaches: str | None
    tokens: list[str]
    tokeniser_version: int


@dataclass(frozen=True, slots=True)
class SavedRule:
    effect: str
    scope: str
    value: str
    folder: str | None
    """By name."""


@dataclass(frozen=True, slots=True)
class SavedUnsubscription:
    sender_key: str
    list_key: str
    accepted_at: datetime


class Takeout:
    def __init__(self, archive: ZipFile, size: int, keep_alive: Callable[[], None]) -> None:
        self._archive, self._size, self.keep_alive = archive, size, keep_alive
        self._damaged: set[str] = set()
        self.folders: dict[str, str] = {}
        self.rules: list[SavedRule] = []
        self.unsubscriptions: list[SavedUnsubscription] = []
        for folders, rules in self._lines(ACCOUNT, self._account, most=1):
            self.folders, self.rules = folders, rules
        for unsubscriptions in self._lines(ACCOUNT, _unsubscriptions, most=1):
            self.unsubscriptions = unsubscriptions
        self.settings = next(self._lines(ACCOUNT, lambda fields: checked_settings(fields["settings"])), {})
        self.ignored_words = next(self._lines(ACCOUNT, _ignored_words), [])

    @classmethod
    def of(cls, file: IO[bytes], keep_alive: Callable[[], None]) -> "Takeout | None":
        """None for any other file."""
        try:
            if file.read(2) != b"PK":
                return None
            archive = ZipFile(file)
            is_ours = set(FILES) <= set(archive.namelist())
            return cls(archive, file.seek(0, 2), keep_alive) if is_ours else None
        except _DAMAGE:
            return None
        finally:
            file.seek(0)

    def mail(
        self, name: str, found: Iterator[FoundMessage | Unreadable]
    ) -> Iterator[FoundMessage | Unreadable]:
        """What was found in the zip, each message with what was saved of it, and then each faulty file."""
        records = dict(self._lines(MESSAGES, self._message))
        for item in found:
            if item.name.endswith(tuple(f"/{one}" for one in FILES)):
                continue
            if isinstance(item, FoundMessage):
                saved = records.get(digest_of(item.raw)) or next(
                    filter(None, map(records.get, old_digests(item.raw))), None
                )
                if saved:
                    folder = saved.filing.folder or Place(saved.filing.place).name.title()
                    item = SavedMessage(
                        item.name, item.raw, folder=folder, gmail_category=saved.gmail_category, saved=saved
                    )
                else:
                    # Its file's name would teach a label that the user may never have given.
                    item = replace(item, folder_label=None, is_sorted=False)
            yield item
        for _lesson in self.lessons():
            pass  # Read only for its faults.
        for file_name in sorted(self._damaged):
            yield Unreadable.of(f"{name}/{file_name}", Refusal.TAKEOUT_DAMAGED)

    def lessons(self) -> Iterator[SavedLesson]:
        return self._lines(DELETED, self._lesson)

    def _lines(self, name: str, parse: Callable[[Any], Parsed], most: int = MOST_LINES) -> Iterator[Parsed]:
        """A line that makes no sense is passed over, and the file is noted as damaged."""
        member = self._archive.getinfo(name)
        is_bounded = member.compress_type in (ZIP_STORED, ZIP_DEFLATED)
        if not is_bounded or member.file_size > max(EXPANSION_ALLOWANCE, self._size * MOST_EXPANSION):
            self._damaged.add(name)
            return
        try:
            with self._archive.open(member) as stream:
                for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE), b""), 1):
                    _require(number <= most and len(line) < LONGEST_LINE)
                    if number % 1000 == 0:
                        self.keep_alive()
                    try:
                        parsed = parse(json.loads(line))
                    except _NONSENSE:
                        self._damaged.add(name)
                    else:
                        yield parsed
        except _DAMAGE:
            self._damaged.add(name)

    def _account(self, fields: Any) -> tuple[dict[str, str], list[SavedRule]]:
        _require(fields["format_version"] == FORMAT_VERSION)
        _require(len(fields["folders"]) <= MAX_FOLDERS and len(fields["rules"]) <= MAX_RULES)
        folders = {str(one["id"]): _text(one["name"], LONGEST_NAME) for one in fields["folders"]}
        rules = []
        for one in fields["rules"]:
            try:
                effect, scope, value = (_text(one[key], 1000) for key in ("effect", "scope", "value"))
                folder = folders[str(one["folder_id"])] if effect == RuleEffect.FILE else None
                rules.append(SavedRule(effect, *checked_sender(effect, scope, value), folder))
            except _NONSENSE:
                self._damaged.add(ACCOUNT)
        return folders, rules

    def _message(self, fields: Any) -> tuple[str, Saved]:
        label, place, is_sent = fields["label"], Place(fields["place"]).value, fields.get("is_sent")
        _require(label in ("", *Label.values) and isinstance(fields["is_read"], bool))
        folder = self.folders[str(fields["folder_id"])] if place == Place.FOLDER else ""
        teaches = self._class(fields["folder_label"]) if fields["folder_label"] else None
        # 1.0.0 did not tell sent mail from the rest.
        direction = Direction.UNKNOWN if is_sent is None else Direction.RECEIVED
        category, until = _category(fields.get("category_label")), _snooze(fields.get("snoozed_until"))
        return _digest(fields["digest"]), Saved(
            label,
            Filing(place, folder, teaches, category, until, fields.get("needs_no_answer") is True),
            fields["is_read"],
            _moment(fields["received_at"]),
            Direction.SENT if is_sent is True or place == Place.SENT else direction,
            fields.get("is_starred") is True,
            _category(fields.get("gmail_category")),
        )

    def _lesson(self, fields: Any) -> SavedLesson:
        is_spam = ClassifierKind(fields["classifier"]) == ClassifierKind.SPAM
        tokens, version = fields["tokens"], fields.get("tokeniser_version", 1)
        _require(isinstance(tokens, list) and len(tokens) <= MOST_TOKENS)
        _require(type(version) is int and 0 < version <= TOKENISER_VERSION)
        return SavedLesson(
            _digest(fields["digest"]),
            Label(fields["label"]).value if is_spam else "",
            None if is_spam else self._class(fields["label"]),
            list(dict.fromkeys(_text(token, MAX_TOKEN_LENGTH) for token in tokens)),
            version,
        )

    def _class(self, label: Any) -> str:
        return "" if label == NO_FOLDER else self.folders[label]


def _category(value: Any) -> str:
    return Category(value).value if value else ""


def _snooze(value: Any) -> str | None:
    now = timezone.now()
    return min(max(_moment(value), now), now + LONGEST).isoformat() if value else None


def _ignored_words(fields: Any) -> list[str]:
    _require(isinstance(fields["ignored_words"], list))
    return [_text(word, MAX_TOKEN_LENGTH) for word in fields["ignored_words"][:MAX_IGNORED]]


def _unsubscriptions(fields: Any) -> list[SavedUnsubscription]:
    listed = dict(fields).get("unsubscriptions", [])
    _require(len(listed) <= MOST_UNSUBSCRIPTIONS)
    return [
        SavedUnsubscription(_key(one["sender_key"]), _key(one["list_key"]), _moment(one["accepted_at"]))
        for one in listed
    ]


def _key(value: Any) -> str:
    return "" if value == "" else _text(value, SENDER_KEY_LENGTH)


def _moment(value: Any) -> datetime:
    moment = datetime.fromisoformat(value)
    _require(moment.tzinfo is not None)
    return moment.astimezone(UTC)


def _text(value: Any, longest: int) -> str:
    _require(isinstance(value, str) and 0 < len(value) <= longest and "\0" not in value and "\n" not in value)
    return str(value).encode().decode()  # JSON can spell half of a surrogate pair.


def _digest(value: Any) -> str:
    _require(len(bytes.fromhex(_text(value, 64))) == 32)
    return str(value)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
