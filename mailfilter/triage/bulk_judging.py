"""Scoring many messages against a model that is loaded once."""

from collections.abc import Iterable

from django.conf import settings

from mailfilter import policy
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import tokenise

from .judging import Judge, Judgement


class BulkJudge:
    """Needs no database once it is made."""

    def __init__(self, owner_id: int) -> None:
        judge = Judge.load(owner_id)
        self._is_ready, self._spam_threshold = judge.is_ready, judge.spam_threshold
        self._log_odds = judge.model.scorer(policy.SPAM, policy.HAM)

    def judge_all(
        self, found: Iterable[FoundMessage | Unreadable]
    ) -> list[tuple[str, Judgement] | Unreadable]:
        return [item if isinstance(item, Unreadable) else self._judge(item) for item in found]

    def _judge(self, message: FoundMessage) -> tuple[str, Judgement] | Unreadable:
        try:
            log_odds = self._log_odds(tokenise(parse_message(message.raw, settings.MAIL_LIMITS)))
        except RefusedMail as error:
            return Unreadable(message.name, str(error))
        verdict = policy.verdict_for(log_odds, ready=self._is_ready, spam_threshold=self._spam_threshold)
        return message.name, Judgement(verdict, log_odds)
