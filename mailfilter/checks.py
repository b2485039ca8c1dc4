"""What `check --deploy` looks for beside Django's own concerns."""

from typing import Any

from django.conf import settings
from django.core import checks
from django.db import connection


def shared_secret_key(**_arguments: Any) -> list[checks.CheckMessage]:
    if connection.vendor == "sqlite" or settings.SECRET_KEY_IS_GIVEN:
        return []
    return [
        checks.Warning(
            "The secret key is only on this machine's disk, so a process elsewhere would make another.",
            hint=f"Give every process MAILFILTER_SECRET_KEY, as in {settings.DATA_DIR / 'secret_key'}.",
            id="mailfilter.W001",
        )
    ]
