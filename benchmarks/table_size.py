"""`POST classify/` with the token table as learned, and with one ten times larger."""

from tests.support.site import SiteUser

from .harness.client import api_endpoint
from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import copy_of, scratch_folder, trained_user
from .harness.tables import print_speeds

MESSAGES = 1000
GROWTH = 10

# A padding token sorts next to the real one that it is made from, which spreads the real rows over
# the whole table. The sums stay as they are, so both tables must give the same scores.
PAD_TABLE = f"""
from django.db import connection
connection.cursor().execute(
    "INSERT INTO mailfilter_tokencount (classifier_id, token, label, count) "
    "SELECT classifier_id, token || ' padding ' || value, label, count "
    "FROM mailfilter_tokencount, json_each('{list(range(1, GROWTH))}')"
)
"""


def run(options: SpeedOptions) -> None:
    messages, *timed = options.corpus.samples(options.rounds + 1, MESSAGES)
    with scratch_folder() as scratch:
        small = trained_user(scratch, options.corpus)
        large = copy_of(small)
        large.site.python(PAD_TABLE)
        endpoints = {f"{_rows(user):,} rows": api_endpoint(user, "classify/") for user in (large, small)}
        jobs = {name: endpoint.posting_in_turn(timed) for name, endpoint in endpoints.items()}
        with large.site, small.site:
            from_large, from_small = (endpoint.post_each(messages) for endpoint in endpoints.values())
            if from_large != from_small:
                raise RuntimeError("The padding changed the scores.")
            seconds = median_seconds(jobs, options.rounds)
        print_speeds(f"Requests by size of token table, {options.corpus.name}", seconds, len(messages))


def _rows(user: SiteUser) -> int:
    return int(
        user.site.python("from mailfilter.models import TokenCount; print(TokenCount.objects.count())")
    )


if __name__ == "__main__":
    run(speed_options(__doc__))
