from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class RuleEffect(models.TextChoices):
    ALLOW = "allow", _("Allow")
    BLOCK = "block", _("Block")


class RuleScope(models.TextChoices):
    ADDRESS = "address", _("Address")
    LIST = "list", _("Mailing list")
    DOMAIN = "domain", _("Domain")


class Rule(models.Model):
    """Overrides the model's verdict for a sender, and teaches nothing."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="rules", db_index=False)
    effect = models.CharField(max_length=10, choices=RuleEffect)
    scope = models.CharField(max_length=10, choices=RuleScope)
    value = models.CharField(max_length=254, help_text="In lower case.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "value", "scope"], name="rule_once")]

    def __str__(self) -> str:
        return f"Rule {self.pk}"
