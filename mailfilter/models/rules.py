from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from .choices import Category


class RuleEffect(models.TextChoices):
    ALLOW = "allow", _("Allow")
    BLOCK = "block", _("Block")
    FILE = "file", _("File in a folder")
    KEEP = "keep", _("Keep in the Inbox")
    PEOPLE = Category.PEOPLE.value, Category.PEOPLE.label
    UPDATES = Category.UPDATES.value, Category.UPDATES.label
    NEWSLETTERS = Category.NEWSLETTERS.value, Category.NEWSLETTERS.label
    LISTS = Category.LISTS.value, Category.LISTS.label


FILING_EFFECTS = (RuleEffect.FILE, RuleEffect.KEEP)
VERDICT_EFFECTS = (RuleEffect.ALLOW, RuleEffect.BLOCK)
KINDS_OF_EFFECT = (VERDICT_EFFECTS, FILING_EFFECTS, Category.values)
"""A rule chooses a verdict, a place or a category. A sender may have one rule of each kind."""
VERDICT_CHOICES = [(effect.value, effect.label) for effect in VERDICT_EFFECTS]
IS_CATEGORY = models.Q(effect__in=Category.values)
IS_FILING = models.Q(effect__in=[effect.value for effect in FILING_EFFECTS])


class RuleScope(models.TextChoices):
    ADDRESS = "address", _("Address")
    LIST = "list", _("Mailing list")
    DOMAIN = "domain", _("Domain")
    SUBJECT = "subject", _("Words in the subject")


class Rule(models.Model):
    """Overrides the model's verdict, folder or category for a sender or a subject, and teaches nothing."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        related_name="rules",
        db_index=False,
        help_text="Nobody, for a rule of the whole site.",
    )
    effect = models.CharField(max_length=12, choices=RuleEffect)
    scope = models.CharField(max_length=10, choices=RuleScope)
    value = models.CharField(max_length=254, help_text="In lower case.")
    folder = models.ForeignKey("Folder", models.CASCADE, null=True, related_name="rules")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "owner",
                "value",
                "scope",
                models.ExpressionWrapper(IS_FILING, models.BooleanField()),
                models.ExpressionWrapper(IS_CATEGORY, models.BooleanField()),
                name="rule_once_of_a_kind",
            ),
            models.CheckConstraint(
                condition=models.Q(effect="file", folder__isnull=False)
                | (~models.Q(effect="file") & models.Q(folder=None)),
                name="rule_has_folder_to_file",
            ),
            models.UniqueConstraint(
                fields=["value", "scope"], condition=models.Q(owner=None), name="site_rule_once"
            ),
        ]

    def __str__(self) -> str:
        return f"Rule {self.pk}"

    @property
    def is_site(self) -> bool:
        return self.owner_id is None

    @property
    def allows(self) -> bool:
        return self.effect == RuleEffect.ALLOW

    @property
    def is_filing(self) -> bool:
        return self.effect in FILING_EFFECTS

    @property
    def is_category(self) -> bool:
        return self.effect in Category.values

    @property
    def terms(self) -> dict[str, str | bool]:
        """What a message keeps of the rule that decided on arrival, since the rule may go."""
        terms: dict[str, str | bool] = {"effect": self.effect, "scope": self.scope, "value": self.value}
        return terms | {"is_site": True} if self.is_site else terms
