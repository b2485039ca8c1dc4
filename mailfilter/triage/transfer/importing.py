"""Taking in many messages, a batch at a time, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable, batches_of
from mailfilter.mail.refusals import Refusal
from mailfilter.models import (
    Action,
    ActionKind,
    Direction,
    Door,
    ImportStatus,
    Label,
    MailImport,
    Message,
    Place,
)

from ..classifier.counts import classifier_of
from ..classifier.learning import learn_all
from ..classifier.reading import read
from ..classifier.rebuilding import mixing_in
from ..core.errors import OverQuota, Refused
from ..core.jobs import ClaimLost
from ..mailbox.receiving import Arrival, receive_all
from ..mailbox.sources import recognised
from ..mailbox.storage import room_left

BATCH_MESSAGES = 300
PROBLEMS_KEPT = 100
_PROGRESS_FIELDS = (
    "status",
    "imported",
    "duplicates",
    "labelled",
    "refused",
    "over_quota",
    "problems",
    "missed_labels",
)

Progress = Callable[[list[Unreadable]], None]
"""Called after each batch, with what it could not read. The tally is on the import."""


@dataclass(frozen=True, slots=True)
class _Readable:
    name: str
    arrival: Arrival
    is_trashed: bool
    has_unused_label: bool


def begin_import(
    owner: User,
    file_names: Iterable[str],
    *,
    label: str = "",
    label_by_folder: bool = False,
    status: str = ImportStatus.RUNNING,
) -> MailImport:
    if label not in ("", *Label.values):
        raise Refused(_("A label is spam or ham."))
    name = storable(", ".join(file_names))[:200]
    return MailImport.objects.create(
        owner=owner, door=Door.IMPORT, name=name, label=label, label_by_folder=label_by_folder, status=status
    )


def import_messages(
    mail_import: MailImport,
    found: Iterable[FoundMessage | Unreadable],
    progress: Progress | None = None,
    map_batches: Callable[..., Iterable[list[_Readable | Unreadable]]] = map,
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
    map_batches: Callable[..., Iterable[list[_Readable | Unreadable]]] = map,
) -> Iterator[list[Unreadable]]:
    """The steps of `import_messages`, each with what it could not read."""
    batches = batches_of(found, BATCH_MESSAGES)
    for outcomes in map_batches(lambda batch: [_read(item, mail_import) for item in batch], batches):
        readable = [outcome for outcome in outcomes if isinstance(outcome, _Readable)]
        problems = [outcome for outcome in outcomes if isinstance(outcome, Unreadable)]
        yield _store_what_fits(mail_import, readable, problems)
    if Action.objects.filter(owner_id=mail_import.owner_id, kind=ActionKind.ANSWER).exists():
        learn_all(mail_import.owner_id)
    if mail_import.label or mail_import.label_by_folder:
        classifier = classifier_of(mail_import.owner_id)
        for _step in mixing_in(classifier.pk, mail_import.labelled):
            keep_claim(mail_import)
            yield []
    finish(mail_import, ImportStatus.FAILED if mail_import.over_quota else ImportStatus.DONE)


def keep_claim(mail_import: MailImport, *changed: str) -> None:
    """Save the `changed` fields. Raises `ClaimLost`, and so rolls a batch back, if another has taken over."""
    ours = MailImport.objects.filter(pk=mail_import.pk, attempts=mail_import.attempts)
    fields = {name: getattr(mail_import, name) for name in changed}
    if not ours.exclude(status=ImportStatus.REMOVING).update(**fields, updated_at=timezone.now()):
        raise ClaimLost


def finish(mail_import: MailImport, status: str) -> None:
    mail_import.status = status
    keep_claim(mail_import, "status")


def _read(item: FoundMessage | Unreadable, mail_import: MailImport) -> _Readable | Unreadable:
    if isinstance(item, Unreadable):
        return item
    try:
        mail = read(item.raw)
    except RefusedMail as error:
        return Unreadable.from_error(item.name, error)
    folder_label = item.folder_label if mail_import.label_by_folder else None
    label = mail_import.label or item.label or folder_label or ""
    is_read = bool(label) if item.is_read is None else item.is_read
    is_label_given = bool(mail_import.label or item.label)
    direction = Direction.RECEIVED if is_label_given else item.direction or Direction.UNKNOWN
    arrival = Arrival(mail, label, is_read, received_at=mail.parsed.date, direction=direction)
    has_unused_label = item.is_sorted and not label and not mail_import.label_by_folder
    return _Readable(item.name, arrival, item.is_trashed, has_unused_label)


def _store_what_fits(
    mail_import: MailImport, readable: list[_Readable], problems: list[Unreadable]
) -> list[Unreadable]:
    """Returns the problems, and with them each message that was left out."""
    while True:
        fitting, left_out = _fit(mail_import.owner_id, readable)
        # Mail that has come since the room was measured may have taken some.
        with suppress(OverQuota):
            _store(mail_import, fitting, problems + left_out)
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
def _store(mail_import: MailImport, readable: list[_Readable], problems: list[Unreadable]) -> None:
    receipts = receive_all(
        mail_import.owner, [one.arrival for one in readable], mail_import.door, mail_import
    )
    trashed = []
    for one, receipt in zip(readable, receipts, strict=True):
        if one.is_trashed and receipt.is_new and receipt.message.label != Label.SPAM:
            trashed.append(receipt.message.pk)
        mail_import.missed_labels |= one.has_unused_label
        mail_import.imported += receipt.is_new
        mail_import.duplicates += not receipt.is_new
        mail_import.labelled += receipt.was_labelled
    if trashed:
        Message.objects.filter(pk__among=trashed).update(place=Place.TRASH, folder=None, is_placed=True)
    mail_import.refused += len(problems)
    mail_import.over_quota += sum(one.code == Refusal.NO_ROOM.code for one in problems)
    kept = problems[: PROBLEMS_KEPT - len(mail_import.problems)]
    mail_import.problems += [asdict(one) | {"name": storable(one.name)} for one in kept]
    keep_claim(mail_import, *_PROGRESS_FIELDS)


def storable(file_name: str) -> str:
    """A file's name may hold bytes that are not text, which a database would refuse."""
    return file_name.encode(errors="replace").decode().replace("\0", "")
