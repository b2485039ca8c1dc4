"""The job that keeps the shared model current, and turning it on and off."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Min, QuerySet

from mailfilter.deciding.starter import contradicts_starter, telling_tokens
from mailfilter.mail.search_terms import terms_of
from mailfilter.models import (
    Classifier,
    ClassifierKind,
    Message,
    Place,
    SharedChange,
    SharedCount,
    SharedModel,
    SharedPart,
    Sharer,
    TokenCount,
)
from mailfilter.models.actions import Reason
from mailfilter.models.search import ids_with_any_term

from ...core import jobs
from ...core.locks import lock_classifier
from ..counts import load_model, starter_if
from ..learning import request_rejudging
from ..reading import unpack
from .outbox import JOB_NAME, TOKENS_AT_ONCE, note_everything, queue_tokens
from .parts import publish

CAMPAIGN_WORDS = 100
"""The longest so many of a change are looked for in colleagues' unread mail."""


@transaction.atomic
def turn(is_on: bool) -> bool:
    """Judging follows at once. The worker then builds the counts, or removes them. False if it was so."""
    SharedModel.objects.get_or_create(pk=1)
    changed = SharedModel.objects.exclude(is_on=is_on).update(is_on=is_on, version=F("version") + 1)
    if changed:
        _note_everyone()
    return bool(changed)


def turn_and_wait(is_on: bool) -> None:
    turn(is_on)
    if not is_on:
        _empty()
    finish_sharing()


def rebuild_shared() -> None:
    """From nothing, so it also mends counts that have been damaged."""
    _empty()
    finish_sharing()


def finish_sharing() -> None:
    for owner_id in sorted(set(SharedChange.objects.values_list("owner_id", flat=True))):
        jobs.finish(jobs.holding(SHARING.name, owner_id, sharing(owner_id)))


def withdraw_departed() -> None:
    """For users who were deleted without closing their accounts, as from Django's shell."""
    departed = Sharer.objects.exclude(pk__in=User.objects.values("pk"))
    for owner_id in departed.exclude(pk__in=SharedChange.objects.values("owner_id")).values_list(
        "pk", flat=True
    ):
        note_everything(owner_id)


def sharing(owner_id: int) -> jobs.Steps:
    while SharedChange.objects.filter(owner_id=owner_id).exists():
        with transaction.atomic():
            _share_next(owner_id)
        yield


def _with_changes() -> QuerySet[SharedChange]:
    """One for each user."""
    return SharedChange.objects.filter(
        pk__in=SharedChange.objects.values("owner_id").annotate(first=Min("pk")).values("first")
    )


SHARING = jobs.Job(JOB_NAME, _with_changes, sharing, subject_field="owner_id")


def _share_next(owner_id: int) -> None:
    ids = Classifier.objects.filter(owner_id=owner_id, kind=ClassifierKind.SPAM).values_list("pk", flat=True)
    classifier = next(map(lock_classifier, ids), None)
    site = SharedModel.objects.select_for_update().get_or_create(pk=1)[0]
    tokens: set[str] = set()
    is_whole = False
    for change in SharedChange.objects.filter(owner_id=owner_id).order_by("pk")[:20]:
        is_whole |= change.is_everything
        if change.is_everything and not change.tokens and (every := _every_token(owner_id, classifier)):
            queue_tokens(owner_id, every, is_everything=True)
        tokens.update(unpack(change.tokens))
        change.delete()
        if len(tokens) >= TOKENS_AT_ONCE:
            break
    if classifier and site.is_on:
        _check_against_starter(classifier)
    maturity = _maturity(site)
    reports = publish(site, owner_id, classifier, tokens)
    # While whole parts come or go, the model is half built. The last batch has everyone's mail follow.
    if site.is_on and not SharedChange.objects.filter(is_everything=True).exists():
        is_for_everyone = is_whole or _maturity(site) > maturity
        # Afterwards, as it locks other users' classifiers.
        transaction.on_commit(lambda: _follow(reports.made, reports.withdrawn, is_for_everyone))


def _check_against_starter(classifier: Classifier) -> None:
    """One user who labels wrongly would cancel most of the others' help, so their part is kept out."""
    profile = classifier.owner.profile
    is_contrary = bool(starter_if(True)) and contradicts_starter(
        load_model(classifier, telling_tokens()).counts
    )
    if is_contrary != profile.is_contrary:
        profile.is_contrary = is_contrary
        profile.save(update_fields=["is_contrary"])
        note_everything(classifier.owner_id)


def _every_token(owner_id: int, classifier: Classifier | None) -> list[str]:
    shared = SharedPart.objects.filter(owner_id=owner_id).values_list("token", flat=True)
    own = TokenCount.objects.filter(classifier=classifier).values_list("token", flat=True)
    return sorted({*shared, *own})


def _maturity(site: SharedModel) -> int:
    """Rises as the first users join, and then each time that the model has doubled."""
    return len(site.largest) + min(site.spam_total, site.ham_total).bit_length()


def _follow(made: Collection[str], withdrawn: Collection[str], is_for_everyone: bool) -> None:
    """Have mail judged again, for those users alone whose unread mail the change could move."""
    untouched = Message.objects.filter(is_read=False, is_placed=False, label="")
    waiting = untouched | Message.objects.filter(came_read=True, is_placed=False, place=Place.UNSURE)
    owner_ids = set(waiting.values_list("owner_id", flat=True).distinct()) if is_for_everyone else set()
    for tokens, messages in (
        (made, untouched.exclude(place=Place.SPAM)),
        (withdrawn, untouched.filter(place=Place.SPAM)),
    ):
        words = sorted((token for token in tokens if ":" not in token), key=len)[-CAMPAIGN_WORDS:]
        if terms := {max(found, key=len) for word in words if (found := terms_of(word).split())}:
            owner_ids.update(
                messages.filter(pk__in=ids_with_any_term(sorted(terms))).values_list("owner_id", flat=True)
            )
    for owner_id in sorted(owner_ids):
        request_rejudging(owner_id, Reason.COLLEAGUES)


def _note_everyone() -> None:
    # Those with no lessons too: their first may be in a transaction that saw the model off.
    owner_ids = Classifier.objects.filter(kind=ClassifierKind.SPAM).values_list("owner_id", flat=True)
    for owner_id in sorted({*owner_ids, *Sharer.objects.values_list("pk", flat=True)}):
        note_everything(owner_id)


@transaction.atomic
def _empty() -> None:
    site = SharedModel.objects.select_for_update().get_or_create(pk=1)[0]
    for table in (SharedChange, SharedPart, SharedCount, Sharer):
        table.objects.all().delete()
    SharedModel(pk=site.pk, is_on=site.is_on, version=site.version + 1).save()
    if site.is_on:
        _note_everyone()
