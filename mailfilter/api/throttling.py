"""A ceiling on each user's requests."""

import time

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from mailfilter.triage.accounts.request_limit import count_request


class RequestsAMinute(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        return request.user.pk is None or count_request(request.user.pk, int(time.time() // 60))

    def wait(self) -> float:
        return 60 - time.time() % 60
