import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0017_import_preview_and_kept_folders"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="rule",
            name="rule_once",
        ),
        migrations.AddField(
            model_name="rule",
            name="folder",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rules",
                to="mailfilter.folder",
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
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(
                models.F("owner"),
                models.F("value"),
                models.F("scope"),
                models.ExpressionWrapper(models.Q(("effect__in", ["file", "keep"])), models.BooleanField()),
                name="rule_once_of_a_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("effect", "file"), ("folder__isnull", False)),
                    models.Q(models.Q(("effect", "file"), _negated=True), ("folder", None)),
                    _connector="OR",
                ),
                name="rule_has_folder_to_file",
            ),
        ),
    ]
