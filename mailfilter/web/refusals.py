"""Says in the reader's language why mail was refused."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext

from mailfilter.mail.refusals import Refusal


def reason_of(problem: Mapping[str, Any]) -> str:
    """For one of `MailImport.problems`. Without a known code and its values, it is shown as stored."""
    try:
        return Refusal[problem["code"].upper()].reason(problem["values"], gettext)
    except KeyError:
        return str(problem["reason"])
