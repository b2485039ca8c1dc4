import django.core.validators
import django.db.models.deletion
import django.db.models.functions.math
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(help_text="Its identity, from `mail.identity`.", max_length=64)),
                ("size", models.PositiveIntegerField()),
                (
                    "door",
                    models.CharField(
                        choices=[
                            ("web", "Browser"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("sample", "Sample mail"),
                            ("imap", "IMAP"),
                            ("lmtp", "LMTP"),
                            ("spamd", "spamd"),
                            ("worker", "Automatic"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "received_at",
                    models.DateTimeField(help_text="Orders the lists. For imported mail, its own date."),
                ),
                ("subject", models.TextField()),
                ("from_name", models.TextField()),
                ("from_address", models.TextField()),
                ("list_id", models.TextField()),
                ("failed_dmarc", models.BooleanField(default=False)),
                ("date", models.DateTimeField(help_text="The Date header.", null=True)),
                ("snippet", models.TextField()),
                ("has_attachments", models.BooleanField(default=False)),
                ("partly_read", models.BooleanField(default=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[("spam", "Spam"), ("ham", "Not spam"), ("unsure", "Unsure")], max_length=10
                    ),
                ),
                ("log_odds", models.FloatField()),
                (
                    "arrival_rule",
                    models.JSONField(
                        help_text="The `effect`, `scope` and `value` of a rule that decided then.", null=True
                    ),
                ),
                (
                    "arrival_verdict",
                    models.CharField(
                        choices=[("spam", "Spam"), ("ham", "Not spam"), ("unsure", "Unsure")], max_length=10
                    ),
                ),
                ("arrival_log_odds", models.FloatField()),
                (
                    "label",
                    models.CharField(
                        blank=True, choices=[("spam", "Spam"), ("ham", "Not spam")], max_length=10
                    ),
                ),
                (
                    "folder_label",
                    models.CharField(
                        blank=True,
                        help_text="The class that the user gave it for the folder classifier.",
                        max_length=20,
                    ),
                ),
                (
                    "place",
                    models.CharField(
                        choices=[
                            ("inbox", "Inbox"),
                            ("unsure", "Unsure"),
                            ("spam", "Spam"),
                            ("archive", "Archive"),
                            ("trash", "Trash"),
                            ("folder", "Folder"),
                        ],
                        max_length=10,
                    ),
                ),
                ("moved_at", models.DateTimeField(help_text="When it came to its place.")),
                ("is_placed", models.BooleanField(default=False, help_text="The user chose its place.")),
                ("is_read", models.BooleanField(default=False)),
                (
                    "change",
                    models.BigIntegerField(help_text="The owner's change number when it last changed."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("last_change", models.BigIntegerField(default=0, editable=False)),
                (
                    "spam_threshold",
                    models.FloatField(
                        default=2.75,
                        help_text="The log-odds above which the verdict is spam.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "files_when_sure",
                    models.BooleanField(default=False, help_text="Put new mail in a folder, if sure of it."),
                ),
                (
                    "keep_spam_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        default=30,
                        help_text="Null keeps it for ever.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                    ),
                ),
                (
                    "keep_trash_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        default=30,
                        help_text="Null keeps it for ever.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                    ),
                ),
                (
                    "stored_bytes",
                    models.BigIntegerField(
                        default=0, editable=False, help_text="The size of all their mail."
                    ),
                ),
                (
                    "quota_bytes",
                    models.PositiveBigIntegerField(blank=True, help_text="Null is no limit.", null=True),
                ),
                ("deletion_began_at", models.DateTimeField(editable=False, null=True)),
                ("ignored_tokens", models.JSONField(default=list, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="SiteEvent",
            fields=[
                (
                    "name",
                    models.CharField(
                        choices=[("claimed", "Claimed"), ("swept", "Swept")],
                        max_length=20,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("happened_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Address",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254, unique=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="addresses",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "addresses",
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("prefix", models.CharField(max_length=12)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
            },
        ),
        migrations.CreateModel(
            name="Classifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("spam", "Spam"), ("folder", "Folders")], max_length=10)),
                (
                    "version",
                    models.PositiveBigIntegerField(default=0, help_text="Rises whenever the lessons change."),
                ),
                (
                    "totals",
                    models.JSONField(default=dict, help_text="The sum of the token counts in each class."),
                ),
                (
                    "examples",
                    models.JSONField(default=dict, help_text="The number of lessons in each class."),
                ),
                ("vocabulary_size", models.PositiveIntegerField(default=0)),
                ("trained_at", models.DateTimeField(null=True)),
                ("needs_rebuild", models.BooleanField(default=False)),
                (
                    "needs_rejudging",
                    models.BooleanField(default=False, help_text="Recent mail was judged by an older model."),
                ),
                (
                    "mixed_through",
                    models.PositiveBigIntegerField(
                        default=0,
                        help_text="Lessons up to this id are replayed with their classes mixed evenly.",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifiers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Folder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="folders",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="LabRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("percent_done", models.PositiveSmallIntegerField(default=0)),
                ("results", models.JSONField(default=dict)),
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lab_run",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MailAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=253)),
                ("port", models.PositiveIntegerField(default=993)),
                (
                    "uses_starttls",
                    models.BooleanField(default=False, help_text="Otherwise TLS from the start."),
                ),
                ("username", models.CharField(max_length=254)),
                ("encrypted_password", models.TextField()),
                ("is_moving", models.BooleanField(default=False, help_text="Otherwise it only watches.")),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises when the user changes a setting."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_synced_at", models.DateTimeField(null=True)),
                ("failure", models.CharField(blank=True, help_text="An `imap.errors.Cause`.", max_length=20)),
                ("failures_in_a_row", models.PositiveIntegerField(default=0)),
                ("retry_at", models.DateTimeField(null=True)),
                (
                    "skipped",
                    models.PositiveIntegerField(
                        default=0, help_text="Messages past a limit, left on the server."
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail_accounts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MailImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "door",
                    models.CharField(
                        choices=[
                            ("web", "Browser"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("sample", "Sample mail"),
                            ("imap", "IMAP"),
                            ("lmtp", "LMTP"),
                            ("spamd", "spamd"),
                            ("worker", "Automatic"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.TextField()),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[("spam", "Spam"), ("ham", "Not spam")],
                        help_text="Given to every message.",
                        max_length=10,
                    ),
                ),
                ("label_by_folder", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("uploading", "Uploading"),
                            ("waiting", "Waiting"),
                            ("running", "Importing"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("removing", "Removing"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("imported", models.PositiveIntegerField(default=0)),
                ("duplicates", models.PositiveIntegerField(default=0)),
                ("labelled", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                (
                    "problems",
                    models.JSONField(
                        default=list, help_text="The first refusals, each with `name` and `reason`."
                    ),
                ),
                (
                    "missed_labels",
                    models.BooleanField(
                        default=False, help_text="It met sorted mail, and was not asked to learn from that."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("label", "Label"),
                            ("unlabel", "Unlabel"),
                            ("unfile", "Unfile"),
                            ("move", "Move"),
                            ("restore", "Restore"),
                            ("rejudge", "Rejudge"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        blank=True, choices=[("spam", "Spam"), ("ham", "Not spam")], max_length=10
                    ),
                ),
                (
                    "place",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("inbox", "Inbox"),
                            ("unsure", "Unsure"),
                            ("spam", "Spam"),
                            ("archive", "Archive"),
                            ("trash", "Trash"),
                            ("folder", "Folder"),
                        ],
                        max_length=10,
                    ),
                ),
                ("message_count", models.PositiveIntegerField(default=0)),
                (
                    "door",
                    models.CharField(
                        choices=[
                            ("web", "Browser"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("sample", "Sample mail"),
                            ("imap", "IMAP"),
                            ("lmtp", "LMTP"),
                            ("spamd", "spamd"),
                            ("worker", "Automatic"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dismissed_at",
                    models.DateTimeField(
                        help_text="When the news of an automatic move was closed.", null=True
                    ),
                ),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="actions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="mailfilter.folder",
                    ),
                ),
                (
                    "mail_import",
                    models.ForeignKey(
                        help_text="The import that gave these labels to mail that was already here.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="actions",
                        to="mailfilter.mailimport",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="original",
                        serialize=False,
                        to="mailfilter.message",
                    ),
                ),
                ("raw", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reading",
                        serialize=False,
                        to="mailfilter.message",
                    ),
                ),
                ("tokeniser_version", models.PositiveSmallIntegerField()),
                ("tokens", models.TextField(help_text="One a line.")),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_entry",
                        serialize=False,
                        to="mailfilter.message",
                    ),
                ),
                ("sender", models.TextField(help_text="The name and address, folded.")),
                ("terms", models.TextField(help_text="From `mail.search_terms`.")),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.AddField(
            model_name="message",
            name="folder",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="messages",
                to="mailfilter.folder",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="mail_import",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="mailfilter.mailimport",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="suggested_folder",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="mailfilter.folder",
            ),
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("label", models.CharField(max_length=20)),
                (
                    "weight",
                    models.PositiveSmallIntegerField(help_text="How many times each token was counted."),
                ),
                ("tokeniser_version", models.PositiveSmallIntegerField()),
                ("tokens", models.TextField(help_text="One a line.")),
                (
                    "classifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lessons",
                        to="mailfilter.classifier",
                    ),
                ),
                (
                    "mail_import",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="lessons",
                        to="mailfilter.mailimport",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="lessons",
                        to="mailfilter.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "label",
                    models.CharField(
                        blank=True, help_text="Empty where a label was withdrawn.", max_length=20
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("spam", "Spam"), ("ham", "Not spam"), ("unsure", "Unsure")],
                        help_text="What the filter had said.",
                        max_length=10,
                    ),
                ),
                (
                    "door",
                    models.CharField(
                        choices=[
                            ("web", "Browser"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("sample", "Sample mail"),
                            ("imap", "IMAP"),
                            ("lmtp", "LMTP"),
                            ("spamd", "spamd"),
                            ("worker", "Automatic"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("learned_at", models.DateTimeField(null=True)),
                (
                    "classifier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="mailfilter.classifier",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="feedback",
                        to="mailfilter.message",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "feedback",
            },
        ),
        migrations.CreateModel(
            name="RemoteFolder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("role", models.CharField(help_text="An `imap.folders.Role`.", max_length=10)),
                (
                    "rank",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Of folders with one role, mail goes to the lowest."
                    ),
                ),
                (
                    "needs_learning",
                    models.BooleanField(
                        default=False, help_text="Its recent mail is yet to be learned from."
                    ),
                ),
                ("learning_done", models.PositiveIntegerField(default=0)),
                ("learning_total", models.PositiveIntegerField(default=0)),
                ("uid_validity", models.PositiveBigIntegerField(null=True)),
                ("last_uid", models.PositiveBigIntegerField(default=0)),
                (
                    "renumbered_through",
                    models.PositiveBigIntegerField(
                        default=0, help_text="UIDs up to here came with a new UIDVALIDITY."
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remote_folders",
                        to="mailfilter.mailaccount",
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="remote_folders",
                        to="mailfilter.folder",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RemoteCopy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.PositiveBigIntegerField(help_text="Null once it has left.", null=True)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("size", models.PositiveIntegerField(db_index=True, help_text="As the server counts it.")),
                ("is_seen", models.BooleanField(help_text="On the server.")),
                ("agreed_place", models.CharField(max_length=10)),
                ("agreed_folder_id", models.BigIntegerField(default=0)),
                ("agreed_read", models.BooleanField()),
                (
                    "has_arrived",
                    models.BooleanField(
                        default=False, help_text="We copied it there, but have yet to remove it here."
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="remote_copies",
                        to="mailfilter.message",
                    ),
                ),
                (
                    "moving_to",
                    models.ForeignKey(
                        help_text="Set before we move it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="mailfilter.remotefolder",
                    ),
                ),
                (
                    "remote_folder",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="mailfilter.remotefolder",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "remote copies",
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("effect", models.CharField(choices=[("allow", "Allow"), ("block", "Block")], max_length=10)),
                (
                    "scope",
                    models.CharField(
                        choices=[("address", "Address"), ("list", "Mailing list"), ("domain", "Domain")],
                        max_length=10,
                    ),
                ),
                ("value", models.CharField(help_text="In lower case.", max_length=254)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="rule",
            field=models.ForeignKey(
                help_text="What gave the verdict, if not the model.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="mailfilter.rule",
            ),
        ),
        migrations.CreateModel(
            name="StaffAction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("add", "Added the user"),
                            ("disable", "Disabled the user"),
                            ("enable", "Enabled the user"),
                            ("reset_password", "Reset the password"),
                            ("set_addresses", "Set the addresses"),
                            ("set_quota", "Set the storage quota"),
                            ("rebuild", "Rebuilt the model"),
                            ("reset_model", "Reset the model"),
                            ("delete", "Deleted the user"),
                        ],
                        max_length=20,
                    ),
                ),
                ("staff_name", models.CharField(max_length=150)),
                ("user_name", models.CharField(max_length=150)),
                ("addresses_added", models.TextField(blank=True)),
                ("addresses_removed", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="staff_actions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                (
                    "action",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="mailfilter.action",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="steps",
                        to="mailfilter.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True, help_text="In UTC.")),
                (
                    "verdict",
                    models.CharField(
                        choices=[("spam", "Spam"), ("ham", "Not spam"), ("unsure", "Unsure")], max_length=10
                    ),
                ),
                ("score", models.SmallIntegerField(help_text="The log-odds, rounded down.")),
                ("count", models.PositiveIntegerField(default=0)),
                (
                    "mail_import",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="mailfilter.mailimport",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.CreateModel(
            name="TokenCount",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "classifier",
                        "token",
                        "label",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("token", models.TextField()),
                ("label", models.CharField(max_length=20)),
                ("count", models.PositiveBigIntegerField()),
                (
                    "classifier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="token_counts",
                        to="mailfilter.classifier",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("message_id", models.BigIntegerField()),
                ("change", models.BigIntegerField()),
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
        ),
        migrations.CreateModel(
            name="TrainingRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_rebuild", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(db_index=True)),
                ("seconds", models.FloatField()),
                ("labels", models.PositiveIntegerField(help_text="How many labels it went through.")),
                (
                    "error",
                    models.CharField(
                        blank=True, help_text="The kind of error; never its text.", max_length=200
                    ),
                ),
                (
                    "classifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="mailfilter.classifier",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_number", models.PositiveIntegerField()),
                ("file_name", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "mail_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="mailfilter.mailimport",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="classifier",
            constraint=models.UniqueConstraint(fields=("owner", "kind"), name="classifier_once"),
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="folder_name_once"),
        ),
        migrations.AddConstraint(
            model_name="mailaccount",
            constraint=models.UniqueConstraint(
                fields=("owner", "host", "port", "username"), name="mail_account_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="lesson",
            constraint=models.UniqueConstraint(fields=("classifier", "digest"), name="lesson_once"),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(
                condition=models.Q(("learned_at", None)), fields=["classifier", "id"], name="feedback_pending"
            ),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["classifier", "digest"], name="feedback_by_digest"),
        ),
        migrations.AddConstraint(
            model_name="remotefolder",
            constraint=models.UniqueConstraint(fields=("account", "name"), name="remote_folder_once"),
        ),
        migrations.AddConstraint(
            model_name="remotecopy",
            constraint=models.UniqueConstraint(fields=("remote_folder", "uid"), name="remote_copy_once"),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(fields=("owner", "value", "scope"), name="rule_once"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "received_at", "id"], name="message_by_time"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "place", "received_at", "id"], name="message_by_place"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["folder", "received_at", "id"], name="message_by_folder"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["owner", "change", "id"], name="message_by_change"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("is_read", False)),
                fields=["owner", "place", "folder", "is_read"],
                name="message_unread",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("is_placed", False), ("is_read", False)),
                fields=["owner", "received_at", "id"],
                name="message_untouched",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                models.F("owner"),
                models.F("place"),
                django.db.models.functions.math.Abs("log_odds"),
                models.F("id"),
                name="message_by_doubt",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("owner", "digest"), name="message_once"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("folder__isnull", False), ("place", "folder")),
                    models.Q(models.Q(("place", "folder"), _negated=True), ("folder__isnull", True)),
                    _connector="OR",
                ),
                name="message_folder_matches_place",
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(fields=["owner", "day"], name="tally_by_owner"),
        ),
        migrations.AddIndex(
            model_name="tombstone",
            index=models.Index(fields=["owner", "change", "message_id"], name="tombstone_by_change"),
        ),
    ]
