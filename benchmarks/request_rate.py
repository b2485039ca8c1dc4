"""`POST classify/` from one client, beside Rspamd's Bayes-only `/checkv2`. Both have learned the corpus."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from .harness.client import api_endpoint
from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder, trained_user
from .harness.tables import print_speeds
from .peers import installed
from .peers.rspamd import running_rspamd

MESSAGES = 1000


def run(options: SpeedOptions) -> None:
    corpus = options.corpus
    messages, *timed = corpus.samples(options.rounds + 1, MESSAGES)
    with scratch_folder() as scratch, ExitStack() as servers:
        user = trained_user(scratch, corpus)
        servers.enter_context(user.site)
        endpoints = {"mailfilter": api_endpoint(user, "classify/")}
        if installed("rspamd") and installed("redis-server"):
            rspamd = servers.enter_context(running_rspamd())
            rspamd.learn_all(corpus)
            endpoints["Rspamd"] = rspamd.check
        # An untimed round warms each server up, and shows that it is really classifying.
        decided = {name: sum(map(_is_decided, to.post_each(messages))) for name, to in endpoints.items()}
        jobs = {name: endpoint.posting_in_turn(timed) for name, endpoint in endpoints.items()}
        print_speeds(
            f"Requests from one client, {corpus.name}", median_seconds(jobs, options.rounds), len(messages)
        )
        print("\nCalled spam or ham:", ", ".join(f"{name} {count:,}" for name, count in decided.items()))


def _is_decided(reply: Mapping[str, Any]) -> bool:
    if "verdict" in reply:
        return reply["verdict"] in ("spam", "ham")
    return any(symbol.startswith("BAYES_") for symbol in reply.get("symbols", ()))


if __name__ == "__main__":
    run(speed_options(__doc__))
