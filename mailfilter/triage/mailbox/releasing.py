"""A label given here moves the message into or out of Junk in the site's own Dovecot."""

from collections.abc import Collection

from django.conf import settings
from django.contrib.auth.models import User

from mailfilter.imap import doveadm
from mailfilter.mail.stamping import SEAL_FIELD
from mailfilter.models import Door, Label, Message, PendingMove, Place, RemoteCopy

from ..core import jobs
from .sources import seal_for

INBOX, JUNK = "INBOX", "Junk"
BATCH = 100


def note_relabelled(owner_id: int, messages: Collection[Message], door: str) -> None:
    """Labels that came from the server say where the mail is already."""
    if settings.DOVEADM_SOCKET and messages and door not in (Door.SPAMD, Door.IMAP, Door.IMPORT):
        PendingMove.objects.bulk_create(PendingMove(owner_id=owner_id, message=one) for one in messages)
        jobs.call(RELEASING, owner_id)


def _moving(owner_id: int) -> jobs.Steps:
    owner = User.objects.get(pk=owner_id)
    # A seal fits only this user's message, so trying a name that is not their login moves nothing.
    logins = {*owner.addresses.values_list("address", flat=True), owner.email} - {""} or {owner.username}
    for pending in PendingMove.objects.filter(owner=owner).select_related("message").order_by("pk")[:BATCH]:
        if settings.DOVEADM_SOCKET and (folders := _route(pending.message)):
            seal = seal_for(owner_id, pending.message.digest)
            for login in sorted(logins):
                doveadm.move(settings.DOVEADM_SOCKET, login, *folders, SEAL_FIELD, seal)
        pending.delete()
        yield


RELEASING = jobs.Job("release", PendingMove.objects.all, _moving, subject_field="owner_id")


def _route(message: Message) -> tuple[str, str] | None:
    """From where to where, by how the message stands now."""
    synced = RemoteCopy.objects.filter(message=message)
    # A connected account makes its own moves, and would take ours for a label that was just withdrawn.
    if (synced.filter(remote_folder__account__is_moving=True) if message.label else synced).exists():
        return None
    if message.label == Label.SPAM or message.place == Place.SPAM:
        return INBOX, JUNK
    return (JUNK, INBOX) if message.label or message.place != Place.TRASH else None
