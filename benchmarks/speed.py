"""Every benchmark of speed and memory, one after another."""

from . import classify, hostile_mail, importing, large_account, request_rate, spamd_rate, table_size
from . import classify, dashboard, hostile_mail, importing, large_account, request_rate, table_size
from .harness.options import speed_options

if __name__ == "__main__":
    options = speed_options(__doc__)
    for benchmark in (classify, importing, request_rate, spamd_rate, table_size, hostile_mail, large_account):
    for benchmark in (classify, importing, request_rate, table_size, hostile_mail, large_account, dashboard):
        benchmark.run(options)
