"""Choosing a password by a link from staff."""

from typing import Any

from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import reverse_lazy

from ..staff_notices import staff_notices


class SetPassword(PasswordResetConfirmView):
    template_name = "registration/set_password.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        notice = " ".join(staff_notices(self.user)) if self.user and self.validlink else ""
        return super().get_context_data(reset_notice=notice, **kwargs)
