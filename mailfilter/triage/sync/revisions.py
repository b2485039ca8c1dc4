"""A user's change to a mail account. Its session notices the new revision, and begins again."""

from django.db.models import F

from mailfilter.models import MailAccount


def revise(account: MailAccount, **changes: object) -> None:
    MailAccount.objects.filter(pk=account.pk).update(**changes, revision=F("revision") + 1, retry_at=None)
    account.refresh_from_db()
