"""The checks: one message's facts against what is known."""

from collections.abc import Iterable, Iterator

from mailfilter import policy

from .domains import ends_within, imitates, is_free_mail, is_restricted, site_of
from .facts import Facts
from .findings import Assessment, Check, Finding
from .known import SENT, Known, dmarc_excuse
from .names import addresses_in, is_role_address, keys_claimed, name_fits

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


def assess(facts: Facts, known: Known) -> Assessment:
    if facts.is_own_mail:
        return Assessment((Finding(Check.OWN_MAIL, OWN_MAIL),))
    case = _Case(facts, known)
    findings = [*case.deceit()]
    if not findings:
        findings += case.credit()
    findings += case.oddities()
    return Assessment(
        tuple(findings),
        not case.is_known,
        case.failed_dmarc,
        case.is_signed_by_list,
        case.label,
        "good" in case.of_address and policy.SPAM in case.of_address and not case.may_be_padded,
        case.is_reply,
        case.may_be_padded,
    )


class _Case:
    def __init__(self, facts: Facts, known: Known) -> None:
        self.facts, self.known, self.sender = facts, known, facts.sender
        self.of_address = known[f"address:{self.sender.address}"]
        self.of_site = known[f"site:{self.sender.site}"]
        self.of_list = known[f"list:{facts.list_id}"] if facts.list_id else {}
        self.is_known = self._is_known(self.sender.address)
        self.is_reply = any(known[f"id:{one}"] for one in facts.references)
        self.report = known.believed(facts.reports)
        # Until the receiving server is known, allow rules go by the topmost field, and checks by none.
        report = self.report or (facts.reports[0] if facts.reports and not known.has_receiver else None)
        self.is_signed_by_list = report is not None and any(
            signer == facts.list_site or f"signer {report.server} {signer}" in self.of_list
            for signer in report.signers
        )
        self.failed_dmarc = bool(
            report and report.has_failed and not (self.of_list and self.is_signed_by_list)
        )

    @property
    def label(self) -> str:
        good, spam = (self.of_address.get(value, 0) for value in ("good", policy.SPAM))
        return "" if good == spam or self._has_failed() else policy.HAM if good > spam else policy.SPAM

    @property
    def may_be_padded(self) -> bool:
        """Good newsletters carry passages that read like spam, so one good label ends the search."""
        is_vouched_for = self.is_known or self._is_site_known()
        return bool(self.sender.address) and (not is_vouched_for or self._has_failed())

    def deceit(self) -> Iterator[Finding]:
        if self.facts.is_gtube:
            yield Finding(Check.GTUBE, TEST_SPAM)
        if self._is_forged():
            yield Finding(Check.FORGED_SENDER, PROOF, self.sender.address)
        elif not (self.is_known or self._is_from_known_list()):
            yield from filter(None, [self._borrowed_address() or self._borrowed_name(), self._look_alike()])
        if self.facts.program and Check.DISGUISED_PROGRAM not in self.of_address:
            yield Finding(Check.DISGUISED_PROGRAM, DOUBT if self.is_known else PROOF, self.facts.program)
        elif self.facts.bare_program and not (self.is_known or self.is_reply or self._is_site_known()):
            yield Finding(Check.PROGRAM, DOUBT, self.facts.bare_program)

    def credit(self) -> Iterator[Finding]:
        # Spammers write in the name of the recipient, who has often written to that address too.
        if "own" in self.of_address or policy.SPAM in self.of_address or self._has_failed():
            return
        if "to" in self.of_address:
            is_proven = self.report and self.report.has_passed
            yield Finding(
                Check.WRITTEN_TO, WRITTEN_TO if is_proven else WRITTEN_TO_UNPROVEN, self.sender.address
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
        report = self.report or next(iter(self.facts.reports), None)
        return bool(report and report.has_passed) and not is_free_mail(self.sender.site)

    def _has_failed(self) -> bool:
        return bool(
            self.report and self.failed_dmarc and dmarc_excuse(self.facts, self.report) not in self.of_address
        )

    def _is_forged(self) -> bool:
        if not self._has_failed():
            return False
        always_fails = "failed" in self.of_site and "passed" not in self.of_site
        return self.is_known or (self._is_site_known() and not always_fails) or self.facts.is_to_self

    def _is_from_known_list(self) -> bool:
        """Anyone can write a List-Id, so a list that signs its posts must have signed this one."""
        must_be_signed = self.report is not None and "signed" in self.of_list
        return bool(self.of_list) and (self.is_signed_by_list or not must_be_signed)

    def _is_from_known_service(self) -> bool:
        """Such as one that shares documents in a colleague's name, or the user's own organisation."""
        if not self.of_site or is_free_mail(self.sender.site):
            return False
        return "own" in self.of_site or is_role_address(self.sender.address.rpartition("@")[0])

    def _may_be_another_domain_of(self, homes: Iterable[str]) -> bool:
        """A company writes from several domains, and through mailing services."""
        facts, site = self.facts, self.sender.site
        if is_free_mail(site) or self.failed_dmarc:
            return False
        return facts.is_bulk or facts.reply_site in homes or is_restricted(site) or bool(self.of_site)

    def _borrowed_address(self) -> Finding | None:
        for shown in addresses_in(self.facts.name):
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
        is_named_after_it = name_fits(self.facts.name, self.sender.site) and not is_free_mail(
            self.sender.site
        )
        if not is_correspondent and (is_named_after_it or self._may_be_another_domain_of(claimed[0])):
            return None
        usual = sorted(claimed[0], key=lambda home: (-claimed[0][home], home))[:_HOMES_NAMED]
        return Finding(Check.BORROWED_NAME, DOUBT, self.facts.name, ", ".join(usual))

    def _look_alike(self) -> Finding | None:
        if self.of_site or not self.sender.site:
            return None
        host = self.sender.address.rpartition("@")[2]
        near = {site for end in ends_within(host) for site in self.known[f"end:{end}"]}
        imitated = min((site for site in near if imitates(host, site)), default="")
        # A company's bulk mail often comes from its name with a word added, or under another ending.
        is_sister = imitated.partition(".")[0] in self.sender.site and self._may_be_another_domain_of([])
        return Finding(Check.LOOK_ALIKE_DOMAIN, DOUBT, host, imitated) if imitated and not is_sister else None
