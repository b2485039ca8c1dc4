"""Taking in many messages, a batch at a time, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import groupby

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.deciding import place_for
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FolderKind, FoundMessage, Unreadable, batches_of
from mailfilter.mail.refusals import Refusal
from mailfilter.models import (
    Action,
    ActionKind,
    ClassifierKind,
    Direction,
    Door,
    ImportStatus,
    Label,
    MailImport,
    Message,
    Place,
    Source,
    TakenFor,
)

from ..classifier.counts import KeptCounts, classifier_of
from ..classifier.learning import learn, request_rejudging
from ..classifier.reading import read
from ..classifier.rebuilding import mixing_in
from ..core.errors import OverQuota, Refused
from ..core.jobs import ClaimLost
from ..core.memory import LARGE_BYTES, limiting_large_mail, wait_for_room
from ..mailbox.receiving import Arrival, receive_all
from ..mailbox.sources import recognised
from ..mailbox.storage import room_left
from ..mailbox.undoing import undoing
from .disagreement import find_disagreement
from .keeping_folders import Filing, file_all, unfile_spam
from .own_verdicts import OwnVerdicts
from .survey import Row, Table, storable
from .takeout_reading import SavedMessage

BATCH_MESSAGES = 100
"""Few enough that the count on the page keeps moving, and that other writers do not wait long."""
PROBLEMS_KEPT = 100
_PROGRESS_FIELDS = (
    "status",
    "imported",
    "duplicates",
    "labelled",
    "refused",
    "skipped",
    "over_quota",
    "problems",
    "missed_labels",
)

_CHOSEN: dict[str, tuple[str, str]] = {
    TakenFor.GOOD: (Label.HAM, Direction.RECEIVED),
    TakenFor.SPAM: (Label.SPAM, Direction.RECEIVED),
    TakenFor.SENT: ("", Direction.SENT),
    TakenFor.ARCHIVE: (Label.HAM, Direction.UNKNOWN),
    TakenFor.FOLDER: (Label.HAM, Direction.UNKNOWN),
    TakenFor.TRASH: ("", Direction.UNKNOWN),
    TakenFor.MIXED: ("", Direction.UNKNOWN),
}
"""The label and the direction of a folder's mail, where the user has said what it is."""

Progress = Callable[[list[Unreadable]], None]
"""Called after each batch, with what it could not read. The tally is on the import."""


@dataclass(frozen=True, slots=True)
class _Readable:
    name: str
    arrival: Arrival
    filing: Filing | None = None
    has_unused_label: bool = False
    is_from_folder: bool = False
    """Its label and its place are what a folder suggests, and so give way to a spam folder."""
    guessed_from: str | None = None
    """The folder whose name alone gave the label. Empty for an inbox or a spam folder."""


_Outcome = _Readable | Unreadable | None
"""None for a message in a folder that is left out."""


def begin_import(
    owner: User,
    file_names: Iterable[str],
    *,
    label: str = "",
    label_by_folder: bool = False,
    status: str = ImportStatus.RUNNING,
    keep_folders: bool = False,
    preview: bool = False,
) -> MailImport:
    mail_import = plan_import(owner, file_names, label, label_by_folder, keep_folders)
    mail_import.status, mail_import.wants_preview = status, preview
    mail_import.save()
    return mail_import


def plan_import(
    owner: User, file_names: Iterable[str], label: str, label_by_folder: bool, keep_folders: bool
) -> MailImport:
    """An import that is not stored yet, which is enough for a survey."""
    if label not in ("", *Label.values):
        raise Refused(_("A label is spam or ham."))
    if label and keep_folders:
        raise Refused(_("An import that keeps folders takes its labels from them."))
    name = storable(", ".join(file_names))[:200]
    return MailImport(
        owner=owner,
        door=Door.IMPORT,
        name=name,
        label=label,
        label_by_folder=label_by_folder or keep_folders,
        keep_folders=keep_folders,
    )


def start_import(mail_import: MailImport) -> None:
    """Store a planned import."""
    mail_import.updated_at = timezone.now()
    mail_import.save()


def import_messages(
    mail_import: MailImport,
    found: Iterable[FoundMessage | Unreadable],
    progress: Progress | None = None,
    map_batches: Callable[..., Iterable[list[_Outcome]]] = map,
) -> None:
    """Store what can be read and fits, and count the rest. When this returns, the labels are learned.

    Reading needs no database, so `map_batches` may do it in another process.
    """
    for problems in importing(mail_import, found, map_batches):
        if progress:
            progress(problems)


def importing(
    mail_import: MailImport,
    found: Iterable[FoundMessage | Unreadable],
    map_batches: Callable[..., Iterable[list[_Outcome]]] = map,
) -> Iterator[list[Unreadable]]:
    """The steps of `import_messages`, each with what it could not read."""
    table, kept = Table(mail_import), KeptCounts()

    def read_all(batch: list[FoundMessage | Unreadable]) -> list[_Outcome]:
        return [_read(item, mail_import, table) for item in batch]

    def store(outcomes: list[_Outcome]) -> list[Unreadable]:
        readable = [outcome for outcome in outcomes if isinstance(outcome, _Readable)]
        problems = [outcome for outcome in outcomes if isinstance(outcome, Unreadable)]
        mail_import.skipped += outcomes.count(None)
        return _store_what_fits(mail_import, readable, problems, kept)

    def take_large(batch: list[FoundMessage | Unreadable]) -> list[Unreadable]:
        """In this process and in one step, so that no child and no paused job holds the lock."""
        with limiting_large_mail():
            wait_for_room(_largest(batch))
            problems = store(read_all(batch))
            batch.clear()
        return problems

    for is_large, batches in groupby(
        batches_of(found, BATCH_MESSAGES), lambda one: _largest(one) > LARGE_BYTES
    ):
        if is_large:
            yield from map(take_large, batches)
        else:
            yield from map(store, map_batches(read_all, batches))
    for _step in _learning(mail_import):
        keep_claim(mail_import)
        yield []
    mail_import.disagreement = find_disagreement(mail_import) if mail_import.labelled else None
    keep_claim(mail_import, "disagreement")
    finish(mail_import, ImportStatus.FAILED if mail_import.over_quota else ImportStatus.DONE)


def _largest(batch: list[FoundMessage | Unreadable]) -> int:
    return max((len(item.raw) for item in batch if isinstance(item, FoundMessage)), default=0)


def _learning(mail_import: MailImport) -> Iterator[None]:
    if {row["taken_for"] for row in mail_import.folders or []} - {TakenFor.SKIP} == {TakenFor.SAVED}:
        # A takeout has every label that answers gave and the user let stand.
        for action in Action.objects.filter(mail_import=mail_import, kind=ActionKind.ANSWER, undone_at=None):
            yield from undoing(action, Door.IMPORT)
    learned = {
        ClassifierKind.SPAM: mail_import.labelled if _teaches(mail_import) else 0,
        ClassifierKind.FOLDER: mail_import.sources.exclude(folder_label="").count(),
    }
    for kind, number in learned.items():
        classifier_id = classifier_of(mail_import.owner_id, kind).pk
        while learn(classifier_id):
            yield
        yield from mixing_in(classifier_id, number)


def _teaches(mail_import: MailImport) -> bool:
    """Whether its labels come a folder at a time. Those of a corpus index come mixed already."""
    return bool(mail_import.label or mail_import.label_by_folder or mail_import.folders)


def keep_claim(mail_import: MailImport, *changed: str) -> None:
    """Save the `changed` fields. Raises `ClaimLost`, and so rolls a batch back, if another has taken over."""
    ours = MailImport.objects.filter(pk=mail_import.pk, attempts=mail_import.attempts)
    fields = {name: getattr(mail_import, name) for name in changed}
    if not ours.exclude(status=ImportStatus.REMOVING).update(**fields, updated_at=timezone.now()):
        raise ClaimLost


def finish(mail_import: MailImport, status: str) -> None:
    mail_import.status = status
    keep_claim(mail_import, "status")
    if mail_import.is_finished:
        request_rejudging(mail_import.owner_id)


def _read(item: FoundMessage | Unreadable, mail_import: MailImport, table: Table) -> _Outcome:
    if isinstance(item, Unreadable):
        return item
    row = table.row_of(item)
    if row["taken_for"] == TakenFor.SKIP:
        return None
    try:
        mail = replace(read(item.raw), gmail_category=item.gmail_category).pack_ahead()
    except RefusedMail as error:
        return Unreadable.from_error(item.name, error)
    if isinstance(item, SavedMessage) and row["taken_for"] == TakenFor.SAVED:
        saved = item.saved
        arrival = Arrival(
            mail, saved.label, saved.is_read, saved.received_at, saved.direction, is_starred=saved.is_starred
        )
        return _Readable(item.name, arrival, saved.filing)
    is_label_given = bool(mail_import.label or item.label)
    if row["taken_for"] == row["suggested"]:
        folder_label = item.folder_label if mail_import.label_by_folder else None
        label = mail_import.label or item.label or folder_label or ""
        direction = Direction.RECEIVED if is_label_given else item.direction or Direction.UNKNOWN
    else:
        label, direction = _CHOSEN[row["taken_for"]]
        # The user has said what the folder is. A flag on the message itself still counts.
        item = replace(
            item, is_trashed=item.is_trashed and item.folder_kind != FolderKind.TRASH, is_sorted=False
        )
    is_read = bool(label) if item.is_read is None else item.is_read
    arrival = Arrival(
        mail, label, is_read, received_at=mail.parsed.date, direction=direction, is_starred=item.is_starred
    )
    has_unused_label = item.is_sorted and not label and not mail_import.label_by_folder
    folder = "" if item.folder_kind == FolderKind.INBOX else item.folder
    guessed_from = None if row.get("is_chosen") else folder
    return _Readable(item.name, arrival, _filing(item, row), has_unused_label, not item.label, guessed_from)


def _filing(item: FoundMessage, row: Row) -> Filing | None:
    if item.is_trashed or row["taken_for"] == TakenFor.TRASH:
        return Filing(Place.TRASH)
    if row["taken_for"] == TakenFor.FOLDER:
        return Filing(Place.FOLDER, row["into"], teaches=row["into"])
    return Filing(Place.ARCHIVE) if row["taken_for"] == TakenFor.ARCHIVE else None


def _with_labels_settled(mail_import: MailImport, readable: list[_Readable]) -> tuple[list[_Readable], int]:
    """Mail that is in a spam folder and also elsewhere is spam, and mail that we sorted has no label.

    Also counts the earlier labels that fall.
    """
    if mail_import.label or not any(one.is_from_folder and one.arrival.label for one in readable):
        return readable, 0
    digests = [
        mail.digest for mail in recognised(mail_import.owner_id, [one.arrival.mail for one in readable])
    ]
    sources = Source.objects.filter(owner_id=mail_import.owner_id, digest__among=digests)
    earlier = {
        digest: label
        for digest, label, import_id in sources.values_list("digest", "label", "mail_import")
        if import_id == mail_import.pk
    }
    pairs = list(zip(digests, readable, strict=True))
    spam = {digest for digest, one in pairs if Label.SPAM in (one.arrival.label, earlier.get(digest))}
    own_verdicts = OwnVerdicts(mail_import, digests, earlier)

    def settled(digest: str, one: _Readable) -> _Readable:
        if not (one.is_from_folder and one.arrival.label):
            return one
        label = Label.SPAM if digest in spam else one.arrival.label
        if one.guessed_from is None or not own_verdicts.explain(
            digest, one.arrival.mail.raw, label, one.guessed_from
        ):
            return replace(one, arrival=replace(one.arrival, label=label))
        kept = one.filing if label == Label.HAM else None
        filing = replace(kept, teaches=None) if kept else Filing(place_for(label))
        return replace(one, arrival=replace(one.arrival, label=""), filing=filing)

    return [settled(*pair) for pair in pairs], sum(earlier.get(digest) == Label.HAM for digest in spam)


def _store_what_fits(
    mail_import: MailImport, readable: list[_Readable], problems: list[Unreadable], kept: KeptCounts
) -> list[Unreadable]:
    """Returns the problems, and with them each message that was left out."""
    while True:
        fitting, left_out = _fit(mail_import.owner_id, readable)
        # Mail that has come since the room was measured may have taken some.
        with suppress(OverQuota):
            _store(mail_import, fitting, problems + left_out, kept)
            return problems + left_out


def _fit(owner_id: int, readable: list[_Readable]) -> tuple[list[_Readable], list[Unreadable]]:
    """In order, passing over a message that is too large. One that is already here takes no room."""
    room = room_left(owner_id)
    if room is None:
        return readable, []
    mails = recognised(owner_id, [one.arrival.mail for one in readable])
    stored = Message.objects.filter(owner_id=owner_id, digest__among=[mail.digest for mail in mails])
    here = set(stored.values_list("digest", flat=True))
    fitting, left_out = [], []
    for one, mail in zip(readable, mails, strict=True):
        size = 0 if mail.digest in here else len(mail.raw)
        if size > room:
            left_out.append(Unreadable.of(one.name, Refusal.NO_ROOM))
        else:
            room -= size
            here.add(mail.digest)
            fitting.append(one)
    return fitting, left_out


@transaction.atomic
def _store(
    mail_import: MailImport, readable: list[_Readable], problems: list[Unreadable], kept: KeptCounts
) -> None:
    readable, overruled = _with_labels_settled(mail_import, readable)
    receipts = receive_all(
        mail_import.owner, [one.arrival for one in readable], mail_import.door, mail_import, kept=kept
    )
    filings = []
    for one, receipt in zip(readable, receipts, strict=True):
        is_spam = receipt.message.label == Label.SPAM
        if one.filing and not (is_spam and one.is_from_folder):
            filings.append((receipt, one.filing))
        elif one.is_from_folder and one.arrival.label and not receipt.is_new:
            filings.append((receipt, Filing(Place.SPAM if is_spam else Place.INBOX)))
        mail_import.missed_labels |= one.has_unused_label
        mail_import.imported += receipt.is_new
        mail_import.duplicates += not receipt.is_new
        mail_import.labelled += receipt.was_labelled
    unfile_spam(mail_import.owner_id, receipts)
    file_all(mail_import, filings)
    mail_import.labelled = max(mail_import.labelled - overruled, 0)
    mail_import.refused += len(problems)
    mail_import.over_quota += sum(one.code == Refusal.NO_ROOM.code for one in problems)
    named = problems[: PROBLEMS_KEPT - len(mail_import.problems)]
    mail_import.problems += [asdict(one) | {"name": storable(one.name)} for one in named]
    keep_claim(mail_import, *_PROGRESS_FIELDS)
