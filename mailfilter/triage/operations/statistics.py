"""Counts of verdicts and of users' labels over a period. It only reads."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property

from django.db.models import Count, DateField, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Cast
from django.utils import timezone

from mailfilter import policy
from mailfilter.models import Classifier, ClassifierKind, Feedback, FeedbackKind, Profile, Tally
from mailfilter.models.feedback import BROUGHT_KINDS


@dataclass(frozen=True)
class Statistics:
    """Of the last `length` days in UTC, today included. Each figure is queried when it is first asked for."""

    length: int
    owner_id: int | None = None
    with_imports: bool = True

    @cached_property
    def days(self) -> list[date]:
        today = timezone.now().astimezone(UTC).date()
        return [today - timedelta(days=ago) for ago in reversed(range(self.length))]

    @cached_property
    def by_day(self) -> Counter[tuple[date, str]]:
        """Messages by day and verdict."""
        rows = self._tallies().values_list("day", "verdict").annotate(total=Sum("count"))
        return Counter({(day, verdict): total for day, verdict, total in rows})

    @cached_property
    def by_score(self) -> Counter[tuple[int, str]]:
        """Messages by whole score and verdict."""
        rows = self._tallies().values_list("score", "verdict").annotate(total=Sum("count"))
        return Counter({(score, verdict): total for score, verdict, total in rows})

    @cached_property
    def imported(self) -> int:
        total: int = self._tallies().exclude(mail_import=None).aggregate(n=Sum("count", default=0))["n"]
        return total

    @cached_property
    def labelled(self) -> int:
        """How many of the labels that users gave still stand."""
        return self._standing_labels().count()

    @cached_property
    def corrections(self) -> Counter[tuple[date, str]]:
        """Standing labels that are the opposite of the verdict, by day and label."""
        opposed = Q(verdict=policy.SPAM, label=policy.HAM) | Q(verdict=policy.HAM, label=policy.SPAM)
        # The database's own cast gives the day in UTC. On SQLite, TruncDate calls Python for every row.
        dated = self._standing_labels(opposed).annotate(day=Cast("created_at", DateField()))
        rows = dated.values_list("day", "label").annotate(total=Count("pk"))
        return Counter({(day, label): total for day, label, total in rows})

    @cached_property
    def spam_thresholds(self) -> list[float]:
        """Those in force today."""
        profiles = Profile.objects.filter(Q(pk=self.owner_id) if self.owner_id else Q(user__is_active=True))
        return sorted(profiles.values_list("spam_threshold", flat=True).distinct())

    def judged(self, verdict: str) -> list[int]:
        return [self.by_day[day, verdict] for day in self.days]

    @property
    def good_called_spam(self) -> list[int]:
        return [self.corrections[day, policy.HAM] for day in self.days]

    @property
    def spam_let_through(self) -> list[int]:
        return [self.corrections[day, policy.SPAM] for day in self.days]

    @property
    def unsure_percentages(self) -> list[float | None]:
        """None for a day without mail."""
        days = zip(*map(self.judged, (policy.UNSURE, policy.HAM, policy.SPAM)), strict=True)
        return [100 * day[0] / sum(day) if any(day) else None for day in days]

    def _tallies(self) -> QuerySet[Tally]:
        tallies = Tally.objects.filter(day__range=(self.days[0], self.days[-1]))
        if self.owner_id:
            tallies = tallies.filter(owner_id=self.owner_id)
        return tallies if self.with_imports else tallies.filter(mail_import=None)

    def _standing_labels(self, *conditions: Q) -> QuerySet[Feedback]:
        classifiers = Classifier.objects.filter(kind=ClassifierKind.SPAM)
        if self.owner_id:
            classifiers = classifiers.filter(owner_id=self.owner_id)
        said = Feedback.objects.filter(
            classifier=OuterRef("classifier"), digest=OuterRef("digest"), is_undone=False
        )
        replacing = Q(pk__gt=OuterRef("pk"), kind__in=[FeedbackKind.CORRECTION, *BROUGHT_KINDS])
        # Going back to the label that came with the mail corrects the user, not the filter.
        brought = Q(kind__in=BROUGHT_KINDS, label=OuterRef("label"))
        labels = Feedback.objects.filter(
            *conditions,
            ~Q(label=""),
            ~Exists(said.filter(replacing | brought)),
            kind=FeedbackKind.CORRECTION,
            is_undone=False,
            classifier__in=classifiers,
            created_at__gte=datetime.combine(self.days[0], time(), UTC),
        )
        return labels if self.with_imports else labels.filter(mail_import=None)
