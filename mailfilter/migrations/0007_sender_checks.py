from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Lower, Right


def fill_sender_keys(apps: Any, schema_editor: Any) -> None:
    """Or everyone who wrote before the upgrade would be marked as new."""
    messages = apps.get_model("mailfilter", "Message").objects.using(schema_editor.connection.alias)
    messages.update(sender_key=Right(Lower("from_address"), 254))


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0006_reading_text"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SenderCount",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "classifier",
                        "key",
                        "value",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "classifier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sender_counts",
                        to="mailfilter.classifier",
                    ),
                ),
                ("key", models.TextField()),
                ("value", models.TextField()),
                ("count", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="earlierlesson",
            name="facts",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="feedback",
            name="facts",
            field=models.TextField(db_default="", default="", help_text="Of that message's sender."),
        ),
        migrations.AddField(
            model_name="lesson",
            name="facts",
            field=models.TextField(
                db_default="", default="", help_text="What it taught of its sender, whatever its weight."
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="checks",
            field=models.JSONField(help_text="What the checks found when it was last judged.", null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="is_first_time_sender",
            field=models.BooleanField(
                db_default=False, default=False, help_text="When it came, no other mail showed its sender."
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="sender_key",
            field=models.CharField(
                db_default="", default="", help_text="The address, fit for an index.", max_length=254
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="facts",
            field=models.TextField(
                db_default="", default="", help_text="For the checks. Empty if yet to be read."
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="sent_facts",
            field=models.TextField(
                db_default="", default="", help_text="What is counted of it as sent mail."
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "sender_key"], name="message_by_sender"),
        ),
        migrations.RunPython(fill_sender_keys, migrations.RunPython.noop),
    ]
