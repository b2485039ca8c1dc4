"""A ceiling on each user's requests."""

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from mailfilter.triage.core.rate_limits import API_REQUESTS


class RequestsAMinute(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        return request.user.pk is None or API_REQUESTS.allows(request.user.pk, settings.API_REQUESTS_A_MINUTE)

    def wait(self) -> float:
        return API_REQUESTS.seconds_left()
