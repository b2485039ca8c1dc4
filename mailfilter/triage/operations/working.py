"""The long jobs, and how the worker takes them."""

from ..accounts.closing import DELETION
from ..accounts.digests import DIGEST
from ..classifier.lab import LAB
from ..classifier.learning import let_corrections_through
from ..classifier.rebuilding import REBUILD
from ..classifier.shared.publishing import SHARING
from ..core import jobs
from ..mailbox.backlog import BACKLOG
from ..mailbox.rejudging import REJUDGING
from ..mailbox.threads import THREADING
from ..transfer.removing import REMOVAL
from ..transfer.uploads import UPLOAD
from .tidying import tidy

JOBS = (UPLOAD, REJUDGING, DIGEST, SHARING, REMOVAL, REBUILD, BACKLOG, LAB, DELETION, THREADING)
"""A busy worker takes on the first that a user has waiting."""


def work_on(job: jobs.Job, subject_id: int) -> None:
    """Between its steps come everyone's corrections, and a step of each other user's job."""
    jobs.run(job, subject_id, let_corrections_through, JOBS)


def tidy_between_jobs() -> None:
    jobs.run_chore(tidy, let_corrections_through, JOBS)
