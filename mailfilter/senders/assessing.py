"""The checks: one message's facts against what is known."""

from collections.abc import Iterable, Iterator

from mailfilter import policy

from .domains import ends_within, imitates, is_free_mail, is_restricted, site_of
from .facts import Facts
from .findings import Assessment, Check, Finding
from .known import SENT, Known
from .names import addresses_in, is_role_address, keys_claimed, name_fits
from .origin import Origin
from .trust import joined

# In log-odds. Deceit also cancels the words' credit, so that PROOF ends in Spam and DOUBT in Unsure.
TEST_SPAM = 1000.0
PROOF = 6.0
DOUBT = 1.0
HIDDEN_TEXT = 2.0
PAST_LIMITS = 3.0
UNREAD = 0.1
"""That some text was not read is no sign of spam. It is by cancelling credit that it ends in Unsure."""
WRITTEN_TO = -12.0
WRITTEN_TO_UNPROVEN = -8.0
REPLY = -8.0
OWN_MAIL = -20.0
_HOMES_NAMED = 2


def assess(facts: Facts, known: Known, is_usual_server: bool | None = None) -> Assessment:
    """`is_usual_server` is what `Receivers.is_usual` said when the message arrived."""
    if facts.is_own_mail:
        return Assessment((Finding(Check.OWN_MAIL, OWN_MAIL),))
    case = _Case(facts, known, is_usual_server)
    findings = [*case.deceit()]
    if not findings:
        findings += case.credit()
    findings += case.oddities()
    return Assessment(
        tuple(findings),
        not case.is_known,
        case.origin.failed_dmarc,
        case.origin.failed_dmarc or case.origin.is_in_doubt,
        case.is_list_proven,
        case.label,
        "good" in case.of_address and policy.SPAM in case.of_address and not case.may_be_padded,
        case.is_reply,
        case.may_be_padded,
    )


class _Case:
    def __init__(self, facts: Facts, known: Known, is_usual_server: bool | None) -> None:
        self.facts, self.known, self.sender = facts, known, facts.sender
        self.of_address = known[f"address:{self.sender.address}"]
        self.of_site = known[f"site:{self.sender.site}"]
        self.of_list = known[f"list:{facts.list_id}"] if facts.list_id else {}
        self.is_known = self._is_known(self.sender.address)
        self.is_reply = any(known[f"id:{one}"] for one in facts.references)
        self.origin = Origin(facts, known, is_usual_server)
        self.is_in_doubt = self.origin.is_in_doubt

    @property
    def is_list_proven(self) -> bool | None:
        """Anyone can write a List-Id, but someone known has no need to."""
        origin = self.origin
        is_vouched_for = self.is_known or (origin.is_proven and self._is_site_known())
        if origin.is_list_proven or (is_vouched_for and not (origin.failed_dmarc or self.is_in_doubt)):
            return True
        return False if origin.could_be_checked else None

    @property
    def label(self) -> str:
        good, spam = (self.of_address.get(value, 0) for value in ("good", policy.SPAM))
        if good == spam or self.is_in_doubt:
            return ""
        # A good label overrules the starter, so it must not pass to whoever writes that address.
        is_unproven = self.origin.lacks_usual_proof(1) or (
            "own" in self.of_address and not self.origin.is_proven
        )
        return policy.SPAM if spam > good else "" if is_unproven else policy.HAM

    @property
    def may_be_padded(self) -> bool:
        """Good newsletters carry passages that read like spam, so one good label ends the search."""
        is_vouched_for = self.is_known or self._is_site_known()
        return bool(self.sender.address) and (not is_vouched_for or self.is_in_doubt)

    def deceit(self) -> Iterator[Finding]:
        if self.facts.is_gtube:
            yield Finding(Check.GTUBE, TEST_SPAM)
        if self._is_forged():
            yield Finding(Check.FORGED_SENDER, PROOF, self.sender.address)
        elif self.origin.is_ambiguous and (self.is_known or self._is_site_known()):
            yield Finding(Check.BORROWED_ADDRESS, DOUBT, self.facts.second_sender, self.sender.address)
        elif self.origin.breaks_habit:
            yield Finding(Check.UNSIGNED, DOUBT, self.sender.site)
        elif not (self.is_known or self._is_rewritten_by_list()):
            borrowed = self._borrowed_address() or self._borrowed_name()
            yield from filter(None, [borrowed, self._look_alike(), self._false_bounce()])
        if self.facts.program and Check.DISGUISED_PROGRAM not in self.of_address:
            yield Finding(Check.DISGUISED_PROGRAM, DOUBT if self.is_known else PROOF, self.facts.program)
        elif self.facts.bare_program and not (self.is_known or self.is_reply or self._is_site_known()):
            yield Finding(Check.PROGRAM, DOUBT, self.facts.bare_program)

    def credit(self) -> Iterator[Finding]:
        # Spammers write in the name of the recipient, who has often written to that address too.
        if "own" in self.of_address or policy.SPAM in self.of_address or self.is_in_doubt:
            return
        if "to" in self.of_address:
            yield Finding(
                Check.WRITTEN_TO,
                WRITTEN_TO if self.origin.is_proven else WRITTEN_TO_UNPROVEN,
                self.sender.address,
            )
        elif self.is_reply:
            yield Finding(Check.REPLY, REPLY)

    def oddities(self) -> Iterator[Finding]:
        # Shops hide a second layout for phones, and can be held to account by their signature.
        if self.facts.hides_text and not (Check.HIDDEN_TEXT in self.of_address or self._is_accountable()):
            yield Finding(Check.HIDDEN_TEXT, HIDDEN_TEXT)
        if self.facts.is_past_limits and Check.PAST_LIMITS not in self.of_address:
            yield Finding(Check.PAST_LIMITS, PAST_LIMITS)
        if self.facts.is_cut_off and not self.is_known:
            yield Finding(Check.CUT_OFF, UNREAD)
        if self.facts.has_fault:
            yield Finding(Check.READING_FAULT, UNREAD)

    def _is_known(self, address: str) -> bool:
        return not self.known[f"address:{address}"].keys().isdisjoint(("good", "to", "own"))

    def _is_site_known(self) -> bool:
        return bool(self.of_site) and not is_free_mail(self.sender.site)

    def _is_accountable(self) -> bool:
        """It has a domain of its own, and the receiving server, or else the topmost, has confirmed it."""
        report = self.origin.report or (joined(self.facts.reports) if self.facts.reports else None)
        return bool(report and report.has_passed) and not is_free_mail(self.sender.site)

    def _is_forged(self) -> bool:
        if not self.origin.has_failed:
            return False
        always_fails = "failed" in self.of_site and "passed" not in self.of_site
        is_familiar = self._is_site_known() or self.facts.is_internal
        return self.is_known or (is_familiar and not always_fails) or self.facts.is_to_self

    def _is_from_known_list(self) -> bool:
        """Anyone can write a List-Id, so a list that signs its posts must have signed this one."""
        must_be_signed = self.origin.report is not None and "signed" in self.of_list
        return self.origin.is_from_trusted_list or (bool(self.of_list) and not must_be_signed)

    def _is_rewritten_by_list(self) -> bool:
        """A list may put its own address under a member's name."""
        is_its_own = self.sender.site == self.facts.list_site or (
            self.origin.is_proven and self._is_site_known()
        )
        return is_its_own and self._is_from_known_list()

    def _is_from_known_service(self) -> bool:
        """Such as one that shares documents in a colleague's name, or the user's own organisation."""
        if not self.of_site or is_free_mail(self.sender.site):
            return False
        if self.origin.is_proven and (self.facts.is_relayed or "relays" in self.of_site):
            return True
        return "own" in self.of_site or is_role_address(self.sender.address.rpartition("@")[0])

    def _may_be_another_domain_of(self, homes: Iterable[str]) -> bool:
        """A company writes from several domains, and through mailing services."""
        facts, site = self.facts, self.sender.site
        if is_free_mail(site) or self.origin.failed_dmarc:
            return False
        return facts.is_bulk or facts.reply_site in homes or is_restricted(site) or bool(self.of_site)

    def _borrowed_address(self) -> Finding | None:
        for shown in (*addresses_in(self.facts.name), *self.facts.also_shown):
            site = site_of(shown)
            if is_free_mail(site):
                is_borrowed = self._is_known(shown)
            else:
                is_borrowed = site != self.sender.site and bool(self.known[f"site:{site}"])
            if is_borrowed and not (self._is_from_known_service() or self._may_be_another_domain_of([site])):
                return Finding(Check.BORROWED_ADDRESS, DOUBT, self.sender.address, shown)
        return None

    def _borrowed_name(self) -> Finding | None:
        keys = keys_claimed(self.facts.name)
        claimed = [homes for key in keys if (homes := self.known[f"name:{key}"])]
        if (
            not claimed
            or any(self.sender.home in homes for homes in claimed)
            or self._is_from_known_service()
        ):
            return None
        # Someone with whom the user corresponds is a person, and worth more to an impostor.
        is_correspondent = any(self.known[f"{SENT}:name:{key}"] for key in keys)
        # A list's members often post from a second address, so names met only there are not guarded.
        is_met_directly = is_correspondent or any(self.known[f"direct:{key}"] for key in keys)
        if not is_met_directly and self._is_from_known_list():
            return None
        is_named_after_it = name_fits(self.facts.name, self.sender.site) and not is_free_mail(
            self.sender.site
        )
        if not is_correspondent and (is_named_after_it or self._may_be_another_domain_of(claimed[0])):
            return None
        usual = sorted(claimed[0], key=lambda home: (-claimed[0][home], home))[:_HOMES_NAMED]
        return Finding(Check.BORROWED_NAME, DOUBT, self.facts.name, ", ".join(usual))

    def _false_bounce(self) -> Finding | None:
        """It can be told only where the user keeps the mail sent from that address."""
        facts = self.facts
        if not facts.returned_id or self.is_reply or self.known[f"id:{facts.returned_id}"]:
            return None
        return (
            Finding(Check.FALSE_BOUNCE, DOUBT)
            if "own" in self.known[f"address:{facts.returned_to}"]
            else None
        )

    def _look_alike(self) -> Finding | None:
        if self.of_site or not self.sender.site:
            return None
        host = self.sender.address.rpartition("@")[2]
        kinds = ("direct", f"{SENT}:end") if self._is_from_known_list() else ("end",)
        near = {site for kind in kinds for end in ends_within(host) for site in self.known[f"{kind}:{end}"]}
        imitated = min((site for site in near if imitates(host, site)), default="")
        # A company's bulk mail often comes from its name with a word added, or under another ending.
        is_sister = imitated.partition(".")[0] in self.sender.site and self._may_be_another_domain_of([])
        return Finding(Check.LOOK_ALIKE_DOMAIN, DOUBT, host, imitated) if imitated and not is_sister else None
