import django.db.models.deletion
from django.conf import settings
from django.core.management import call_command
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def create_cache_table(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    call_command("createcachetable", "django_cache", database=editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0037_category_folders"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RunPython(create_cache_table, migrations.RunPython.noop),
        migrations.CreateModel(
            name="SignInPolicy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "second_factor_for",
                    models.CharField(
                        choices=[
                            ("nobody", "Only those for whom staff require it"),
                            ("staff", "Those, and all staff"),
                            ("everyone", "Everyone"),
                        ],
                        default="nobody",
                        max_length=10,
                    ),
                ),
                (
                    "makes_accounts",
                    models.BooleanField(
                        default=False, help_text="For new people whom the provider or the directory knows."
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "sign-in policies",
            },
        ),
        migrations.AddField(
            model_name="profile",
            name="needs_second_factor",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, help_text="Staff require one of this user."
            ),
        ),
        migrations.AlterField(
            model_name="staffaction",
            name="kind",
            field=models.CharField(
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
                    ("allow_sender", "Allowed for the site"),
                    ("block_sender", "Blocked for the site"),
                    ("delete_rule", "Deleted the site’s rule"),
                    ("sharing_on", "Turned the shared model on"),
                    ("sharing_off", "Turned the shared model off"),
                    ("leave_out", "Left the user out of the shared model"),
                    ("let_back", "Let the user back into the shared model"),
                    ("renew_link", "Made a new invitation link"),
                    ("set_role", "Changed the role"),
                    ("set_permissions", "Changed the groups or permissions"),
                    ("require_factor", "Required a second factor"),
                    ("waive_factor", "Stopped requiring a second factor"),
                    ("reset_factor", "Reset the second factor"),
                    ("factor_for_nobody", "Stopped requiring a second factor for the site"),
                    ("factor_for_staff", "Required a second factor of all staff"),
                    ("factor_for_everyone", "Required a second factor of everyone"),
                    ("new_accounts_on", "Let new people get accounts by signing in"),
                    ("new_accounts_off", "Stopped new people getting accounts by signing in"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="SignIn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("signed_in", "Signed in"),
                            ("wrong_password", "Wrong password"),
                            ("wrong_code", "Wrong code"),
                            ("locked_out", "Too many attempts"),
                            ("disabled", "Disabled"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("password", "Password"),
                            ("link", "One-time link"),
                            ("sso", "Single sign-on"),
                            ("ldap", "Directory password"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "second_factor",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("totp", "Authenticator app"),
                            ("webauthn", "Passkey"),
                            ("recovery_codes", "Recovery code"),
                        ],
                        max_length=20,
                    ),
                ),
                ("ip_address", models.CharField(blank=True, max_length=64)),
                ("user_agent", models.CharField(blank=True, max_length=250)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_ins",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
