"""What the shared model adds to scoring a message, and what sharing a correction costs, with 200 users."""

from .harness.options import named_corpora
from .harness.sites import new_user, scratch_folder

if __name__ == "__main__":
    [corpus] = named_corpora(__doc__, ["spamassassin"])
    with scratch_folder() as scratch:
        call = f"from benchmarks.harness.sharers import measure; measure({str(corpus.index)!r})"
        print(new_user(scratch).site.python(call))
