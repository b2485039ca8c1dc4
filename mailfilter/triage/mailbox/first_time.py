"""Whether a sender has written before, whatever became of that mail."""

from collections.abc import Iterable

from mailfilter.models import Message
from mailfilter.models.messages import sender_key

from ..core.plain_sql import fetch_among

_MET = f"SELECT DISTINCT sender_key FROM {Message._meta.db_table} WHERE owner_id = %s"


class FirstTimes:
    """For the addresses of one batch of arriving mail."""

    def __init__(self, owner_id: int, addresses: Iterable[str]) -> None:
        earlier = fetch_among(_MET, owner_id, column="sender_key", values=set(map(sender_key, addresses)))
        self._met = {"", *(key for (key,) in earlier)}

    def meet(self, address: str) -> bool:
        """True the first time only."""
        is_first = sender_key(address) not in self._met
        self._met.add(sender_key(address))
        return is_first
