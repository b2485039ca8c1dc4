"""An evaluation's figures as lines of text."""

from mailfilter import policy

from .summary import FolderSummary, Rate, SpamSummary, VerdictRates


def report_lines(summary: SpamSummary | FolderSummary) -> list[str]:
    if isinstance(summary, FolderSummary):
        return [
            _line("Messages", f"{summary.messages:,} in {summary.folders:,} folders"),
            _rate_line("Right folder", summary.accuracy),
        ]
    return [
        _line("Messages", f"{summary.messages:,} ({summary.ham:,} ham, {summary.spam:,} spam)"),
        _line("(1-ROCA)%", _ranking(summary)),
        *_verdict_lines(summary.overall),
        "",
        f"Once {policy.LABELS_NEEDED} of each class are known",
        *_verdict_lines(summary.once_ready),
        _rate_line("Wrong when 99% certain", summary.wrong_when_certain),
    ]


def _ranking(summary: SpamSummary) -> str:
    if summary.one_minus_roca_interval is None:
        return "none: it needs both ham and spam"
    low, high = summary.one_minus_roca_interval
    return f"{summary.one_minus_roca_percent:.4f} (95% interval {low:.4f} to {high:.4f})"


def _verdict_lines(rates: VerdictRates) -> list[str]:
    return [
        _rate_line("Ham called spam", rates.ham_called_spam),
        _rate_line("Spam let through", rates.spam_let_through),
        _rate_line("Unsure", rates.unsure),
    ]


def _rate_line(name: str, rate: Rate) -> str:
    if rate.percent is None:
        return _line(name, "no such messages")
    return _line(name, f"{rate.percent:.2f}% ({rate.count:,} of {rate.total:,})")


def _line(name: str, value: str) -> str:
    return f"{name:<24}{value}"
