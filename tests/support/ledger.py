"""What a site has acknowledged, to hold it to afterwards."""

import json

_STORED = """
import json
from tests.support.counts import assert_counts_equal_lessons
owner = User.objects.get(username={name!r})
assert_counts_equal_lessons(owner)
lessons = Lesson.objects.filter(classifier__owner=owner, classifier__kind="spam")
labelled = owner.messages.exclude(label="")
assert dict(lessons.values_list("message", "label")) == dict(labelled.values_list("pk", "label"))
print(json.dumps(sorted(owner.messages.values_list("subject", "label"))))
"""


def assert_holds_exactly(user, labels_by_subject):
    """Each message is there once with its label, each label is learned, and counts equal the lessons."""
    user.wait_until_learned()
    stored = json.loads(user.site.python(_STORED.format(name=user.name)))
    assert stored == sorted(map(list, labels_by_subject.items()))
