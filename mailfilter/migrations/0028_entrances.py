"""Receiving servers are learned for each entrance, and lessons teach more of senders than they did."""

from collections import Counter
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from mailfilter.senders import SENT, Facts, pairs_of


def count_senders_again(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    """By today's code, since that is what will subtract a lesson again."""
    counts = apps.get_model("mailfilter", "SenderCount")
    for classifier in apps.get_model("mailfilter", "Classifier").objects.filter(kind="spam"):
        pairs: Counter[tuple[str, str]] = Counter()
        for label, packed in classifier.lessons.exclude(facts="").values_list("label", "facts").iterator():
            pairs.update(pairs_of(Facts.unpack(packed), label))
        counts.objects.filter(classifier=classifier).exclude(key__startswith=f"{SENT}:").delete()
        counts.objects.bulk_create(
            (
                counts(classifier=classifier, key=key, value=value, count=count)
                for (key, value), count in pairs.items()
            ),
            batch_size=1000,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0027_server_changes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="is_usual_server",
            field=models.BooleanField(
                help_text="On arrival: whether its entrance's server wrote the topmost results.", null=True
            ),
        ),
        migrations.CreateModel(
            name="Entrance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="The door, or `imap:` and the account's id.", max_length=30),
                ),
                (
                    "recent",
                    models.TextField(help_text="A word for each message, oldest first. See `senders.trust`."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("owner", "name"), name="one_entrance_of_a_name")
                ]
            },
        ),
        migrations.RunPython(count_senders_again, migrations.RunPython.noop),
    ]
