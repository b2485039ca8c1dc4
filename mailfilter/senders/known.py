"""What a user's own mail shows of senders: counted pairs of a key and a value, which can be taken back.

| Key | Values | From |
|---|---|---|
| `servers` | The organisation behind the topmost Authentication-Results | Good mail |
| `address:A` | `good`, `spam`, and each check that A is excused from | Good mail and spam |
| `site:S` | `good`, `passed` or `failed`, and `relays` if it writes in others' names | Good mail |
| `list:L` | `good`, `signed`, and `signer SERVER SITE` where it broke DMARC | Good mail |
| `lists:S` | `signed`, for a list that the server S signed | Good mail |
| `direct:N`, `direct:E` | Each site with that name or end, in mail that came through no list | Good mail |
| `name:N` | Each address's site, or on free mail the address | Good mail |
| `end:E` | Each site with that end | Good mail |
| `sent:address:A` | `to`, or `own` for the user's | Sent mail, which also has `site`, `name` and `end` |
| `sent:id:I` | `own` | Sent mail |
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from mailfilter import policy

from .authentication import Report
from .domains import ends_within, site_of
from .facts import Facts, Party
from .findings import Check
from .names import addresses_in, keys_claimed
from .trust import Receivers, joined

SENT = "sent"
"""Stands for the label of the user's own mail."""
SERVERS = "servers"
ENTRANCE = "entrance:"
"""Begins the key of a row that is no count: its value lists the entrance's recent servers."""

Pair = tuple[str, str]


class Known:
    """All of a user's pairs, or those under some keys."""

    def __init__(self, rows: Iterable[tuple[str, str, int]] = (), servers: Collection[str] = ()) -> None:
        self._counts: dict[str, dict[str, int]] = {SERVERS: {}}
        self.receivers = Receivers(servers, self._counts[SERVERS])
        for key, value, count in rows:
            if key.startswith(ENTRANCE):
                self.receivers.recent[key.removeprefix(ENTRANCE)] = value.split()
            else:
                self._counts.setdefault(key, {})[value] = count

    def add(self, facts: Facts, label: str, times: int = 1) -> None:
        for key, value in pairs_of(facts, label):
            values = self._counts.setdefault(key, {})
            values[value] = values.get(value, 0) + times
            if values[value] <= 0:
                del values[value]

    def __getitem__(self, key: str) -> Mapping[str, int]:
        """From labelled and sent mail together."""
        labelled, sent = self._counts.get(key, {}), self._counts.get(f"{SENT}:{key}")
        return Counter(labelled) + Counter(sent) if sent else labelled


def pairs_of(facts: Facts, label: str) -> set[Pair]:
    """What one message adds. It depends on nothing else, so the same can be subtracted later."""
    if label == SENT:
        return {(f"{SENT}:{key}", value) for key, value in _of_sent(facts)}
    if not facts.sender.address:
        return set()
    if label == policy.HAM:
        return set(_of_good(facts))
    # Marking a forgery says nothing of the person whose address it took.
    is_forged = facts.second_sender or (facts.reports and joined(facts.reports).has_failed)
    return (
        {(f"address:{facts.sender.address}", policy.SPAM)}
        if label == policy.SPAM and not is_forged
        else set()
    )


def keys_for(facts: Facts) -> set[str]:
    """All that assessing a message can look up."""
    sender = facts.sender
    keys = {f"address:{sender.address}", f"site:{sender.site}"}
    keys.update(f"{kind}:{key}" for key in keys_claimed(facts.name) for kind in ("name", "direct"))
    ends = ends_within(sender.address.rpartition("@")[2])
    keys.update(
        f"{kind}:{end}" for end in ends for kind in (("end", "direct") if facts.list_id else ("end",))
    )
    keys.update(f"id:{one}" for one in facts.references)
    keys.update(f"site:{site}" for site in facts.sealers)
    if facts.returned_id:
        keys.update([f"id:{facts.returned_id}", f"address:{facts.returned_to}"])
    for shown in (*addresses_in(facts.name), *facts.also_shown):
        keys.update([f"address:{shown}", f"site:{site_of(shown)}"])
    return {
        SERVERS,
        f"list:{facts.list_id}",
        f"lists:{facts.list_site}",
        *keys,
        *(f"{SENT}:{key}" for key in keys),
    }


def dmarc_excuse(facts: Facts, report: Report) -> str:
    """The value that excuses an address for failing DMARC in this way."""
    return f"{Check.FORGED_SENDER} {report.organisation} {facts.list_id}"


def _of_party(party: Party, value: str) -> Iterator[Pair]:
    yield f"address:{party.address}", value
    if party.site:
        yield f"site:{party.site}", value
        yield from ((f"end:{end}", party.site) for end in party.ends)
    if party.name_key:
        yield f"name:{party.name_key}", party.home


def _of_sent(facts: Facts) -> Iterator[Pair]:
    if facts.sender.address:
        yield from _of_party(facts.sender, "own")
    for party in facts.recipients:
        if party.site:
            yield from _of_party(party, "to")
    if facts.message_id:
        yield f"id:{facts.message_id}", "own"


def _of_good(facts: Facts) -> Iterator[Pair]:
    sender = facts.sender
    address, site, mailing_list = f"address:{sender.address}", f"site:{sender.site}", f"list:{facts.list_id}"
    yield from _of_party(sender, "good")
    habits = {
        Check.DISGUISED_PROGRAM: facts.program,
        Check.HIDDEN_TEXT: facts.hides_text,
        Check.PAST_LIMITS: facts.is_past_limits,
    }
    yield from ((address, check.value) for check, is_shown in habits.items() if is_shown)
    if facts.list_id:
        yield mailing_list, "good"
    else:
        yield from ((f"direct:{key}", sender.site) for key in (sender.name_key, *sender.ends) if key)
    if facts.second_sender:
        yield address, "second_sender"
    if facts.is_relayed:
        yield site, "relays"
    if facts.reports:
        yield SERVERS, facts.reports[0].organisation
    for report in (joined(facts.reports[at:]) for at in range(len(facts.reports))):
        if facts.list_site in report.signers:
            yield mailing_list, "signed"
            yield f"lists:{facts.list_site}", "signed"
        if report.has_passed:
            yield site, "passed"
        elif report.has_failed and facts.list_id and report.signers:
            yield from ((mailing_list, f"signer {report.organisation} {one}") for one in report.signers)
        elif report.has_failed:
            yield address, dmarc_excuse(facts, report)
            yield site, "failed"
