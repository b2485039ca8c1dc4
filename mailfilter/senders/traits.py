"""Traits: how a message's parts relate. They mean the same in anyone's mail, and are learned like words."""

import re
from collections.abc import Iterator
from itertools import islice

from mailfilter.mail.addresses import parse_addresses
from mailfilter.mail.links import is_on_shared_host, target_host, unwrap_links
from mailfilter.mail.parsed import ParsedMessage

from .domains import is_free_mail, is_restricted, site_of
from .facts import Facts
from .names import is_role_address, name_fits

PREFIX = "trait:"
_MOST_LINKS = 100
_ENDS_READ = 5000
"""Characters, at each end of the text."""
_LONG_LOCAL_PART = 20
_FEW_LETTERS = 200
_MUCH_HIDDEN = 300
_OLD_ENDINGS = frozenset({"com", "net", "org", "int", "example"})

_URL = re.compile(r"https?://[^\s\"'<>]{1,500}")
_SHORTENED = re.compile(r"https?://(?:\w{1,7}\.[a-z]{2}|\w*(?:tiny|short)\w*\.[a-z]+)/[\w-]{4,10}/?")
_FILE_HOST = re.compile(r"(?:storage|drive|docs|sites|forms|ipfs|s3)[.-]")
_ENDING_INSIDE = re.compile(r"[.-](?:com|co|ne|jp)[.-]")
_SIGNER = re.compile(r"\bd=([\w.-]{1,100})")
_RUN_TOGETHER = re.compile(r"[A-Z][a-z]+[A-Z]")
_UNSPEAKABLE = re.compile(r"[bcdfghjklmnpqrstvwxz]{5}|[a-z]\d+[a-z]+\d")
_PHONE = re.compile(r"\d\d\)?[ -]{1,2}\(?\d{3,4}\)?[ -]{1,2}\d{4}(?!\d)")
_FANCY_LETTER = re.compile(
    "[\U0001d400-\U0001d7ff\u200b\u200c\u2060\ufeff\u24b6-\u24e9]|[a-zA-Z][\u0370-\u052f]|[\u0370-\u052f][a-zA-Z]"
)
_DECORATION = re.compile("[_*!#\\[\\]~\u2190-\u2bff\U0001f000-\U0001faff]")


def traits_of(message: ParsedMessage, facts: Facts) -> list[str]:
    """As `trait:NAME:VALUE`, or `trait:NAME` for one that is there or not. Mail with no sender has none."""
    if not facts.sender.site:
        return []
    text = message.seen_text or message.text
    ends = text if len(text) <= 2 * _ENDS_READ else f"{text[:_ENDS_READ]} {text[-_ENDS_READ:]}"
    urls = [link.target for link in message.markup.links[:_MOST_LINKS]]
    if "://" in ends:
        urls += (found[0] for found in islice(_URL.finditer(ends), _MOST_LINKS))
        ends = _URL.sub(" ", ends)
    hosts = {url: host for url in map(unwrap_links, dict.fromkeys(urls)) if (host := target_host(url))}
    found = [
        *_of_sender(message, facts),
        *_of_header(message, facts),
        *_of_links(hosts, facts),
        *_of_body(message, facts, ends, bool(hosts)),
    ]
    return [PREFIX + trait for trait in found if trait]


def _of_sender(message: ParsedMessage, facts: Facts) -> Iterator[str]:
    name, site = facts.name, facts.sender.site
    local, _, host = message.from_address[-200:].rpartition("@")
    is_free = is_free_mail(site)
    if not name or name.lower() == facts.sender.address:
        yield "name:none"
    elif not is_free and name_fits(name, site):
        yield "name:fits_domain"
    else:
        kind = "fits_mailbox" if name_fits(name, f"{local}.") else "unrelated"
        yield f"name:{kind}_on_free_mail" if is_free else f"name:{kind}"
    yield "name_decorated" if _DECORATION.search(name) else ""
    yield f"ending:{_kind_of_ending(site)}"
    yield f"suffix:{site.partition('.')[2][-30:]}"
    yield f"mailbox:{'free' if is_free else 'role' if is_role_address(local) else 'other'}"
    yield "subdomain" if host.lower() != site else ""
    yield "sender_on_shared_host" if is_on_shared_host(site) else ""
    yield "mailbox_long" if len(local) > _LONG_LOCAL_PART else ""
    yield "mailbox_run_together" if _RUN_TOGETHER.search(local) else ""
    yield "address_random" if _UNSPEAKABLE.search(f"{local} {site}".lower()) else ""


def _of_header(message: ParsedMessage, facts: Facts) -> Iterator[str]:
    site = facts.sender.site
    signers = {signer for report in facts.reports for signer in report.signers}
    if not facts.reports:
        claimed = (_SIGNER.search(field[:1000]) for field in message.fields.get("dkim-signature", ())[:5])
        signers = {site_of(found[1].lower()) for found in claimed if found}
    yield "signed:" + (
        "no" if not signers else "other" if site not in signers else "own" if len(signers) == 1 else "both"
    )
    replies = parse_addresses(message.header("reply-to"))
    reply = replies[0].address[-200:].lower() if replies else ""
    if not reply or reply == facts.sender.address:
        yield "replies:sender" if reply else ""
    elif is_free_mail(site_of(reply)):
        yield "replies:free_mail"
    else:
        yield "replies:own_domain" if site_of(reply) == site else "replies:elsewhere"
    if facts.references:
        yield "thread:answer"
    elif message.subject[:3].lower() == "re:":
        yield "thread:pretended"
    first = next((one for one in message.to if "@" in one.address), None)
    if first is None or facts.is_to_self:
        yield "addressed:nobody"
    elif first.name and first.name.lower() not in first.address.lower():
        yield "addressed:by_name"
    yield "one_click" if "list-unsubscribe-post" in message.fields else ""
    yield "fancy_letters" if _FANCY_LETTER.search(facts.name + message.subject[:300]) else ""


def _of_links(hosts: dict[str, str], facts: Facts) -> Iterator[str]:
    """`hosts` has each link's."""
    sites = {host: site_of(host) for host in hosts.values()}
    distinct = set(sites.values())
    if not distinct:
        yield "links:none"
        return
    label = facts.sender.site.partition(".")[0]
    own = {site for site in distinct if site.partition(".")[0] == label}
    if own:
        yield "links:own" if own == distinct else "links:own_and_others"
    else:
        yield "links:named" if any(name_fits(facts.name, site) for site in distinct) else "links:unrelated"
    yield f"link_count:{_at_least(len(hosts), 1, 3, 8, 20)}"
    yield "links_to_many_sites" if len(distinct) >= 3 else ""
    yield "link_shortened" if any(map(_SHORTENED.fullmatch, hosts)) else ""
    yield (
        "link_to_file_host"
        if any(_FILE_HOST.match(host) or is_on_shared_host(site) for host, site in sites.items())
        else ""
    )
    yield "link_to_new_ending" if any(_kind_of_ending(site) == "new" for site in distinct - own) else ""
    yield (
        "link_poses" if any(_ENDING_INSIDE.search(host[: -len(site)]) for host, site in sites.items()) else ""
    )
    yield "links_unencrypted" if all(url.startswith("http:") for url in hosts) else ""


def _of_body(message: ParsedMessage, facts: Facts, text: str, has_links: bool) -> Iterator[str]:
    site, images = facts.sender.site, message.markup.images
    squeezed = "".join(f"{message.subject[:300]}{text}".lower().replace("-", "").split())
    if not is_free_mail(site):
        yield "text_names_site:" + ("yes" if site.partition(".")[0].replace("-", "") in squeezed else "no")
    if message.html:
        yield f"images:{_at_least(images, 1, 3, 7)}"
        yield f"html_size:{_at_least(len(message.html) // 1000, 3, 10, 30)}"
        yield "html_only" if "text/plain" not in message.part_types else ""
    is_short = len(squeezed) < _FEW_LETTERS
    yield "bare_image" if is_short and (images or message.inline_images) else ""
    yield "hidden_text" if message.hidden_characters >= max(_MUCH_HIDDEN, len(squeezed) / 2) else ""
    yield "phone_for_link" if not has_links and _PHONE.search(text) else ""


def _kind_of_ending(site: str) -> str:
    ending = site.rpartition(".")[2]
    if is_restricted(site):
        return "restricted"
    return "old" if ending in _OLD_ENDINGS else "country" if len(ending) == 2 else "new"


def _at_least(number: int, *steps: int) -> int:
    return max((step for step in steps if step <= number), default=0)
