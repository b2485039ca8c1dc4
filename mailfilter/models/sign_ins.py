"""Who signed in, and what staff ask of those who do."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class SignIn(models.Model):
    """One attempt on an account. A name that is nobody's is not kept, as it may be a mistyped password."""

    class Method(models.TextChoices):
        PASSWORD = "password", _("Password")
        LINK = "link", _("One-time link")
        SSO = "sso", _("Single sign-on")
        LDAP = "ldap", _("Directory password")

    class Factor(models.TextChoices):
        APP = "totp", _("Authenticator app")
        PASSKEY = "webauthn", _("Passkey")
        RECOVERY_CODE = "recovery_codes", _("Recovery code")

    class Outcome(models.TextChoices):
        SIGNED_IN = "signed_in", _("Signed in")
        WRONG_PASSWORD = "wrong_password", _("Wrong password")
        WRONG_CODE = "wrong_code", _("Wrong code")
        LOCKED_OUT = "locked_out", _("Too many attempts")
        DISABLED = "disabled", _("Disabled")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sign_ins")
    outcome = models.CharField(max_length=20, choices=Outcome)
    method = models.CharField(max_length=10, choices=Method)
    second_factor = models.CharField(max_length=20, choices=Factor, blank=True)
    ip_address = models.CharField(max_length=64, blank=True)
    user_agent = models.CharField(max_length=250, blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in {self.pk}"


class SignInPolicy(models.Model):
    """The site's one row. Until staff save it, the defaults hold."""

    class Who(models.TextChoices):
        NOBODY = "nobody", _("Only those for whom staff require it")
        STAFF = "staff", _("Those, and all staff")
        EVERYONE = "everyone", _("Everyone")

    second_factor_for = models.CharField(max_length=10, choices=Who, default=Who.NOBODY)
    makes_accounts = models.BooleanField(
        default=False, help_text="For new people whom the provider or the directory knows."
    )

    class Meta:
        verbose_name_plural = "sign-in policies"

    def __str__(self) -> str:
        return "Sign-in policy"

    @classmethod
    def current(cls) -> "SignInPolicy":
        return cls.objects.first() or cls(pk=1)
