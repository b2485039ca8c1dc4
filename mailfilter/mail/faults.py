"""An error of ours in one stage of reading a message costs that stage's result, and nothing else.

Each stage has a lesser result ready, and tries for the full one under `tolerating_faults`. Whoever reads the
message learns of any failure through `noting_faults`.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .errors import RefusedMail

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Faults:
    were_met: bool = False


_noted: ContextVar[Faults] = ContextVar("faults")


@contextmanager
def noting_faults() -> Iterator[Faults]:
    token = _noted.set(faults := Faults())
    try:
        yield faults
    finally:
        _noted.reset(token)


class tolerating_faults:
    """As `contextlib.suppress`, for any error but a refusal. Logs the first of a message's faults."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if not isinstance(error, Exception) or isinstance(error, RefusedMail):
            return False
        faults = _noted.get(Faults())
        if not faults.were_met:
            logger.error("Reading a message failed in part, and went on without that part.", exc_info=error)
        faults.were_met = True
        return True
