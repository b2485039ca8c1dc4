"""A ceiling on each user's requests. Each web process counts for itself, so no request pays for a write."""

import time
from collections import Counter
from functools import lru_cache

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


class RequestsAMinute(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        if request.user.pk is None:
            return True
        counts = _counts_in(int(time.time() // 60))
        counts[request.user.pk] += 1
        return counts[request.user.pk] <= settings.API_REQUESTS_A_MINUTE

    def wait(self) -> float:
        return 60 - time.time() % 60


@lru_cache(maxsize=1)
def _counts_in(minute: int) -> Counter[int]:
    return Counter()
