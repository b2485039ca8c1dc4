"""The little that the checks need of a message."""

import json
import re
from dataclasses import dataclass, fields, replace

from mailfilter.mail.addresses import parse_addresses
from mailfilter.mail.faults import noting_faults, tolerating_faults
from mailfilter.mail.parsed import Correspondent, ParsedMessage
from mailfilter.mail.tokens.words import is_too_long

from .authentication import Report, reports_in, sealers_in
from .bounces import returned_id
from .domains import ends_of, is_free_mail, site_of, spelled
from .names import addresses_in, name_key, names_a_service
from .programs import find_programs

GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"
HIDDEN_LETTERS = 600
"""More than a newsletter's preview line. They must also be as many as the characters shown."""

# These keep a row of counts inside what PostgreSQL can index.
_LONGEST_ADDRESS = 128
_LONGEST_TEXT = 100
_MOST_RECIPIENTS = 50
_MOST_REFERENCES = 10
_MOST_SENDERS = 10
_LONGEST_FROM = 1000
_BULK_FIELDS = frozenset({"list-unsubscribe", "list-unsubscribe-post", "feedback-id"})
_MESSAGE_ID = re.compile(r"<([^<>\s]{3,250})>")


@dataclass(frozen=True, slots=True)
class Party:
    """What is derived is kept too: a newer suffix list must not change what a lesson takes back."""

    address: str = ""
    site: str = ""
    name_key: str = ""
    home: str = ""
    """What the name belongs to: the site, or on free mail the address."""
    ends: tuple[str, ...] = ()
    """Of the site, by which its look-alikes find it."""

    @classmethod
    def of(cls, person: Correspondent) -> "Party":
        address = spelled(person.address[-_LONGEST_ADDRESS:])[-_LONGEST_ADDRESS:]
        if "@" not in address:
            return cls(address)
        site, key = site_of(address), name_key(person.name[:_LONGEST_TEXT], address)
        return cls(address, site, key[:_LONGEST_TEXT], address if is_free_mail(site) else site, ends_of(site))


@dataclass(frozen=True, slots=True)
class Facts:
    name: str = ""
    sender: Party = Party()
    list_id: str = ""
    list_site: str = ""
    reports: tuple[Report, ...] = ()
    references: tuple[str, ...] = ()
    is_to_self: bool = False
    is_internal: bool = False
    """It is addressed only to the sender's own organisation, and came through no list."""
    is_bulk: bool = False
    """It offers a way to unsubscribe, and is no post to a discussion list."""
    reply_site: str = ""
    """Where replies go, if that is not the sender's site."""
    program: str = ""
    bare_program: str = ""
    hides_text: bool = False
    is_past_limits: bool = False
    is_gtube: bool = False
    message_id: str = ""
    """Of sent mail only, as are the recipients."""
    recipients: tuple[Party, ...] = ()
    is_own_mail: bool = False
    """The site itself wrote it."""
    has_fault: bool = False
    is_cut_off: bool = False
    second_sender: str = ""
    """Another party's address, where From has several or there are several From fields."""
    also_shown: tuple[str, ...] = ()
    """Every other address in From, comments included."""
    is_relayed: bool = False
    """The name is someone's with the service's added, as in "Ann Lee via Notes"."""
    sealers: tuple[str, ...] = ()
    """The forwarders, back to one that saw the sender pass."""
    returned_id: str = ""
    """Of a bounce: the Message-ID of what it returns."""
    returned_to: str = ""

    @classmethod
    def of(cls, message: ParsedMessage, *, is_sent: bool = False) -> "Facts":
        facts = None
        with noting_faults() as faults, tolerating_faults():
            facts = cls._read(message, is_sent)
        facts = facts or cls(is_gtube=_has_gtube(message))
        return replace(facts, has_fault=True) if message.has_fault or faults.were_met else facts

    @classmethod
    def _read(cls, message: ParsedMessage, is_sent: bool) -> "Facts":
        sender = Party.of(Correspondent(message.from_name, message.from_address))
        list_id = message.list_id[-_LONGEST_TEXT:].lower()
        answered = _ids(message.header("references")) + _ids(message.header("in-reply-to"))
        recipients = (*message.to, *message.cc)[:_MOST_RECIPIENTS]
        if is_sent:
            recipients += parse_addresses(message.header("bcc"))[:_MOST_RECIPIENTS]
        replies = (
            site_of(spelled(one.address[-_LONGEST_ADDRESS:]))
            for one in parse_addresses(message.header("reply-to"))
        )
        programs = find_programs(message.attachments + message.enclosed_files)
        second_sender, also_shown = _others_in_from(message, sender)
        returned = returned_id(message)[:_LONGEST_ADDRESS]
        return cls(
            second_sender=second_sender,
            also_shown=also_shown,
            is_relayed=names_a_service(message.from_name[:_LONGEST_TEXT], sender.site),
            sealers=sealers_in(message.fields, sender.site),
            returned_id=returned,
            returned_to=Party.of(recipients[0]).address if returned and recipients else "",
            name=message.from_name[:_LONGEST_TEXT],
            sender=sender,
            list_id=list_id,
            list_site=site_of(list_id),
            reports=reports_in(message.headers, sender.site),
            references=tuple(dict.fromkeys(answered[-_MOST_REFERENCES:])),
            is_to_self=any(spelled(one.address[-_LONGEST_ADDRESS:]) == sender.address for one in recipients),
            is_internal=not (list_id or is_free_mail(sender.site))
            and {site_of(spelled(one.address[-_LONGEST_ADDRESS:])) for one in recipients} == {sender.site},
            is_bulk="list-post" not in message.fields and not _BULK_FIELDS.isdisjoint(message.fields),
            reply_site=next((site for site in replies if site != sender.site), ""),
            program=programs.disguised,
            bare_program=programs.bare,
            hides_text=message.hidden_characters >= max(HIDDEN_LETTERS, len(message.own_text)),
            is_past_limits=message.is_past_limits,
            is_gtube=_has_gtube(message),
            is_cut_off=message.is_cut_off or is_too_long(message.own_text),
            message_id="".join(_ids(message.header("message-id"))[:1]) if is_sent else "",
            recipients=tuple(map(Party.of, recipients)) if is_sent else (),
        )

    def pack(self) -> str:
        """As JSON, without what is empty."""
        held = {name: value for name in _FIELDS if (value := getattr(self, name))}
        return json.dumps(held, ensure_ascii=False, separators=(",", ":"), default=_listed)

    @classmethod
    def unpack(cls, packed: str) -> "Facts":
        held = {name: value for name, value in json.loads(packed or "{}").items() if name in _FIELDS}
        held["sender"] = _party(*held.get("sender", ()))
        held["recipients"] = [_party(*one) for one in held.get("recipients", ())]
        held["reports"] = list(map(Report.from_json, held.get("reports", ())))
        held |= {name: tuple(value) for name, value in held.items() if isinstance(value, list)}
        return cls(**held)


_FIELDS = [field.name for field in fields(Facts)]


def _others_in_from(message: ParsedMessage, sender: Party) -> tuple[str, tuple[str, ...]]:
    values = [value[:_LONGEST_FROM] for value in message.fields.get("from", ())[:_MOST_SENDERS]]
    if sum(value.count("@") for value in values) < 2:
        return "", ()
    people = (
        one for value in values for one in parse_addresses(value) if one.address not in message.from_name
    )
    second = next((one.address for one in map(Party.of, people) if one.home not in ("", sender.home)), "")
    shown = (one[-_LONGEST_ADDRESS:] for value in values for one in addresses_in(value) if "@" in one)
    return second, tuple(dict.fromkeys(one for one in shown if one != sender.address))[:_MOST_SENDERS]


def _has_gtube(message: ParsedMessage) -> bool:
    return any(GTUBE in text for text in (message.text, message.html, message.seen_text))


def _listed(party: Party) -> list[str]:
    return [party.address, party.site, party.name_key, party.home, *party.ends]


def _party(address: str = "", site: str = "", key: str = "", home: str = "", *ends: str) -> Party:
    return Party(address, site, key, home, ends)


def _ids(value: str) -> list[str]:
    return [found[:_LONGEST_ADDRESS] for found in _MESSAGE_ID.findall(value[-4000:])]
