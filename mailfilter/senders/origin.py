"""What the receiving server's results, and the user's own mail, show of where a message came from."""

from mailfilter import policy

from .bounces import is_from_daemon
from .domains import is_free_mail
from .facts import Facts
from .known import Known, dmarc_excuse
from .trust import joined

HABIT = 3
"""After this many good messages, all of them authenticated, a domain is expected to go on so."""


class Origin:
    def __init__(self, facts: Facts, known: Known, is_usual_server: bool | None) -> None:
        self._facts, self._known = facts, known
        self._of_address = known[f"address:{facts.sender.address}"]
        self._of_list = known[f"list:{facts.list_id}"] if facts.list_id else {}
        self.report, self._failure, self._is_confirmed = known.receivers.authentication(
            facts.reports, is_usual_server
        )
        self.is_proven = bool(self.report and self.report.has_passed and not self._failure)
        # Until any server is known, a list's signature is taken from the topmost field.
        is_too_early = facts.reports and is_usual_server is None and not known.receivers.are_known
        self._best_report = joined(facts.reports) if is_too_early else self.report
        self.is_signed_by_list = self._is_signed_by_list()
        self.is_from_trusted_list = self.is_signed_by_list and bool(
            self._of_list or known[f"lists:{facts.list_site}"]
        )

    @property
    def failed_dmarc(self) -> bool:
        """By any server's word. A known list that signed the post has not."""
        return bool(self._failure) and not (self._of_list and self.is_signed_by_list)

    @property
    def is_in_doubt(self) -> bool:
        """The sender may be forged, which is enough to withhold credit."""
        return (self.failed_dmarc and not self._is_excused()) or self.breaks_habit or self.is_ambiguous

    @property
    def has_failed(self) -> bool:
        """The failure is confirmed, and nothing innocent explains it."""
        return self.failed_dmarc and self._is_confirmed and not (self._is_excused() or self._is_explained())

    @property
    def breaks_habit(self) -> bool:
        return self.lacks_usual_proof(HABIT)

    def lacks_usual_proof(self, fewest: int) -> bool:
        """Its domain was authenticated in all good mail, at least `fewest` times, and this time is not."""
        report, site = self.report, self._facts.sender.site
        if not report or report.has_passed or self._failure or {"dkim", "spf"}.isdisjoint(report.methods):
            return False
        of_site = self._known[f"site:{site}"]
        is_habit = of_site.get("passed", 0) >= max(of_site.get("good", 0), fewest)
        is_somebody = not is_free_mail(site) or bool(self._of_address.keys() - {policy.SPAM})
        return is_habit and is_somebody and not self._is_explained()

    @property
    def is_ambiguous(self) -> bool:
        """From has a second address, which may be the one that the server checked."""
        is_signed = self.report is not None and self._facts.sender.site in self.report.signers
        is_own = is_signed and not is_free_mail(self._facts.sender.site)
        return bool(self._facts.second_sender) and not is_own and "second_sender" not in self._of_address

    @property
    def is_true_bounce(self) -> bool:
        facts = self._facts
        return is_from_daemon(facts.sender.address) and any(
            self._known[f"id:{one}"] for one in (facts.returned_id, *facts.references)
        )

    @property
    def is_list_proven(self) -> bool:
        """Whether the server that List-Id names has signed it or sent it."""
        report, site = self._best_report, self._facts.list_site
        is_sent_by_it = report is not None and report.envelope_site == site and not is_free_mail(site)
        return self.is_signed_by_list or (bool(site) and is_sent_by_it)

    @property
    def could_be_checked(self) -> bool:
        return bool(self._facts.reports) or self._known.receivers.are_known

    def _is_signed_by_list(self) -> bool:
        report, site = self._best_report, self._facts.list_site
        return report is not None and any(
            (signer == site and not is_free_mail(site))
            or f"signer {report.organisation} {signer}" in self._of_list
            for signer in report.signers
        )

    def _is_excused(self) -> bool:
        return self._failure is not None and dmarc_excuse(self._facts, self._failure) in self._of_address

    def _is_explained(self) -> bool:
        """Lists and forwarders break signatures, and bounces often have none."""
        return self.is_from_trusted_list or self._is_forwarded() or self.is_true_bounce

    def _is_forwarded(self) -> bool:
        """The sender passed at an earlier server, and only servers that the user knows have had it since."""
        report, sealers = self.report, self._facts.sealers
        if not (report and report.has_intact_seals and sealers):
            return False
        return all(
            site == report.organisation or (self._known[f"site:{site}"] and not is_free_mail(site))
            for site in sealers
        )
