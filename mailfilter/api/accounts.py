"""The user's mail accounts, and how their syncing goes."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers

from mailfilter.imap.errors import Cause
from mailfilter.models import MailAccount

from .authentication import owner_of


class AccountSerializer(serializers.ModelSerializer[MailAccount]):
    signs_in_with = serializers.SerializerMethodField(help_text="`password`, `google` or `microsoft`.")
    state = serializers.ChoiceField(
        ["not_started", "first_sync", "watching", "moving", "failing"], read_only=True
    )
    failure = serializers.SerializerMethodField(help_text=f"Why it is failing: {', '.join(Cause)}.")

    class Meta:
        model = MailAccount
        fields = read_only_fields = [
            *(
                "id",
                "username",
                "host",
                "port",
                "uses_starttls",
                "signs_in_with",
                "is_moving",
                "files_categories",
            ),
            *("state", "failure", "alert", "last_synced_at", "retry_at", "skipped"),
        ]

    def get_signs_in_with(self, account: MailAccount) -> str:
        return account.provider or "password"

    def get_failure(self, account: MailAccount) -> str | None:
        return account.failure or None


@extend_schema_view(get=extend_schema(summary="List mail accounts and their state"))
class AccountList(generics.ListAPIView[MailAccount]):
    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[MailAccount]:
        return MailAccount.objects.filter(owner=owner_of(self.request))
