"""Keeps mail and credentials out of the log."""

import logging
import traceback
from types import TracebackType


class DiscreetFormatter(logging.Formatter):
    """Shows an exception's kind and where it was raised, but not its text, which may quote mail."""

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info:
            record = logging.makeLogRecord(vars(record) | {"exc_text": None})
            # Libraries also put the exception into their message.
            if not record.name.startswith(("mailfilter", "django.request")):
                record.msg, record.args = "An error was not handled.", ()
        return super().format(record)

    def formatException(self, exc_info: "logging._SysExcInfoType") -> str:
        kind, _error, trace = exc_info
        frames = traceback.format_tb(trace) if isinstance(trace, TracebackType) else []
        return "".join(["Traceback, without the error's text:\n", *frames, kind.__name__ if kind else ""])
