"""`POST messages/` from one client, beside `POST classify/` of the same messages on the same site."""

from functools import partial

from .harness.client import api_endpoint
from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder, trained_user
from .harness.tables import print_speeds

MESSAGES = 500
NEW = b"X-Copy: 2\n"
"""The site has imported the corpus, and would store none of it twice."""


def run(options: SpeedOptions) -> None:
    samples = options.corpus.samples(options.rounds + 1, MESSAGES)
    warming, *timed = ([raw.replace(b"\n\n", b"\n" + NEW + b"\n", 1) for raw in sample] for sample in samples)
    with scratch_folder() as scratch:
        user = trained_user(scratch, options.corpus)
        store = partial(api_endpoint(user, "messages/").post_each, allowed=(201,))
        classify, unsent = api_endpoint(user, "classify/"), iter(timed)
        jobs = {
            "POST messages/": lambda: store(next(unsent)),
            "POST classify/": classify.posting_in_turn(timed),
        }
        with user.site:
            store(warming)
            classify.post_each(warming)
            seconds = median_seconds(jobs, options.rounds)
        print_speeds(f"Storing beside classifying, {options.corpus.name}", seconds, len(warming))


if __name__ == "__main__":
    run(speed_options(__doc__))
