"""From a token back to the labels that taught it, and ignoring a word."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat, StrIndex
from django.utils.translation import gettext as _

from mailfilter.mail.tokens import MAX_TOKEN_LENGTH, plain_spelling
from mailfilter.models import ClassifierKind, Lesson, Profile, TokenCount
from mailfilter.models.actions import Reason
from mailfilter.models.compression import Decompressed

from ..core.errors import Refused
from ..core.locks import lock_mail
from .counts import classifier_of, spam_state
from .learning import request_rejudging

MAX_IGNORED = 1000


@dataclass(frozen=True, slots=True)
class Trace:
    counts: dict[str, int]
    """By class, for every class that has lessons: spam and ham, or folders' labels."""
    totals: dict[str, int]
    lessons: QuerySet[Lesson]
    """Newest first. Their weights add up to the counts. A lesson's message is None if it was deleted."""
    is_ignored: bool


def trace(owner: User, token: str, kind: str = ClassifierKind.SPAM) -> Trace:
    _check(token)
    classifier = classifier_of(owner.pk, kind)
    found = dict(TokenCount.objects.filter(classifier=classifier, token=token).values_list("label", "count"))
    lines = Concat(Value("\n"), Decompressed("tokens"), Value("\n"), output_field=TextField())
    lessons = (
        classifier.lessons.filter(weight__gt=0)
        .alias(at=StrIndex(lines, Value(f"\n{token}\n")))
        .filter(at__gt=0)
    )
    return Trace(
        counts={label: found.get(label, 0) for label in classifier.totals},
        totals=classifier.totals,
        lessons=(lessons if found else lessons.none())
        .select_related("message")
        .defer("tokens")
        .order_by("-pk"),
        is_ignored=plain_spelling(token) in classifier.owner.profile.ignored_tokens,
    )


def leans_of_advisers(owner: User, token: str) -> dict[str, float]:
    """Positive is towards spam. Among colleagues it is 0 alike for a word unknown and one not shared."""
    _check(token)
    return {one.name: one.ratios.get(token, 0.0) for one in spam_state(owner.pk).advisers([token])}


@transaction.atomic
def set_ignored(owner: User, token: str, is_ignored: bool) -> None:
    """A word is ignored wherever it stands. Its counts are kept, so that this can be reversed."""
    _check(token)
    request_rejudging(owner.pk, Reason.WORDS)
    lock_mail(owner.pk)
    tokens = set(ignored_tokens(owner))
    (tokens.add if is_ignored else tokens.discard)(plain_spelling(token))
    if len(tokens) > MAX_IGNORED:
        raise Refused(_("The limit is %(limit)s ignored words.") % {"limit": f"{MAX_IGNORED:,}"})
    Profile.objects.filter(pk=owner.pk).update(ignored_tokens=sorted(tokens))


@transaction.atomic
def ignore_also(owner: User, words: Iterable[str]) -> None:
    """As many of them as the limit has room for."""
    request_rejudging(owner.pk, Reason.WORDS)
    lock_mail(owner.pk)
    tokens = list(dict.fromkeys([*ignored_tokens(owner), *map(plain_spelling, words)]))
    Profile.objects.filter(pk=owner.pk).update(ignored_tokens=sorted(tokens[:MAX_IGNORED]))


def ignored_tokens(owner: User) -> list[str]:
    tokens: list[str] = Profile.objects.values_list("ignored_tokens", flat=True).get(pk=owner.pk)
    return tokens


def _check(token: str) -> None:
    if not 0 < len(token) <= MAX_TOKEN_LENGTH or "\0" in token or "\n" in token:
        raise Refused(_("No message could have this word."))
