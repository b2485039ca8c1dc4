"""A verdict in SpamAssassin's terms: points, test names, a report and header fields."""

from dataclasses import dataclass

from django.utils import translation

from mailfilter import __version__, policy
from mailfilter.bayes import Contribution
from mailfilter.deciding import Decision
from mailfilter.deciding.points import REQUIRED
from mailfilter.mail.romaji import in_ascii
from mailfilter.mail.stamping import CATEGORY_FIELD
from mailfilter.senders import Finding
from mailfilter.triage.classifier.sentences import sentence_of

STRONGEST = 5
_LONGEST_TOKEN = 60
_LONGEST_SENTENCE = 240
_MOST_STARS = 50


@dataclass(frozen=True, slots=True)
class Report:
    verdict: str
    points: float
    tests: tuple[str, ...]
    strongest: tuple[Contribution, ...] = ()
    findings: tuple[Finding, ...] = ()
    site_rule: str = ""
    """The terms of the site's rule that decided, if one did."""
    category: str = ""

    @classmethod
    def of(cls, decision: Decision, *, is_for_owner: bool = True) -> "Report":
        rule = decision.rule
        tests = [f"MAILFILTER_{decision.verdict.upper()}"]
        tests += [f"MAILFILTER_RULE_{rule.effect.upper()}"] if rule else []
        site_rule = f"{rule.effect} {rule.scope} {rule.value}" if rule and rule.is_site else ""
        tests += ["MAILFILTER_SITE_RULE"] if site_rule else []
        tests += [f"MAILFILTER_{one.check.upper()}" for one in decision.findings]
        return cls(
            decision.verdict,
            decision.points(is_for_owner=is_for_owner),
            tuple(tests),
            tuple(decision.strongest(STRONGEST)),
            decision.findings,
            site_rule,
            decision.category,
        )

    @property
    def is_spam(self) -> bool:
        return self.verdict == policy.SPAM

    @property
    def spam_line(self) -> str:
        return f"Spam: {self.is_spam} ; {self.points:.1f} / {REQUIRED}"

    def text(self) -> str:
        """Short and in ASCII, since Exim folds it into a header."""
        lines = [f"mailfilter: {self.verdict}, {self.points:.1f} points, {REQUIRED} required"]
        if self.site_rule:
            lines.append(f"The site's rule decided: {self.site_rule.encode('unicode_escape').decode()}")
        with translation.override("en"):
            sentences = {one.token: sentence_of(one) for one in self.findings}
        for one in self.strongest:
            token = _readable(one.token)
            sentence = sentences.get(one.token, "").encode("unicode_escape").decode()[:_LONGEST_SENTENCE]
            lines.append(f"{one.contribution:+.2f} {token}{sentence and ' '}{sentence}")
        return "\n".join([*lines, ""])

    def fields(self) -> list[tuple[str, str]]:
        status = f"{'Yes' if self.is_spam else 'No'}, score={self.points:.1f} required={REQUIRED}"
        words = ",\n ".join(f"{one.contribution:+.2f} {_readable(one.token)}" for one in self.strongest)
        return [
            *([("X-Spam-Flag", "YES")] if self.is_spam else []),
            ("X-Spam-Level", "*" * min(int(self.points), _MOST_STARS)),
            ("X-Spam-Status", f"{status} tests={','.join(self.tests)}\n autolearn=no version={__version__}"),
            *([("X-Spam-Report", words)] if words else []),
            ("X-Spam-Checker-Version", f"mailfilter {__version__}"),
            *([(CATEGORY_FIELD, self.category)] if self.category else []),
        ]


UNREADABLE = Report(policy.UNSURE, 0.0, ("MAILFILTER_UNREADABLE",))
UNJUDGED = Report(policy.UNSURE, 0.0, ("MAILFILTER_UNJUDGED",))


def _readable(token: str) -> str:
    """A header in UTF-8 can bounce at the next hop (RFC 6531 §3.2), and encoded words are unreadable."""
    return in_ascii(token[:_LONGEST_TOKEN]).replace("=?", "= ?")
