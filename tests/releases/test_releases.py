"""Each folder here is a small site as one release stored it. `small_site.py` makes one. Never change one.

Restoring builds that release's schema and then migrates, so this tests the migrations as well.
"""

from pathlib import Path

import pytest

from tests.releases.small_site import SECRET_KEY
from tests.support.services import wait_for
from tests.support.site import PASSWORD, Site

CHECKS = """
import hashlib, io, json
from django.core.management import call_command
from mailfilter.triage.accounts import api_tokens
from mailfilter.triage.classifier import explaining, learning, rebuilding, tracing
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.core import jobs
from mailfilter.triage.mailbox import categorising, deleting, searching, undoing
from mailfilter.triage.sync import mail_accounts
from tests.support.counts import assert_counts_equal_lessons

expected = json.loads(open({expected!r}, encoding="utf-8").read())
owner = api_tokens.find_token(expected["token"]).owner
assert owner.check_password({password!r})
assert expected["messages"] == [
    dict(id=one.pk, subject=one.subject, label=one.label, place=one.place,
         sha256=hashlib.sha256(original_bytes(one)).hexdigest())
    for one in owner.messages.order_by("pk")
]
assert [folder.name for folder in owner.folders.order_by("pk")] == ["Work", "家族"]
assert (owner.rules.get().value, tracing.ignored_tokens(owner)) == ("blocked.example", ["bonus"])
assert mail_accounts.login_for(owner.mail_accounts.get()).password == "an IMAP password"
assert explaining.explain(owner.messages.get(label="", is_sent=False)).verdict == "spam"
assert Lesson.objects.filter(message=None).count() == Feedback.objects.filter(learned_at=None).count() == 1

booking = searching.search(owner, "会議室").get()
undoing.undo(booking.steps.get().action, "web")
learning.learn_all(owner.pk)
assert not booking.lessons.exists()
assert_counts_equal_lessons(owner)

deleting.delete_messages(owner, owner.messages.filter(label="spam"), forget=False)
lessons = Lesson.objects.filter(classifier__owner=owner, classifier__kind="spam")
rebuilding.request_rebuild(owner.pk, "spam")
jobs.run(rebuilding.REBUILD, lessons[0].classifier_id)
assert lessons.filter(label="spam")
assert all("form:" in one.tokens and "language:" in one.tokens for one in lessons)
jobs.run(categorising.CATEGORISING, owner.pk)
assert not owner.messages.filter(is_sent=False, category="")
call_command("check_counts", stdout=io.StringIO())
print("whole")
"""


@pytest.mark.parametrize(
    "backup", sorted(Path(__file__).parent.glob("*/backup.zip")), ids=lambda path: path.parent.name
)
def test_what_a_release_stored_opens_whole_and_can_still_be_undone(backup, tmp_path):
    site = Site(tmp_path, MAILFILTER_SECRET_KEY=SECRET_KEY, REDIS_URL="")
    site.run("restore", backup)
    assert (
        site.python(CHECKS.format(expected=str(backup.with_name("expected.json")), password=PASSWORD))
        == "whole"
    )


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_jobs_that_a_release_had_queued_finish(release, tmp_path):
    """Its 30 lessons await a correction, an upload of three, an import's removal, a rebuild and the lab."""
    site = Site(tmp_path, MAILFILTER_SECRET_KEY=SECRET_KEY)
    site.run("restore", Path(__file__).parent / release / "queued_jobs.zip")
    state = (
        "print(*MailImport.objects.values_list('name', 'status'), LabRun.objects.get().status, "
        "Lesson.objects.count(), Classifier.objects.filter(needs_rebuild=True).count())"
    )
    with site:
        wait_for(lambda: site.python(state) == "('waiting.mbox', 'done') done 34 0")
    site.run("check_counts")
