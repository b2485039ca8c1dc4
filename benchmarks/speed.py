"""Every benchmark of speed and memory that takes only a few minutes, one after another."""

from . import (
    classify,
    crowds,
    dashboard,
    hostile_mail,
    importing,
    large_account,
    reading,
    request_rate,
    spamd_rate,
    storing_rate,
    table_size,
)
from .harness.options import speed_options

BENCHMARKS = (
    reading,
    classify,
    crowds,
    importing,
    request_rate,
    storing_rate,
    spamd_rate,
    table_size,
    hostile_mail,
    large_account,
    dashboard,
)

if __name__ == "__main__":
    options = speed_options(__doc__)
    for benchmark in BENCHMARKS:
        benchmark.run(options)
