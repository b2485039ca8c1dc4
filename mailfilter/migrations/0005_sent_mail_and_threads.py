"""Sent mail, and the columns that thread mail. A background job fills those for mail that is stored."""

from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import ProjectState


class AddColumn(migrations.AddField):
    """For a column with a default, Django would copy the whole table, which SQLite does not need."""

    def database_forwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        BaseDatabaseSchemaEditor.add_field(schema_editor, model, model._meta.get_field(self.name))


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0004_describe_stored_mail"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        AddColumn(
            model_name="message",
            name="answered_id",
            field=models.CharField(
                db_default="",
                default="",
                help_text="Of sent mail: the id that it replies to.",
                max_length=255,
            ),
        ),
        AddColumn(
            model_name="message",
            name="conversation",
            field=models.CharField(
                db_default="", default="", help_text="The id of the message that began it.", max_length=255
            ),
        ),
        AddColumn(
            model_name="message",
            name="is_sent",
            field=models.BooleanField(db_default=False, default=False, help_text="The user sent it."),
        ),
        AddColumn(
            model_name="message",
            name="message_id",
            field=models.CharField(
                db_default="", default="", help_text="Its Message-ID, without the brackets.", max_length=255
            ),
        ),
        AddColumn(
            model_name="message",
            name="needs_threading",
            field=models.BooleanField(
                db_default=True,
                default=False,
                help_text="1.0.0 stored it, and those three are yet to be filled.",
            ),
        ),
        AddColumn(
            model_name="message",
            name="recipients",
            field=models.JSONField(help_text="Of sent mail: each one's `name` and `address`.", null=True),
        ),
        AddColumn(
            model_name="message",
            name="reply_to",
            field=models.TextField(db_default="", default="", help_text="The first address in Reply-To."),
        ),
        AddColumn(
            model_name="source",
            name="direction",
            field=models.CharField(
                blank=True,
                choices=[("sent", "Sent"), ("received", "Received"), ("unknown", "Unknown")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.CharField(
                choices=[
                    ("label", "Label"),
                    ("unlabel", "Unlabel"),
                    ("unfile", "Unfile"),
                    ("move", "Move"),
                    ("restore", "Restore"),
                    ("rejudge", "Rejudge"),
                    ("answer", "Answer"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="action",
            name="place",
            field=models.CharField(
                blank=True,
                choices=[
                    ("inbox", "Inbox"),
                    ("unsure", "Unsure"),
                    ("spam", "Spam"),
                    ("sent", "Sent"),
                    ("archive", "Archive"),
                    ("trash", "Trash"),
                    ("folder", "Folder"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="feedback",
            name="kind",
            field=models.CharField(
                choices=[
                    ("correction", "Correction"),
                    ("import", "Import"),
                    ("first_sync", "First Sync"),
                    ("confirmation", "Confirmation"),
                    ("undo", "Undo"),
                    ("answer", "Answer"),
                ],
                default="correction",
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="place",
            field=models.CharField(
                choices=[
                    ("inbox", "Inbox"),
                    ("unsure", "Unsure"),
                    ("spam", "Spam"),
                    ("sent", "Sent"),
                    ("archive", "Archive"),
                    ("trash", "Trash"),
                    ("folder", "Folder"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "message_id"], name="message_by_message_id"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "conversation"], name="message_by_conversation"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("is_sent", True)),
                fields=["owner", "answered_id"],
                name="message_by_answered",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("needs_threading", True)),
                fields=["owner", "id"],
                name="message_unthreaded",
            ),
        ),
    ]
