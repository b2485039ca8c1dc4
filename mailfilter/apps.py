from django.apps import AppConfig
from django.core import checks
from django.db.backends.signals import connection_created

from .checks import shared_secret_key


class MailfilterConfig(AppConfig):
    name = "mailfilter"

    def ready(self) -> None:
        from .models import turnstile
        from .models.compression import add_sql_function

        connection_created.connect(add_sql_function)
        checks.register(shared_secret_key, checks.Tags.security, deploy=True)
        connection_created.connect(turnstile.install)
