"""Which Authentication-Results are believed.

Anyone can write the field, but nobody can write above the receiving server. So the topmost is believed if
it comes from the server that usually tops the mail at that entrance, which is a door or a mail account.
A sender gains nothing by forging a failure, so a failure is believed more readily than a pass.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .authentication import Report, organisation_of

REMEMBERED = 50
"""How many of an entrance's latest messages show which server it has."""
FEWEST_MESSAGES = 3
NO_RESULTS = "-"
# Their failures count from the first message.
_LARGE_PROVIDERS = frozenset(
    {"google.com", "icloud.com", "messagingengine.com", "microsoft.com", "yahoo.com"}
)


class Authentication(NamedTuple):
    report: Report | None = None
    """The receiving server's, with its fields joined."""
    failure: Report | None = None
    """One that says DMARC failed, unless the receiving server has said otherwise."""
    is_failure_confirmed: bool = False


class Receivers:
    """The servers that receive one user's mail."""

    def __init__(self, named: Collection[str], of_good_mail: Mapping[str, int]) -> None:
        """`named` are the setting's servers, which replace all learning."""
        self._named = tuple(f".{server.lower().strip('.')}" for server in named)
        self._of_good_mail = of_good_mail
        self.recent: dict[str, list[str]] = {}
        """For each entrance, the organisations that topped its latest messages."""
        self.changed: set[str] = set()

    def note(self, entrance: str, reports: Sequence[Report]) -> None:
        usable = (one.organisation for one in reports if not self._named or self._is_named(one))
        before = self.recent.get(entrance, [])
        self.recent[entrance] = [*before, next(usable, NO_RESULTS)][-REMEMBERED:]
        if self.recent[entrance] != before:
            self.changed.add(entrance)

    def is_usual(self, entrance: str, reports: Sequence[Report]) -> bool | None:
        """Whether the topmost report is from this entrance's server. None if it is too early to say."""
        recent = self.recent.get(entrance, ())
        if not reports or len(recent) < FEWEST_MESSAGES:
            return None
        if usual := usual_servers(recent):
            return reports[0].organisation in usual
        return False if lacks_results(recent) else None

    @property
    def are_known(self) -> bool:
        return bool(self._named or self._familiar())

    def authentication(self, reports: Sequence[Report], is_usual: bool | None = None) -> Authentication:
        """Where the entrance cannot say, any server that receives the user's mail will do."""
        if not reports:
            return Authentication()
        if self._named:
            believed = [one for one in reports if self._is_named(one)]
        elif is_usual or (is_usual is None and reports[0].organisation in self._familiar()):
            believed = [one for one in reports if one.organisation == reports[0].organisation]
        else:
            believed = []
        report = joined(believed) if believed else None
        if report and report.has_failed:
            return Authentication(report, report, is_failure_confirmed=True)
        if report and (report.has_passed or "dmarc" in report.methods):
            reports = reports[: reports.index(believed[0])]
        failure = next((one for one in reports if one.has_failed), None)
        if failure is None:
            return Authentication(report)
        is_overruled = any(one.has_passed for one in reports[: reports.index(failure)])
        is_confirmed = not is_overruled and (failure in believed or self._may_confirm(failure, is_usual))
        return Authentication(report, joined(reports[reports.index(failure) :]), is_confirmed)

    def _may_confirm(self, failure: Report, is_usual: bool | None) -> bool:
        providers = _LARGE_PROVIDERS if is_usual is None else frozenset()
        return not self._named and failure.organisation in providers | self._familiar()

    def _is_named(self, report: Report) -> bool:
        return f".{report.server or 'mx.' + organisation_of('')}".endswith(self._named)

    def _familiar(self) -> set[str]:
        of_good_mail = {server for server, count in self._of_good_mail.items() if count >= FEWEST_MESSAGES}
        return of_good_mail.union(*map(usual_servers, self.recent.values()))


def lacks_results(recent: Sequence[str]) -> bool:
    """Where most mail has no results, those that come were written by senders."""
    return 2 * recent.count(NO_RESULTS) >= len(recent)


def usual_servers(recent: Sequence[str]) -> set[str]:
    if lacks_results(recent):
        return set()
    return {server for server, count in Counter(recent).items() if count >= FEWEST_MESSAGES} - {NO_RESULTS}


def joined(reports: Sequence[Report]) -> Report:
    """The first, with what its organisation says of other methods at the same hop."""
    whole = reports[0]
    for one in reports[1:]:
        is_sibling = (one.organisation, one.hop) == (whole.organisation, whole.hop)
        if is_sibling and set(one.methods).isdisjoint(whole.methods):
            has_failed = whole.has_failed or one.has_failed
            whole = whole._replace(
                has_failed=has_failed,
                has_passed=(whole.has_passed or one.has_passed) and not has_failed,
                signers=whole.signers or one.signers,
                methods=whole.methods + one.methods,
                envelope_site=whole.envelope_site or one.envelope_site,
                has_intact_seals=whole.has_intact_seals or one.has_intact_seals,
            )
    return whole
