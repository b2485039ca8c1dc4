"""The names with underscores are those that django-allauth looks for."""

from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import path

from ..settings import security
from . import passwords
from .second_factor import allauth_view, managing, required

urlpatterns = [
    *(path("login/", passwords.Login.as_view(), name=name) for name in ("login", "account_login")),
    path("login/second-factor/", allauth_view("base.views.authenticate"), name="mfa_authenticate"),
    path("login/add-second-factor/", required, name="second-factor-required"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("setup/<str:key>/", passwords.setup, name="setup"),
    path("set-password/<uidb64>/<token>/", passwords.SetPassword.as_view(), name="set-password"),
    *(path("settings/security/", security.page, name=name) for name in ("mfa_index", "mfa_list_webauthn")),
    path("settings/security/sign-out-others/", security.sign_out_others, name="sign-out-others"),
    path("settings/security/app/", managing("totp.views.activate_totp"), name="mfa_activate_totp"),
    path("settings/security/app/remove/", managing("totp.views.deactivate_totp"), name="mfa_deactivate_totp"),
    path("settings/security/passkeys/", managing("webauthn.views.add_webauthn"), name="mfa_add_webauthn"),
    path(
        "settings/security/passkeys/<int:pk>/remove/",
        managing("webauthn.views.remove_webauthn", is_page=False),
        name="mfa_remove_webauthn",
    ),
    path(
        "settings/security/codes/",
        managing("recovery_codes.views.view_recovery_codes"),
        name="mfa_view_recovery_codes",
    ),
    path(
        "settings/security/codes/download/",
        managing("recovery_codes.views.download_recovery_codes"),
        name="mfa_download_recovery_codes",
    ),
    path(
        "settings/security/codes/new/",
        managing("recovery_codes.views.generate_recovery_codes", is_page=False),
        name="mfa_generate_recovery_codes",
    ),
]
if settings.OIDC_PROVIDER:
    from . import provider

    urlpatterns += provider.urlpatterns
