"""The dashboard and its charts on 100,000 messages, each with feedback, beside the same with 1,000."""

import json

from tests.support.site import SiteUser

from .harness.options import SpeedOptions, speed_options
from .harness.sites import copy_of, new_user, scratch_folder
from .harness.tables import print_table

GROWTH = 100
CHARTS = ("mail", "corrections", "unsure", "scores")
PAGES = {
    f"{name}, {days} days": f"/dashboard/{path}?days={days}"
    for days in (30, 365)
    for name, path in {"The page": "", **{f"Chart of {one}": f"charts/{one}.svg" for one in CHARTS}}.items()
}


def run(options: SpeedOptions) -> None:
    with scratch_folder() as scratch:
        small = new_user(scratch)
        small.site.run("import_mail", small.name, *options.corpus.paths()[:1000])
        large = copy_of(small)
        large.site.python(f"from benchmarks.harness.growing import multiply_mail; multiply_mail({GROWTH})")
        rows = [
            [name, f"{few:.0f}", f"{many:.0f}", f"{many / few:.2f}", f"{few_queries}, {many_queries}"]
            for name, (few, few_queries), (many, many_queries) in zip(
                PAGES, _costs(small), _costs(large), strict=True
            )
        ]
        print_table("The dashboard", ["Request", "ms at 1,000", "ms at 100,000", "Ratio", "Queries"], rows)


def _costs(user: SiteUser) -> list[tuple[float, int]]:
    user.site.python(
        "from benchmarks.harness.history import *; "
        f"User.objects.update(is_staff=True); spread_over_a_year({user.name!r})"
    )
    call = f"print_page_costs({user.name!r}, {list(PAGES.values())!r})"
    costs: list[tuple[float, int]] = json.loads(
        user.site.python(f"from benchmarks.harness.pages import *; {call}")
    )
    return costs


if __name__ == "__main__":
    run(speed_options(__doc__))
