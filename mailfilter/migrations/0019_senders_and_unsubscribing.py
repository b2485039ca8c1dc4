import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0018_filing_rules"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Unsubscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sender_key", models.CharField(max_length=254)),
                ("list_key", models.CharField(max_length=254)),
                ("accepted_at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="message",
            name="message_by_sender",
        ),
        migrations.AddField(
            model_name="action",
            name="sender",
            field=models.JSONField(
                help_text="Whose mail it took: `scope`, `value`, any rule `before` and `after`.",
                null=True,
            ),
        ),
        # Django would copy the whole table on SQLite, which can add such a column in place.
        migrations.RunSQL(
            "ALTER TABLE mailfilter_message ADD COLUMN list_key varchar(254) DEFAULT '' NOT NULL",
            "ALTER TABLE mailfilter_message DROP COLUMN list_key",
            state_operations=[
                migrations.AddField(
                    model_name="message",
                    name="list_key",
                    field=models.CharField(
                        db_default="", default="", help_text="The List-Id, fit for an index.", max_length=254
                    ),
                )
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="unsubscribe",
            field=models.JSONField(help_text="The ways to leave its list, if it names any.", null=True),
        ),
        migrations.AlterField(
            model_name="message",
            name="needs_threading",
            field=models.BooleanField(
                db_default=True,
                default=False,
                help_text="1.0.0 stored it, and its header is yet to be read again.",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["owner", "sender_key", "list_key", "place", "is_read", "is_sent", "received_at"],
                name="message_by_sender",
            ),
        ),
        migrations.AddField(
            model_name="unsubscription",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="unsubscription",
            constraint=models.UniqueConstraint(
                fields=("owner", "sender_key", "list_key"), name="unsubscription_once"
            ),
        ),
        # The worker then fills the new columns. Mail of 1.0.0 is waiting for that already.
        migrations.RunSQL(
            "UPDATE mailfilter_message SET needs_threading = TRUE WHERE NOT needs_threading",
            migrations.RunSQL.noop,
        ),
    ]
