"""It changes no row and no column's type: what is stored plain is read as it is."""

import django.db.models.deletion
from django.db import migrations, models

from mailfilter.models import compression


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0021_search_positions"),
    ]

    operations = [
        migrations.AddField(
            model_name="reading",
            name="lesson_checksum",
            field=models.BigIntegerField(
                help_text="Of its tokens, where they are left out here because its lesson has the same.",
                null=True,
            ),
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="lesson",
                    name="facts",
                    field=compression.CompressedTextField(
                        db_default="",
                        default="",
                        help_text="What it taught of its sender, whatever its weight.",
                    ),
                ),
                migrations.AlterField(
                    model_name="earlierlesson",
                    name="tokens",
                    field=compression.CompressedTextField(),
                ),
                migrations.AlterField(
                    model_name="lesson",
                    name="tokens",
                    field=compression.CompressedTextField(help_text="One a line."),
                ),
                migrations.AlterField(
                    model_name="original",
                    name="raw",
                    field=compression.CompressedBinaryField(),
                ),
                migrations.AlterField(
                    model_name="reading",
                    name="text",
                    field=compression.CompressedTextField(  # type: ignore[misc]
                        help_text="The order of its words, if they could hold a passage.", null=True
                    ),
                ),
                migrations.AlterField(
                    model_name="reading",
                    name="tokens",
                    field=compression.CompressedTextField(help_text="One a line."),
                ),
            ]
        ),
        migrations.CreateModel(
            name="CompressionDictionary",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        default=compression.new_dictionary_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "lesson_count",
                    models.PositiveIntegerField(help_text="The classifier's, when this was made."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("content", compression.CompressedBinaryField()),
                (
                    "classifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dictionaries",
                        to="mailfilter.classifier",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "compression dictionaries",
            },
        ),
        migrations.AddField(
            model_name="lesson",
            name="dictionary",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                help_text="Against which its text is compressed.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="mailfilter.compressiondictionary",
            ),
        ),
    ]
