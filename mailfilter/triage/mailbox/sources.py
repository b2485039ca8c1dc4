"""Knowing a message again, in whatever form it comes, and keeping note of who brought it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from mailfilter.mail.identity import digest_of, old_digests
from mailfilter.models import (
    DigestAlias,
    Direction,
    Feedback,
    Lesson,
    MailImport,
    Message,
    Profile,
    RemoteCopy,
    Source,
)

from ..classifier.reading import Incoming


def recognised(owner_id: int, mails: Sequence[Incoming]) -> list[Incoming]:
    """Each with the digest by which this user's mail knows it."""
    if not _has_old_digests(owner_id):
        return list(mails)
    digests = _known_digests(owner_id, [[*old_digests(mail.raw), mail.digest] for mail in mails])
    return [replace(mail, digest=digest) for mail, digest in zip(mails, digests, strict=True)]


def known_digest(owner_id: int, raw: bytes) -> str:
    old = old_digests(raw) if _has_old_digests(owner_id) else []
    return _known_digests(owner_id, [[*old, digest_of(raw)]])[0]


def note_sources(
    owner_id: int,
    labels: Mapping[str, str],
    door: str,
    mail_import: MailImport | None,
    directions: Mapping[str, Collection[str]],
) -> None:
    """`labels` has each message's digest, with the label that it came with or none."""
    noted = Source.objects.filter(owner_id=owner_id, digest__among=labels)
    # The import is compared here, or the database might go through all its rows to find these.
    here = (door, mail_import.pk if mail_import else None)
    known = {one.digest: one for one in noted if (one.door, one.mail_import_id) == here}
    for digest, source in known.items():
        direction = _strongest([*directions[digest], "" if source.is_deleted else source.direction])
        if source.is_deleted or labels[digest] not in ("", source.label) or direction != source.direction:
            source.direction = direction
            source.label, source.is_deleted = labels[digest] or source.label, False
            source.save(update_fields=["label", "is_deleted", "direction"])
    Source.objects.bulk_create(
        Source(
            owner_id=owner_id,
            digest=digest,
            door=door,
            mail_import=mail_import,
            label=label,
            direction=_strongest(directions[digest]),
        )
        for digest, label in labels.items()
        if digest not in known
    )


def drop_sources(owner_id: int, digests: Collection[str]) -> None:
    """Of deleted messages. Those that left a lesson keep theirs, so that it goes with the last import."""
    taught = Lesson.objects.filter(classifier__owner_id=owner_id, digest__among=digests)
    pending = Feedback.objects.filter(classifier__owner_id=owner_id, digest__among=digests, learned_at=None)
    kept = {*taught.values_list("digest", flat=True), *pending.values_list("digest", flat=True)}
    Source.objects.filter(owner_id=owner_id, digest__among=set(digests) - kept).delete()
    Source.objects.filter(owner_id=owner_id, digest__among=kept).update(is_deleted=True)


def _strongest(directions: Collection[str]) -> str:
    return next((one for one in (Direction.RECEIVED, Direction.SENT) if one in directions), Direction.UNKNOWN)


def _has_old_digests(owner_id: int) -> bool:
    return Profile.objects.filter(pk=owner_id, has_old_digests=True).exists()


def _known_digests(owner_id: int, candidates: list[list[str]]) -> list[str]:
    """The first of each list that is in use, or else the last. So each of two twins is found as itself."""
    wanted = {digest for digests in candidates for digest in digests}
    aliases = DigestAlias.objects.filter(owner_id=owner_id, digest__among=wanted)
    known = dict(aliases.values_list("digest", "stored_digest"))
    for rows in (
        Message.objects.filter(owner_id=owner_id),
        Feedback.objects.filter(classifier__owner_id=owner_id),
        RemoteCopy.objects.filter(remote_folder__account__owner_id=owner_id),
    ):
        known |= {
            digest: digest for digest in rows.filter(digest__among=wanted).values_list("digest", flat=True)
        }
    return [next(filter(None, map(known.get, digests)), digests[-1]) for digests in candidates]
