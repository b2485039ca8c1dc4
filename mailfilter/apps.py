from django.apps import AppConfig
from django.core import checks

from .checks import shared_secret_key


class MailfilterConfig(AppConfig):
    name = "mailfilter"

    def ready(self) -> None:
        checks.register(shared_secret_key, checks.Tags.security, deploy=True)
