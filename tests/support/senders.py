"""The invented sender cases, which are model-labelled."""

from tests.support.site import ROOT

CASES = ROOT / "tests/senders/cases"


def case(name):
    return (CASES / f"{name}.eml").read_bytes()
