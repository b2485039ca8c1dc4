from typing import Any

from django.conf import settings
from django.db import migrations, models


def add_classifiers(apps: Any, schema_editor: Any) -> None:
    classifiers = apps.get_model("mailfilter", "Classifier").objects.using(schema_editor.connection.alias)
    owners = classifiers.filter(kind="spam").values_list("owner_id", flat=True)
    classifiers.bulk_create([classifiers.model(owner_id=one, kind="category") for one in owners], 500)


def remove_classifiers(apps: Any, schema_editor: Any) -> None:
    classifiers = apps.get_model("mailfilter", "Classifier").objects.using(schema_editor.connection.alias)
    classifiers.filter(kind="category").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0032_stars_and_snoozing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="rule",
            name="rule_once_of_a_kind",
        ),
        migrations.RemoveIndex(
            model_name="message",
            name="message_unread",
        ),
        migrations.AddField(
            model_name="action",
            name="category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("people", "People"),
                    ("updates", "Updates"),
                    ("newsletters", "Newsletters"),
                    ("lists", "Lists"),
                ],
                db_default="",
                default="",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("people", "People"),
                    ("updates", "Updates"),
                    ("newsletters", "Newsletters"),
                    ("lists", "Lists"),
                ],
                default="people",
                help_text="Empty for sent mail.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="category_label",
            field=models.CharField(
                blank=True,
                choices=[
                    ("people", "People"),
                    ("updates", "Updates"),
                    ("newsletters", "Newsletters"),
                    ("lists", "Lists"),
                ],
                db_default="",
                default="",
                help_text="The user's.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="gmail_category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("people", "People"),
                    ("updates", "Updates"),
                    ("newsletters", "Newsletters"),
                    ("lists", "Lists"),
                ],
                db_default="",
                default="",
                help_text="From a Takeout.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="needs_category",
            field=models.BooleanField(
                db_default=True,
                default=False,
                help_text="The worker has yet to choose its category, or choose again.",
            ),
        ),
        migrations.AddField(
            model_name="profile",
            name="shows_tabs",
            field=models.BooleanField(default=True, help_text="The Inbox has a tab for each category."),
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
                    ("categorise", "Categorise"),
                    ("read", "Read"),
                    ("unread", "Unread"),
                    ("star", "Star"),
                    ("unstar", "Unstar"),
                    ("snooze", "Snooze"),
                    ("stop_wait", "Stop Waiting"),
                    ("rule", "Rule"),
                    ("ignore", "Ignore"),
                    ("delete", "Delete"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="classifier",
            name="kind",
            field=models.CharField(
                choices=[("spam", "Spam"), ("folder", "Folders"), ("category", "Categories")], max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="rule",
            name="effect",
            field=models.CharField(
                choices=[
                    ("allow", "Allow"),
                    ("block", "Block"),
                    ("file", "File in a folder"),
                    ("keep", "Keep in the Inbox"),
                    ("people", "People"),
                    ("updates", "Updates"),
                    ("newsletters", "Newsletters"),
                    ("lists", "Lists"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["owner", "place", "category", "received_at", "id"], name="message_by_category"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("needs_category", True)),
                fields=["owner", "id"],
                name="message_uncategorised",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("is_read", False)),
                fields=["owner", "place", "folder", "category", "is_read"],
                name="message_unread",
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(
                models.F("owner"),
                models.F("value"),
                models.F("scope"),
                models.ExpressionWrapper(models.Q(("effect__in", ["file", "keep"])), models.BooleanField()),
                models.ExpressionWrapper(
                    models.Q(("effect__in", ["people", "updates", "newsletters", "lists"])),
                    models.BooleanField(),
                ),
                name="rule_once_of_a_kind",
            ),
        ),
        migrations.RunPython(add_classifiers, remove_classifiers),
    ]
