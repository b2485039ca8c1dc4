"""Taking an import out again. Mail that something else also brought stays, as that would have left it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import (
    ActionKind,
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    ImportStatus,
    Lesson,
    MailImport,
    Message,
    Profile,
    Source,
    Step,
    Verdict,
)
from mailfilter.models.actions import MARKS
from mailfilter.models.feedback import OWN_KINDS

from ..classifier.learning import BATCH, learn_all, lock_and_learn
from ..classifier.rebuilding import request_rebuild
from ..classifier.shared.outbox import note_everything
from ..core import jobs
from ..core.errors import Refused
from ..core.locks import lock_mail
from ..mailbox.correcting import Change, apply_changes, verdicts_before_labelling
from ..mailbox.deleting import delete_messages, forget_messages
from ..mailbox.folders import delete_folder
from ..mailbox.rules import delete_rule
from ..mailbox.standing import Standing
from ..mailbox.undoing import undoing
from .keeping_folders import is_unused, take_back_filing
from .removing_sent import settle_directions, take_back_answers

REMOVED_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Removal:
    """How many of an import's messages its removal deletes, and how many it keeps."""

    deleted: int
    kept: int


def removal_of(mail_import: MailImport) -> Removal:
    here = Message.objects.filter(owner_id=mail_import.owner_id, digest=OuterRef("digest"))
    others = Source.objects.filter(owner_id=mail_import.owner_id, digest=OuterRef("digest"), is_deleted=False)
    brought = mail_import.sources.filter(Exists(here))
    kept = brought.filter(Exists(others.exclude(pk=OuterRef("pk")))).count()
    return Removal(brought.count() - kept, kept)


def is_from_first_release(mail_import: MailImport) -> bool:
    """1.0.0 did not record that a message came again, so any of its mail may have. It counted no total."""
    has_old_mail = Profile.objects.filter(pk=mail_import.owner_id, has_old_digests=True)
    return mail_import.door == Door.IMPORT and not mail_import.total and has_old_mail.exists()


def request_removal(mail_import: MailImport) -> bool:
    """Remove a finished import with all that it taught. Returns False if that is left to the worker."""
    status = MailImport.objects.values_list("status", flat=True).get(pk=mail_import.pk)
    if status not in (ImportStatus.DONE, ImportStatus.FAILED, ImportStatus.REMOVING, ImportStatus.PREVIEW):
        raise Refused(_("An import can be removed once it has finished."))
    if status != ImportStatus.REMOVING and mail_import.sources.count() <= REMOVED_AT_ONCE:
        remove_import(mail_import)
        return not MailImport.objects.filter(pk=mail_import.pk).exists()
    _begin(mail_import)
    jobs.call(REMOVAL, mail_import.pk)
    return False


def remove_import(mail_import: MailImport) -> None:
    """Now, however large it is. If it is in hand or is cut short, the worker does the rest."""
    _begin(mail_import)
    jobs.run(REMOVAL, mail_import.pk)


def _begin(mail_import: MailImport) -> None:
    MailImport.objects.filter(pk=mail_import.pk).update(
        status=ImportStatus.REMOVING, updated_at=timezone.now()
    )


def _begun() -> QuerySet[MailImport]:
    return MailImport.objects.filter(status=ImportStatus.REMOVING)


def _removing(import_id: int) -> jobs.Steps:
    if not (mail_import := MailImport.objects.select_related("owner").filter(pk=import_id).first()):
        return
    for action in mail_import.actions.exclude(kind=ActionKind.ANSWER).order_by("-pk"):
        yield from undoing(action, Door.IMPORT)
    while digests := list(mail_import.sources.values_list("digest", flat=True)[:BATCH]):
        _remove_batch(mail_import, digests)
        yield
    for action in mail_import.actions.filter(kind=ActionKind.ANSWER).order_by("-pk"):
        take_back_answers(action)
        for digest in action.steps.filter(is_undone=False).values_list("digest", flat=True):
            _rebase_correction(mail_import.owner_id, digest, "")
        yield
    for rule in mail_import.made_rules.all():
        delete_rule(rule)
        yield
    for folder in mail_import.made_folders.all():
        learn_all(mail_import.owner_id)
        if is_unused(mail_import.owner_id, folder.pk):
            delete_folder(folder)
        yield
    with transaction.atomic():
        # What the remaining lessons added depended on those that are gone.
        request_rebuild(mail_import.owner_id)
        mail_import.delete()


REMOVAL = jobs.Job("remove_import", _begun, _removing)


@transaction.atomic
def _remove_batch(mail_import: MailImport, digests: Sequence[str]) -> None:
    owner = mail_import.owner
    lock_and_learn(owner.pk)
    others: dict[str, list[Source]] = defaultdict(list)
    going: list[Source] = []
    for source in Source.objects.filter(owner=owner, digest__among=digests).order_by("pk"):
        (going if source.mail_import_id == mail_import.pk else others[source.digest]).append(source)
    Source.objects.filter(pk__among=[source.pk for source in going]).delete()
    alone = [digest for digest in digests if digest not in others]
    forget_messages(owner, alone)
    if is_from_first_release(mail_import):
        _put_in_trash(owner.pk, alone)
        digests = list(others)
    # Mail that the user had deleted, and that only this import brought back, goes again. Its lesson stays.
    unheld = [digest for digest in digests if all(one.is_deleted for one in others.get(digest, []))]
    delete_messages(owner, owner.messages.filter(digest__among=unheld), forget=False)
    _hand_over(mail_import, others)
    if others and mail_import.door == Door.SAMPLE:
        note_everything(owner.pk)  # What stays is no longer sample mail.
    take_back_filing(owner.pk, going, others)
    _take_back_labels(
        owner.pk, {one.digest: others[one.digest] for one in going if one.label and one.digest in others}
    )
    settle_directions(owner.pk, others)


def _put_in_trash(owner_id: int, digests: Sequence[str]) -> None:
    """Their lessons are gone already, so this leaves no feedback."""
    trashed = asdict(Standing.of_deleted())
    del trashed["category"]
    Message.objects.filter(owner_id=owner_id, digest__among=digests).update(
        **trashed, moved_at=timezone.now(), change=lock_mail(owner_id)
    )


def _hand_over(mail_import: MailImport, others: dict[str, list[Source]]) -> None:
    """Mail that it was the first to bring now counts as brought by the next."""
    heirs = defaultdict(list)
    for digest, sources in others.items():
        heirs[sources[0].mail_import_id, sources[0].door].append(digest)
    change = lock_mail(mail_import.owner_id)
    for (heir_id, door), digests in heirs.items():
        mail_import.messages.filter(digest__among=digests).update(
            mail_import=heir_id, door=door, change=change
        )
        for model in (Lesson, Feedback):
            model.objects.filter(mail_import=mail_import, digest__among=digests).update(mail_import=heir_id)


def _take_back_labels(owner_id: int, others: dict[str, list[Source]]) -> None:
    """Each message gets the last label that it still came with, or none, unless the user has corrected it."""
    said = Feedback.objects.filter(classifier__owner_id=owner_id, digest__among=others)
    corrected = set(said.filter(kind__in=OWN_KINDS, is_undone=False).values_list("digest", flat=True))
    labels = dict(
        said.filter(classifier__kind=ClassifierKind.SPAM).order_by("pk").values_list("digest", "label")
    )
    messages = {one.digest: one for one in Message.objects.filter(owner_id=owner_id, digest__among=others)}
    verdict_of = verdicts_before_labelling([one.pk for one in messages.values()])
    changes = []
    for digest, sources in others.items():
        label = next((source.label for source in reversed(sources) if source.label), "")
        if digest in corrected:
            _rebase_correction(owner_id, digest, label)
            continue
        message = messages.get(digest)
        old = Standing.of(message) if message else Standing.of_deleted(labels.get(digest, ""))
        if label != old.label:
            new = (
                old.labelled(label)
                if label
                else old.unlabelled(verdict_of(message) if message else old.label)
            )
            changes.append(Change(digest, message, old, new))
    apply_changes(owner_id, changes, Door.IMPORT, FeedbackKind.IMPORT, lock_mail(owner_id))


def _rebase_correction(owner_id: int, digest: str, label: str) -> None:
    """Undoing the user's first correction must lead to `label`, and not to the one that has been removed."""
    steps = Step.objects.filter(
        action__owner_id=owner_id, digest=digest, is_undone=False, action__mail_import=None
    ).exclude(action__kind__in=MARKS)
    first = steps.exclude(before__label=F("after__label")).order_by("pk").first()
    if first and (before := Standing(**first.before)).label != label:
        first.before = asdict(before.labelled(label) if label else before.unlabelled(Verdict.UNSURE))
        first.save(update_fields=["before"])
        first.earlier_lessons.filter(classifier__kind=ClassifierKind.SPAM).delete()
