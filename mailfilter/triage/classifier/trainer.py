"""Learning and unlearning messages, with their lessons and the counts changed together."""

from collections.abc import Collection, Iterable
from itertools import chain

from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, Lesson, Message

from .counts import load_model, save_counts
from .reading import pack, unpack


class Trainer:
    """Teaches a locked classifier in memory, then saves the outcome in the caller's transaction.

    It can teach only the messages whose digests and tokens it was given.
    """

    def __init__(self, classifier: Classifier, digests: Collection[str], tokens: Iterable[list[str]]) -> None:
        self._classifier = classifier
        self._lessons = {lesson.digest: lesson for lesson in classifier.lessons.filter(digest__among=digests)}
        self._dropped: list[int] = []
        taught_before = (unpack(lesson.tokens) for lesson in self._lessons.values())
        self.model = load_model(classifier, set(chain(*tokens, *taught_before)))
        self._loaded = list(self.model.counts.cells())

    @classmethod
    def forget_all(cls, classifier: Classifier, digests: Collection[str]) -> None:
        trainer = cls(classifier, digests, [])
        for digest in digests:
            trainer.forget(digest)
        trainer.save()

    def teach(self, message: Message, label: str, tokens: list[str]) -> None:
        lesson = Lesson(
            digest=message.digest,
            message=message,
            mail_import_id=message.mail_import_id,
            tokeniser_version=TOKENISER_VERSION,
            tokens=pack(tokens),
        )
        self._learn(lesson, label)

    def reteach(self, digest: str, label: str) -> None:
        """Change the label of a lesson whose message is gone."""
        if old := self._lessons.get(digest):
            lesson = Lesson(
                digest=digest,
                mail_import_id=old.mail_import_id,
                tokeniser_version=old.tokeniser_version,
                tokens=old.tokens,
            )
            self._learn(lesson, label)

    def forget(self, digest: str) -> None:
        if lesson := self._lessons.pop(digest, None):
            self.model.unlearn(unpack(lesson.tokens), lesson.label, lesson.weight)
            if lesson.pk:
                self._dropped.append(lesson.pk)

    def save(self) -> None:
        new = [lesson for lesson in self._lessons.values() if lesson.pk is None]
        if new or self._dropped:
            Lesson.objects.filter(pk__among=self._dropped).delete()
            Lesson.objects.bulk_create(new)
            save_counts(self._classifier, self.model.counts, self._loaded)

    def _learn(self, lesson: Lesson, label: str) -> None:
        self.forget(lesson.digest)
        lesson.classifier, lesson.label = self._classifier, label
        lesson.weight = self.model.learn(unpack(lesson.tokens), label)
        self._lessons[lesson.digest] = lesson
