"""Fills in, for what 1.0.0 stored, the facts that it did not record."""

from typing import Any

from django.db import migrations
from django.db.models import BinaryField, Exists, F, OuterRef, Subquery
from django.db.models.functions import Substr

from mailfilter.mail.identity import digest_of

# The label that a message first came with. One that an import gave to mail already here left a step.
_FIRST_LABEL = """COALESCE((
    SELECT said.label FROM mailfilter_feedback said
    WHERE said.classifier_id = (SELECT id FROM mailfilter_classifier WHERE owner_id = {owner} AND kind = 'spam')
    AND said.digest = {digest} AND said.kind IN ('import', 'first_sync') AND said.verdict <> ''
    AND NOT EXISTS (
        SELECT 1 FROM mailfilter_step step JOIN mailfilter_action done ON done.id = step.action_id
        WHERE step.digest = {digest} AND done.owner_id = {owner} AND done.door = 'import' AND done.kind = 'label'
        AND CAST(step.before AS TEXT) LIKE '%"label": ""%'
    ) ORDER BY said.id LIMIT 1), '')"""
# Where a message was first stored, and what else is known to have brought it. Each selects owner, digest,
# door, import and label.
_SOURCES = [
    f"""SELECT owner_id, digest, door, mail_import_id,
    {_FIRST_LABEL.format(owner="message.owner_id", digest="message.digest")}
    FROM mailfilter_message message ORDER BY id""",
    f"""SELECT DISTINCT brought.owner_id, lesson.digest, brought.door, brought.id,
    {_FIRST_LABEL.format(owner="brought.owner_id", digest="lesson.digest")}
    FROM mailfilter_lesson lesson JOIN mailfilter_mailimport brought ON brought.id = lesson.mail_import_id
    WHERE NOT EXISTS (SELECT 1 FROM mailfilter_source known WHERE known.owner_id = brought.owner_id
        AND known.digest = lesson.digest AND known.mail_import_id = brought.id)""",
    """SELECT DISTINCT message.owner_id, message.digest, 'imap', CAST(NULL AS BIGINT), ''
    FROM mailfilter_message message JOIN mailfilter_remotecopy seen ON seen.message_id = message.id
    WHERE message.door <> 'imap'""",
    """SELECT done.owner_id, step.digest, 'import', done.mail_import_id, MAX(done.label)
    FROM mailfilter_step step JOIN mailfilter_action done ON done.id = step.action_id
    WHERE done.mail_import_id IS NOT NULL
    AND EXISTS (SELECT 1 FROM mailfilter_source known WHERE known.owner_id = done.owner_id AND known.digest = step.digest)
    GROUP BY done.owner_id, step.digest, done.mail_import_id ORDER BY done.mail_import_id""",
]


def describe_history(apps: Any, schema_editor: Any) -> None:
    rows = {model.__name__: model.objects for model in apps.get_app_config("mailfilter").get_models()}
    rows["Classifier"].update(tokeniser_version=1)
    rows["Profile"].update(has_old_digests=True)
    rows["Step"].filter(action__undone_at__isnull=False).update(is_undone=True)

    feedback = rows["Feedback"]
    feedback.filter(door="import").update(kind="import")
    relabelled = rows["Step"].filter(
        message=OuterRef("message"),
        action__door="import",
        action__kind="label",
        action__label=OuterRef("label"),
    )
    feedback.filter(~Exists(relabelled), door="import", message__door="imap").update(kind="first_sync")
    feedback.filter(verdict="", learned_at=F("created_at")).exclude(door="import").update(kind="confirmation")
    message = rows["Message"].filter(pk=OuterRef("message_id"))
    lesson = rows["Lesson"].filter(classifier=OuterRef("classifier"), digest=OuterRef("digest"))
    for owner, entries in (
        (message, feedback.exclude(message=None)),
        (lesson, feedback.filter(message=None)),
    ):
        imported = owner.exclude(mail_import=None)
        entries.filter(Exists(imported)).update(mail_import=Subquery(imported.values("mail_import")[:1]))

    for select in _SOURCES:
        schema_editor.execute(
            f"INSERT INTO mailfilter_source (owner_id, digest, door, mail_import_id, label) {select}", None
        )


def alias_takeout_mail(apps: Any, schema_editor: Any) -> None:
    """Takeout puts its thread field first, so only the start of other mail is read."""
    originals, alias = (
        apps.get_model("mailfilter", "Original").objects,
        apps.get_model("mailfilter", "DigestAlias"),
    )
    starts = originals.annotate(start=Substr("raw", 1, 400, output_field=BinaryField())).values_list(
        "pk", "start"
    )
    for message_id in [pk for pk, start in starts.iterator() if b"x-gm-thrid:" in bytes(start).lower()]:
        owner_id, stored, raw = originals.values_list("message__owner", "message__digest", "raw").get(
            pk=message_id
        )
        alias.objects.create(owner_id=owner_id, digest=digest_of(bytes(raw)), stored_digest=stored)


class Migration(migrations.Migration):
    dependencies = [("mailfilter", "0003_exact_undo_sources_leases")]
    operations = [migrations.RunPython(describe_history), migrations.RunPython(alias_takeout_mail)]
