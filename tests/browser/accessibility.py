"""The axe-core check that browser tests share."""

from axe_playwright_python.sync_playwright import Axe

GRAVE = ("serious", "critical")


def assert_accessible(page):
    """Fail on any serious finding in the page as it stands, in the light theme or the dark."""
    findings = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        # A message's own HTML is not ours to mend, and its frame runs no script.
        report = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response
        findings += [
            f"{scheme}: {violation['id']} at {node['target']}: {node.get('failureSummary')}"
            for violation in report["violations"]
            if violation["impact"] in GRAVE
            for node in violation["nodes"]
        ]
    assert not findings, "\n".join(findings)
