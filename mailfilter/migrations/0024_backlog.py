from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_imported_backlog(apps: Any, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier releases did not record where a message was read. Imported mail still in Unsure came so."""
    messages = apps.get_model("mailfilter", "Message").objects.using(schema_editor.connection.alias)
    waiting = messages.filter(place="unsure", is_read=True, is_placed=False, label="")
    waiting.exclude(mail_import=None).update(came_read=True)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("mailfilter", "0023_request_counts"),
    ]

    operations = [
        migrations.AddField(
            model_name="mailimport",
            name="disagreement",
            field=models.JSONField(
                help_text="Set if the model that it built contradicts many of its labels.", null=True
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="came_read",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It was read before it came, and has not been opened here.",
            ),
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "basis",
                    models.JSONField(
                        help_text="What verdicts rested on when it began. A change begins another."
                    ),
                ),
                (
                    "feedback_through",
                    models.PositiveBigIntegerField(help_text="The last feedback's id when it began."),
                ),
                ("cause_ids", models.JSONField(default=list, help_text="The actions whose labels began it.")),
                (
                    "next_id",
                    models.BigIntegerField(
                        help_text="Messages up to this id are left. Null at the end.", null=True
                    ),
                ),
                ("judged", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                (
                    "action",
                    models.ForeignKey(
                        help_text="All that it has moved.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="mailfilter.action",
                    ),
                ),
            ],
        ),
        migrations.RunPython(mark_imported_backlog, migrations.RunPython.noop),
    ]
