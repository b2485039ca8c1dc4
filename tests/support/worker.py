"""The worker's part, done in the test's own process."""

from mailfilter.triage.classifier.learning import classifiers_with_pending, learn
from mailfilter.triage.core import jobs
from mailfilter.triage.operations.sweeping import JOBS


def run_worker():
    """Until nothing is left to do."""
    for _ in range(1000):
        pending = classifiers_with_pending()
        for classifier_id in pending:
            learn(classifier_id)
        waiting = [
            (job, one) for job in JOBS for one in job.waiting().values_list(job.subject_field, flat=True)
        ]
        for job, subject_id in waiting:
            jobs.run(job, subject_id)
        if not (pending or waiting):
            return
    raise AssertionError("The work never ends.")
