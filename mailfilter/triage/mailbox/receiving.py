"""The road that every stored message takes, whichever door it came by."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from mailfilter.bayes import SpamModel
from mailfilter.deciding import Decision, decide
from mailfilter.mail.threads import is_to_its_sender
from mailfilter.models import (
    Classifier,
    Direction,
    Door,
    Feedback,
    FeedbackKind,
    Lesson,
    LoggedVerdict,
    MailImport,
    Message,
    Original,
    Reading,
    SearchEntry,
    Step,
    Verdict,
)
from mailfilter.models.feedback import OWN_KINDS
from mailfilter.models.messages import sender_key
from mailfilter.senders import SENT, Facts

from ..classifier.context import load_context
from ..classifier.counts import KeptCounts, classifier_of
from ..classifier.learning import lock_and_learn
from ..classifier.reading import Incoming, new_reading, read
from ..classifier.senders import load_known, save_entrances
from ..classifier.trainer import Trainer
from ..core import queue
from ..core.locks import lock_mail
from ..core.plain_sql import fetch_among
from . import sent
from .answering import label_if_answered
from .correcting import record_relabelling, step_for
from .first_time import FirstTimes
from .indexing import search_entry
from .sources import note_sources, recognised
from .standing import LABEL_FIELDS, Standing
from .storage import count_in, tally
from .threads import set_file_names, set_thread
from .unsubscribing import set_list
from .verdict_log import Envelope, entry_for

SNIPPET_LENGTH = 160

_STORED = f"SELECT id FROM {Message._meta.db_table} WHERE owner_id = %s"
_HISTORY = (
    f"SELECT digest, kind, is_undone, learned_at, message_id FROM {Feedback._meta.db_table} "
    f"WHERE classifier_id IN (SELECT id FROM {Classifier._meta.db_table} WHERE owner_id = %s)"
)


@dataclass(frozen=True, slots=True)
class Arrival:
    mail: Incoming
    label: str = ""
    is_read: bool = False
    received_at: datetime | None = None
    direction: str = Direction.RECEIVED
    envelope: Envelope = field(default_factory=Envelope)
    account_id: int | None = None
    """Of the mail account that it came from."""
    is_starred: bool = False
    was_passed_on: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    message: Message
    is_new: bool
    was_labelled: bool = False


def receive(owner: User, raw: bytes, door: str, envelope: Envelope | None = None) -> Receipt:
    """Judge and store a message, unless it is there already. Raises `RefusedMail`."""
    return receive_all(owner, [Arrival(read(raw), envelope=envelope or Envelope())], door)[0]


def receive_all(
    owner: User,
    arrivals: Sequence[Arrival],
    door: str,
    mail_import: MailImport | None = None,
    label_kind: str = FeedbackKind.IMPORT,
    kept: KeptCounts | None = None,
) -> list[Receipt]:
    """Take messages in order. Each is judged, and its label learned, before the next is looked at.

    A label replaces one from an earlier import, but never a correction that the user made.
    """
    mails = [arrival.mail.pack_ahead() for arrival in arrivals]
    with transaction.atomic():
        mails = recognised(owner.pk, mails)
        arrivals = [replace(arrival, mail=mail) for arrival, mail in zip(arrivals, mails, strict=True)]
        if any(arrival.label for arrival in arrivals) or _any_returns(owner.pk, mails):
            lock_and_learn(owner.pk)
        intake = _Intake(owner.pk, arrivals, door, mail_import, label_kind, kept)
        receipts = [intake.take(arrival) for arrival in arrivals]
        intake.save()
        # Old mail that is brought in to teach is no delivery, and none of staff's business.
        if not mail_import and label_kind != FeedbackKind.FIRST_SYNC:
            LoggedVerdict.objects.bulk_create(
                entry_for(
                    receipt.message,
                    one.mail.parsed,
                    door,
                    one.envelope,
                    receipt.is_new,
                    intake.context.spam_threshold,
                )
                for one, receipt in zip(arrivals, receipts, strict=True)
                if one.envelope.is_logged and not one.label and not receipt.message.is_sent
            )
    return receipts


def _any_returns(owner_id: int, mails: Sequence[Incoming]) -> bool:
    """Whether one was here before, had a label, and was deleted."""
    history = fetch_among(_HISTORY, owner_id, column="digest", values=[mail.digest for mail in mails])
    return any(message_id is None for *_, message_id in history)


class _Intake:
    def __init__(
        self,
        owner_id: int,
        arrivals: Sequence[Arrival],
        door: str,
        mail_import: MailImport | None,
        label_kind: str,
        kept: KeptCounts | None,
    ) -> None:
        self.change = lock_mail(owner_id)
        # Read after the wait for that lock, so that its sums belong to the rows that are read below.
        self.classifier = classifier = classifier_of(owner_id)
        self.door, self.mail_import, self.label_kind = door, mail_import, label_kind
        self.now = timezone.now()
        digests = {arrival.mail.digest for arrival in arrivals}
        ids = [pk for (pk,) in fetch_among(_STORED, owner_id, column="digest", values=digests)]
        stored = Message.objects.filter(pk__among=ids) if ids else ()
        self.messages = {message.digest: message for message in stored}
        said = fetch_among(_HISTORY, owner_id, column="digest", values=digests)
        self.known = {digest for digest, *_ in said}
        self.corrected = {
            digest for digest, kind, is_undone, *_ in said if kind in OWN_KINDS and not is_undone
        }
        self.pending = {digest for digest, *_, learned_at, _message_id in said if learned_at is None}
        self.brought: dict[str, str] = {}
        self.passed_on = {arrival.mail.digest for arrival in arrivals if arrival.was_passed_on}
        self.senders = load_known(owner_id, [arrival.mail.facts for arrival in arrivals])
        self.first_times = FirstTimes(owner_id, [arrival.mail.parsed.from_address for arrival in arrivals])
        documents = [arrival.mail.tokens for arrival in arrivals]
        labelled = {arrival.mail.digest for arrival in arrivals if arrival.label}
        self.trainer = Trainer(classifier, labelled, documents, self.senders, kept)
        learning = cast(SpamModel, self.trainer.model), self.senders
        self.context = load_context(owner_id, [arrival.mail for arrival in arrivals], learning=learning)
        self.new: list[tuple[Message, Incoming]] = []
        self.caught_untaught: set[str] = set()
        self.returned: list[Message] = []
        self.feedback: list[Feedback] = []
        self.relabelled: list[Step] = []
        self.earlier_directions = sent.directions_of(owner_id, self.messages)
        self.directions: dict[str, set[str]] = defaultdict(set)
        self.were_sent = {digest for digest, message in self.messages.items() if message.is_sent}

    def take(self, arrival: Arrival) -> Receipt:
        entrance = f"{self.door}:{arrival.account_id}" if arrival.account_id else self.door
        mail = arrival.mail.arriving(entrance, self.senders)
        arrival = replace(arrival, mail=mail)
        message = self.messages.get(mail.digest)
        is_new = message is None
        is_sent = self._note_direction(arrival)
        if message is None:
            decision = sent.UNJUDGED if is_sent and mail.digest not in self.known else self._decide(mail)
            message = self.messages[mail.digest] = self._message(arrival, decision)
            set_thread(message, mail.parsed)
            set_list(message, mail.parsed)
            set_file_names(message, mail.parsed)
            self.new.append((message, mail))
            if not (is_sent or mail.facts.is_own_mail or self.door == Door.SAMPLE):
                self.senders.receivers.note(entrance, mail.facts.reports)
            if mail.digest in self.known:
                self._welcome_back(message)
        elif mail.gmail_category and not message.gmail_category:
            message.gmail_category, message.needs_category = mail.gmail_category, True
            if message.pk:
                message.save(update_fields=["gmail_category", "needs_category"])
        self._turn(message, arrival, is_sent)
        if arrival.is_starred and not message.is_starred:
            message.is_starred, message.change = True, self.change
            if message.pk:
                message.save()
        if message.is_sent:
            arrival = replace(arrival, label="")
        was_labelled = arrival.label not in ("", message.label) and mail.digest not in self.corrected
        if was_labelled:
            self._teach(message, mail, self._label(message, arrival.label))
        self.brought[mail.digest] = arrival.label or self.brought.get(mail.digest, "")
        return Receipt(message, is_new, was_labelled)

    def save(self) -> None:
        count_in(
            self.classifier.owner_id,
            [message for message, _ in self.new],
            self.mail_import,
            self.caught_untaught,
        )
        Message.objects.bulk_create(message for message, _ in self.new)
        # By id: a row and its message would refer to each other, and so outstay the batch in memory.
        Original.objects.bulk_create(
            Original(message_id=message.pk, raw=mail.packed.original) for message, mail in self.new
        )
        Reading.objects.bulk_create(
            new_reading(message.pk, mail, self.trainer.lesson_of(message.digest))
            for message, mail in self.new
        )
        SearchEntry.objects.bulk_create(
            search_entry(message.pk, mail.parsed, mail.search_terms) for message, mail in self.new
        )
        for message in self.returned:
            for orphans in (
                Lesson.objects.filter(classifier__owner_id=message.owner_id),
                Feedback.objects.filter(classifier__owner_id=message.owner_id),
                Step.objects.filter(action__owner_id=message.owner_id),
            ):
                orphans.filter(digest=message.digest).update(message=message)
        if self.mail_import and self.relabelled:
            record_relabelling(self.mail_import, self.relabelled)
        Feedback.objects.bulk_create(self.feedback)
        self.trainer.save()
        save_entrances(self.classifier.owner_id, self.senders)
        note_sources(
            self.classifier.owner_id,
            self.brought,
            self.door,
            self.mail_import,
            self.directions,
            self.passed_on,
        )
        self._note_sent_and_answered()
        if self.pending:
            queue.wake_to_learn(self.classifier.pk)

    def _decide(self, mail: Incoming) -> Decision:
        decision = decide(mail, self.context)
        if decision.verdict == decision.model_verdict == Verdict.SPAM and self.context.has_only_colleagues:
            self.caught_untaught.add(mail.digest)
        return decision

    def _note_direction(self, arrival: Arrival) -> bool:
        """Returns whether, by all that have brought it, the message is sent mail."""
        mail, direction = arrival.mail, arrival.direction
        if direction == Direction.UNKNOWN and is_to_its_sender(mail.parsed):
            direction = Direction.RECEIVED
        self.directions[mail.digest].add(direction)
        earlier = self.earlier_directions.get(mail.digest, set())
        return sent.is_only_sent(earlier | self.directions[mail.digest], mail.parsed)

    def _turn(self, message: Message, arrival: Arrival, is_sent: bool) -> None:
        """Make it sent mail, or received mail, if it is not that yet."""
        if is_sent and sent.can_become_sent(message):
            sent.make_sent(message, arrival.mail.parsed)
            # For the rest of this batch. `note_sent` stores it.
            self.senders.add(Facts.of(arrival.mail.parsed, is_sent=True), SENT)
        elif message.is_sent and not is_sent:
            sent.make_received(message, self._decide(arrival.mail))
            message.is_read = message.came_read = arrival.is_read
        else:
            return
        message.change = self.change
        if message.pk:
            message.save()

    def _note_sent_and_answered(self) -> None:
        owner_id, messages = self.classifier.owner_id, self.messages.values()
        if unsent := [one for one in messages if one.digest in self.were_sent and not one.is_sent]:
            tally(owner_id, unsent, self.mail_import, self.caught_untaught)
            sent.note_unsent(owner_id, unsent)
        if newly_sent := [one for one in messages if one.is_sent and one.digest not in self.were_sent]:
            sent.note_sent(owner_id, newly_sent)
        # Only these doors bring old mail. What is delivered now cannot have been answered yet.
        if self.door in (Door.IMPORT, Door.IMAP):
            label_if_answered(owner_id, [message for message, _ in self.new])
            unlabelled = {one.pk: one for one in messages if not one.label}
            for pk in (
                Message.objects.filter(pk__among=unlabelled).exclude(label="").values_list("pk", flat=True)
            ):
                unlabelled[pk].refresh_from_db()

    def _message(self, arrival: Arrival, decision: Decision) -> Message:
        parsed = arrival.mail.parsed
        return Message(
            owner_id=self.classifier.owner_id,
            digest=arrival.mail.digest,
            size=len(arrival.mail.raw),
            door=self.door,
            mail_import=self.mail_import,
            # In UTC, as PostgreSQL refuses zones such as -1900, which spam does use.
            received_at=min(arrival.received_at or self.now, self.now).astimezone(UTC),
            subject=parsed.subject,
            from_name=parsed.from_name,
            from_address=parsed.from_address,
            list_id=parsed.list_id,
            sender_key=sender_key(parsed.from_address),
            is_first_time_sender=self.first_times.meet(parsed.from_address)
            and decision.assessment.is_stranger,
            failed_dmarc=decision.assessment.failed_dmarc,
            is_usual_server=arrival.mail.is_usual_server,
            date=parsed.date and parsed.date.astimezone(UTC),
            snippet=" ".join(parsed.text.lstrip()[: 10 * SNIPPET_LENGTH].split())[:SNIPPET_LENGTH],
            has_attachments=bool(parsed.attachments),
            partly_read=parsed.partly_read,
            verdict=decision.verdict,
            log_odds=decision.log_odds,
            checks=decision.checks,
            rule=decision.rule,
            suggested_folder_id=decision.suggested_folder_id,
            arrival_rule=decision.rule.terms if decision.rule else None,
            arrival_verdict=decision.verdict,
            arrival_log_odds=decision.log_odds,
            category=decision.category,
            gmail_category=arrival.mail.gmail_category,
            place=decision.place,
            folder_id=decision.folder_id,
            moved_at=self.now,
            is_read=arrival.is_read,
            came_read=arrival.is_read,
            change=self.change,
        )

    def _welcome_back(self, message: Message) -> None:
        """It was here before and was deleted, but what the user said of it still holds."""
        self.returned.append(message)
        lessons = Lesson.objects.filter(classifier__owner_id=message.owner_id, digest=message.digest)
        pending = Feedback.objects.filter(
            classifier__owner_id=message.owner_id, digest=message.digest, learned_at=None
        )
        for rows in (lessons, pending.order_by("pk")):
            for kind, label in rows.values_list("classifier__kind", "label"):
                setattr(message, LABEL_FIELDS[kind], label)
        message.category = message.category_label or message.category
        if message.label:
            self._label(message, message.label)

    def _label(self, message: Message, label: str) -> Step | None:
        """Returns the step for Undo, where an import relabels mail that was already here."""
        standing, step = Standing.of(message).labelled(label), None
        if message.pk and self.mail_import and message.mail_import_id != self.mail_import.pk:
            step = step_for(message, standing)
            self.relabelled.append(step)
        if message.place != standing.place:
            message.moved_at = self.now
        message.label, message.place, message.folder_id = label, standing.place, standing.folder_id
        message.is_placed, message.change = True, self.change
        if message.pk:
            message.save()
        return step

    def _teach(self, message: Message, mail: Incoming, step: Step | None) -> None:
        # Behind earlier feedback on the same message, it waits its turn with the worker.
        is_due = message.digest not in self.pending
        if is_due:
            if step:
                self.trainer.keep_for_undo(step)
            # Nobody has looked over a first sync's good mail, so it vouches for no sender.
            is_unreviewed = self.label_kind == FeedbackKind.FIRST_SYNC and message.label == Verdict.HAM
            self.trainer.teach(message, message.label, mail.tokens, Facts() if is_unreviewed else mail.facts)
        self.feedback.append(
            Feedback(
                classifier=self.classifier,
                kind=self.label_kind,
                step=step,
                message=message,
                digest=message.digest,
                mail_import_id=message.mail_import_id,
                label=message.label,
                verdict=message.verdict,
                door=self.door,
                created_at=self.now,
                learned_at=self.now if is_due else None,
            )
        )
