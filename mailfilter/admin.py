"""Django's admin: users and the state of their models. No table that holds mail or tokens is registered."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from .models import Address, ApiToken, Classifier, TrainingRun
from .triage.rebuilding import request_rebuild

admin.site.site_header = admin.site.site_title = "mailfilter"
admin.site.unregister(User)


class AddressInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Address
    extra = 1


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    inlines = [AddressInline]

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        # Whoever may edit users may make themselves a superuser, or divert an address.
        return request.user.is_superuser

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        # Choosing someone's password would be a way into their mail.
        if id != str(request.user.pk):
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # The stock page would list every row that goes with the user.
        return [f"{user}, with all their mail" for user in objs], {"users": len(objs)}, set(), []


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Classifier)
class ClassifierAdmin(ReadOnlyAdmin):
    list_display = fields = (
        "owner",
        "kind",
        "version",
        "lessons",
        "vocabulary_size",
        "pending",
        "trained_at",
    )
    list_filter = ["kind"]
    search_fields = ["owner__username"]
    actions = ["rebuild"]

    def has_rebuild_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("mailfilter.change_classifier")

    def lessons(self, classifier: Classifier) -> int:
        return sum(classifier.examples.values())

    @admin.display(description="pending feedback")
    def pending(self, classifier: Classifier) -> int:
        return classifier.feedback.filter(learned_at=None).count()

    @admin.action(description="Rebuild these users' models from their labels", permissions=["rebuild"])
    def rebuild(self, request: HttpRequest, classifiers: QuerySet[Classifier]) -> None:
        for owner_id in {classifier.owner_id for classifier in classifiers}:
            request_rebuild(owner_id)
        self.message_user(request, "The worker will rebuild them.")


@admin.register(TrainingRun)
class TrainingRunAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "classifier", "is_rebuild", "labels", "seconds", "error"]


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = fields = ("owner", "prefix", "created_at", "last_used_at")

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("mailfilter.delete_apitoken")
