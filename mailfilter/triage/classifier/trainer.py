"""Learning and unlearning messages, with their lessons and the counts changed together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from mailfilter.bayes import every_token
from mailfilter.deciding import lesson_from
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, EarlierLesson, Lesson, Message, Step
from mailfilter.senders import Facts, Known, pairs_of
from mailfilter.senders.known import Pair

from .counts import KeptCounts, load_model, save_touched
from .reading import pack, unpack
from .senders import add_pairs

_KEPT_FIELDS = ("mail_import_id", "label", "weight", "tokeniser_version", "tokens", "facts")


class Trainer:
    """Teaches a locked classifier in memory, then saves the outcome in the caller's transaction.

    It can teach only the messages whose digests and tokens it was given.
    """

    def __init__(
        self,
        classifier: Classifier,
        digests: Collection[str],
        tokens: Iterable[list[str]],
        known: Known | None = None,
        kept: KeptCounts | None = None,
    ) -> None:
        """`known` follows the lessons, as `model` does."""
        self.known = known or Known()
        self._pairs: Counter[Pair] = Counter()
        self._classifier = classifier
        stored = classifier.lessons.filter(digest__among=digests) if digests else ()
        self._lessons = {lesson.digest: lesson for lesson in stored}
        self._unwritten: dict[str, Lesson] = {}
        self._dropped: list[int] = []
        self._earlier: list[EarlierLesson] = []
        self._has_changed = False
        self._touched: dict[str, set[str]] = defaultdict(set)
        documents = [*tokens, *(unpack(lesson.tokens) for lesson in self._lessons.values())]
        whole = kept and kept.take(classifier, sum(map(len, documents)))
        self._kept = kept if whole else None
        self.model = whole or load_model(classifier, every_token(*documents))

    @classmethod
    def forget_all(cls, classifier: Classifier, digests: Collection[str]) -> None:
        trainer = cls(classifier, digests, [])
        for digest in digests:
            trainer.forget(digest)
        trainer.save()

    def teach(self, message: Message, label: str, tokens: list[str], facts: Facts | None = None) -> None:
        if not tokens:
            return  # The site's own mail.
        # First, so that an earlier label of this message does not vouch for its sender.
        self.forget(message.digest)
        taught = lesson_from(tokens, facts, label, self.model, self.known)
        lesson = Lesson(
            digest=message.digest,
            message=message,
            mail_import_id=message.mail_import_id,
            tokeniser_version=TOKENISER_VERSION,
            tokens=pack(taught),
            facts=facts.pack() if facts else "",
        )
        self._learn(lesson, label, taught)

    def reteach(self, digest: str, label: str) -> None:
        """Change the label of a lesson whose message is gone."""
        if old := self._lessons.get(digest):
            self.learn(Lesson(digest=digest, **_kept_of(old)), label)

    def learn(self, lesson: Lesson, label: str) -> None:
        """In place of any lesson with the same digest."""
        self._learn(lesson, label, unpack(lesson.tokens))

    def _learn(self, lesson: Lesson, label: str, tokens: Sequence[str]) -> None:
        self.forget(lesson.digest)
        lesson.label = label
        lesson.weight = self.model.learn(tokens, label)
        self._hold(lesson)

    def forget(self, digest: str) -> None:
        if lesson := self._lessons.pop(digest, None):
            self.model.unlearn(unpack(lesson.tokens), lesson.label, lesson.weight)
            self._note_change(lesson, -1)
            if not self._unwritten.pop(digest, None):
                self._dropped.append(lesson.pk)

    def keep_for_undo(self, step: Step) -> None:
        """Call it before the step's lesson is replaced or forgotten."""
        if lesson := self._lessons.get(step.digest):
            earlier = EarlierLesson(
                classifier=self._classifier, step=step, lesson_id=lesson.pk, **_kept_of(lesson)
            )
            self._earlier.append(earlier)

    def restore(self, earlier: EarlierLesson, digest: str, message_id: int | None) -> None:
        """Put a lesson back as it was: with its tokens, its weight and its place in the order."""
        self._put(Lesson(pk=earlier.lesson_id, digest=digest, message_id=message_id, **_kept_of(earlier)))

    def reread(self, digest: str, tokens: list[str]) -> None:
        """Give a lesson today's tokens, and change nothing else of it."""
        old = self._lessons[digest]
        taught = lesson_from(tokens, Facts.unpack(old.facts), old.label, self.model, self.known)
        self._amend(digest, tokens=pack(taught), tokeniser_version=TOKENISER_VERSION)

    def add_tokens(self, digest: str, tokens: list[str]) -> None:
        self._amend(digest, tokens=pack([*tokens, *unpack(self._lessons[digest].tokens)]))

    def _amend(self, digest: str, **changes: Any) -> None:
        old = self._lessons[digest]
        fields = _kept_of(old) | changes
        self._put(Lesson(pk=old.pk, digest=digest, message_id=old.message_id, **fields))

    def lesson_of(self, digest: str) -> Lesson | None:
        return self._lessons.get(digest)

    def reweigh(self, digest: str, weight: int) -> None:
        self._amend(digest, weight=weight)

    def save(self) -> None:
        if self._has_changed:
            Lesson.objects.filter(pk__among=self._dropped).delete()
            Lesson.objects.bulk_create(self._unwritten.values())
            EarlierLesson.objects.bulk_create(self._earlier)
            add_pairs(self._classifier.pk, self._pairs)
            save_touched(self._classifier, self.model.counts, self._touched)
        if self._kept:
            self._kept.put_back(self._classifier, self.model.counts)

    def _put(self, lesson: Lesson) -> None:
        self.forget(lesson.digest)
        self.model.relearn(unpack(lesson.tokens), lesson.label, lesson.weight)
        self._hold(lesson)

    def _hold(self, lesson: Lesson) -> None:
        lesson.classifier = self._classifier
        self._lessons[lesson.digest] = self._unwritten[lesson.digest] = lesson
        self._note_change(lesson, 1)

    def _note_change(self, lesson: Lesson, times: int) -> None:
        self._has_changed = True
        if lesson.weight:
            self._touched[lesson.label].update(unpack(lesson.tokens))
        if lesson.facts:
            facts = Facts.unpack(lesson.facts)
            self._pairs.update(dict.fromkeys(pairs_of(facts, lesson.label), times))
            self.known.add(facts, lesson.label, times)


def _kept_of(lesson: Lesson | EarlierLesson) -> dict[str, Any]:
    return {name: getattr(lesson, name) for name in _KEPT_FIELDS}
