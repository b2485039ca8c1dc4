"""Whether a sender has written before, whatever became of that mail."""

from collections.abc import Iterable

from mailfilter.models import Message
from mailfilter.models.messages import sender_key


class FirstTimes:
    """For the addresses of one batch of arriving mail."""

    def __init__(self, owner_id: int, addresses: Iterable[str]) -> None:
        earlier = Message.objects.filter(owner_id=owner_id, sender_key__among=set(map(sender_key, addresses)))
        self._met = {"", *earlier.values_list("sender_key", flat=True).distinct()}

    def meet(self, address: str) -> bool:
        """True the first time only."""
        is_first = sender_key(address) not in self._met
        self._met.add(sender_key(address))
        return is_first
