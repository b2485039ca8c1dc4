"""The shared model. The site's counts always equal the sum of its users' parts.

Users are named by plain ids, so that a part outlives its user until it has been subtracted.
"""

from django.db import models


class SharedSums(models.Model):
    spam_labels = models.BigIntegerField(default=0)
    ham_labels = models.BigIntegerField(default=0)
    spam_total = models.BigIntegerField(default=0, help_text="Over the tokens that several users have.")
    ham_total = models.BigIntegerField(default=0, help_text="Likewise.")

    class Meta:
        abstract = True


class SharedModel(SharedSums):
    """There is one row at most. It is the lock on all of these tables, taken after a classifier's."""

    is_on = models.BooleanField(default=False)
    version = models.PositiveBigIntegerField(default=0)
    largest = models.JSONField(default=list, help_text="The id, size and totals of the few largest parts.")

    def __str__(self) -> str:
        return "The shared model"


class Sharer(SharedSums):
    """The sums over one user's part."""

    owner_id = models.BigIntegerField(primary_key=True)
    size = models.BigIntegerField(default=0, db_index=True, help_text="The sum of all its counts.")

    def __str__(self) -> str:
        return f"Sharer {self.pk}"


class SharedPart(models.Model):
    """One user's counts of a token, as they were last added to the site's."""

    pk = models.CompositePrimaryKey("owner_id", "token")
    owner_id = models.BigIntegerField()
    token = models.TextField()
    spam = models.BigIntegerField()
    ham = models.BigIntegerField()

    def __str__(self) -> str:
        return f"A shared count of user {self.owner_id}"


class SharedCount(models.Model):
    token = models.TextField(primary_key=True)
    spam = models.BigIntegerField()
    ham = models.BigIntegerField()
    users = models.PositiveIntegerField()
    id_sum = models.BigIntegerField(help_text="Of those users, so that the only one can be found.")

    def __str__(self) -> str:
        return "A shared count"


class SharedChange(models.Model):
    """Tokens whose counts have changed for a user, and wait to be shared.

    `is_everything` with no tokens stands for the user's whole part, and with tokens for a batch of it.
    """

    owner_id = models.BigIntegerField(db_index=True)
    tokens = models.TextField(blank=True, help_text="One a line.")
    is_everything = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Shared change {self.pk}"
