"""Django's admin: users and the state of their models. No table that holds mail or tokens is registered."""

from importlib import import_module
from typing import Any, cast

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy

from mailfilter.triage.accounts import staffing
from mailfilter.triage.core.errors import Refused

from .models import ApiToken, Classifier, StaffActionKind, TrainingRun

admin.site.site_header = admin.site.site_title = "mailfilter"
admin.site.site_url = reverse_lazy("dashboard")  # type: ignore[assignment]
admin.site.unregister(User)
# These hold second factors and ties to a provider, and editing one would be a way into someone's mail.
for _app in map(apps.get_app_config, ("account", "mfa", "socialaccount")):
    import_module(f"{_app.name}.admin")
    admin.site.unregister(list(filter(admin.site.is_registered, _app.get_models())))


def _staff(request: HttpRequest) -> User:
    return cast(User, request.user)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # These decide whose mail is whose, which the dashboard checks and logs.
        fields = ["username", "email", "is_active"]
        # So the site always keeps a superuser.
        return [*fields, "is_staff", "is_superuser"] if obj == request.user else fields

    def has_add_permission(self, request: HttpRequest) -> bool:
        # This form would have staff choose the password. The dashboard gives a link instead.
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        # Whoever may edit users may make themselves a superuser.
        return request.user.is_superuser

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        # Choosing someone's password would be a way into their mail.
        if id == str(request.user.pk):
            return super().user_change_password(request, id, form_url)
        if request.method == "POST" or not id.isdecimal():
            raise PermissionDenied
        return redirect("dashboard-user-reset-password", int(id))

    def view_on_site(self, user: User) -> str:
        return reverse("dashboard-user", args=[user.pk])

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        staffing.log_admin_edit(_staff(request), obj, form.changed_data)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # The stock page would list every row that goes with the user.
        refusals = [(user, staffing.refusal(_staff(request), user, StaffActionKind.DELETE)) for user in objs]
        protected = [f"{user}: {reason}" for user, reason in refusals if reason]
        return [f"{user}, with all their mail" for user in objs], {"users": len(objs)}, set(), protected

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        # The stock view less its transaction, which would hold the database through every batch.
        response: HttpResponse = self._delete_view(request, object_id, extra_context)  # type: ignore[attr-defined]
        return response

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        try:
            staffing.delete_user(_staff(request), obj, waits=False)
        except Refused as refusal:
            raise PermissionDenied from refusal

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            self.delete_model(request, user)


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
        for owner in {classifier.owner for classifier in classifiers}:
            try:
                staffing.rebuild_model(_staff(request), owner)
                self.message_user(request, f"The worker will rebuild the model of {owner}.")
            except Refused as refusal:
                self.message_user(request, f"{owner}: {refusal}", messages.ERROR)


@admin.register(TrainingRun)
class TrainingRunAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "classifier", "is_rebuild", "labels", "seconds", "error"]


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = fields = ("owner", "prefix", "created_at", "last_used_at")

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("mailfilter.delete_apitoken")
