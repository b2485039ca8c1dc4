"""Knowing a message again, in whatever form it comes, and keeping note of who brought it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from django.utils.crypto import constant_time_compare, salted_hmac

from mailfilter.mail.identity import digest_before_delivery, digest_of, old_digests, sealed_digest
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
from ..core.plain_sql import fetch, fetch_among

_SEAL_LENGTH = 32
_HAS_OLD_DIGESTS = f"SELECT 1 FROM {Profile._meta.db_table} WHERE user_id = %s AND has_old_digests"
_SOURCES = f"SELECT id, door, mail_import_id FROM {Source._meta.db_table} WHERE owner_id = %s"


def recognised(owner_id: int, mails: Sequence[Incoming]) -> list[Incoming]:
    """Each with the digest by which this user's mail knows it."""
    has_old = _has_old_digests(owner_id)
    candidates = [_candidates(owner_id, mail.raw, mail.digest, has_old) for mail in mails]
    if all(len(set(digests)) == 1 for digests in candidates):
        digests = [digests[0] for digests in candidates]
    else:
        digests = _known_digests(owner_id, candidates)
    return [replace(mail, digest=digest) for mail, digest in zip(mails, digests, strict=True)]


def known_digest(owner_id: int, raw: bytes) -> str:
    candidates = _candidates(owner_id, raw, digest_of(raw), _has_old_digests(owner_id))
    return _known_digests(owner_id, [candidates])[0]


def seal_for(owner_id: int, digest: str) -> str:
    """Proves, when it comes back, that we passed this very message on to this user."""
    return salted_hmac("mailfilter.seal", f"{owner_id}:{digest}", algorithm="sha256").hexdigest()[
        :_SEAL_LENGTH
    ]


def _is_sealed_for(owner_id: int, seals: str, digest: str) -> bool:
    """Mail for a shared address has the seals of all its users, one after another."""
    own, starts = seal_for(owner_id, digest), range(0, len(seals), _SEAL_LENGTH)
    return any(constant_time_compare(seals[start : start + _SEAL_LENGTH], own) for start in starts)


def note_sources(
    owner_id: int,
    labels: Mapping[str, str],
    door: str,
    mail_import: MailImport | None,
    directions: Mapping[str, Collection[str]],
    passed_on: Collection[str],
) -> None:
    """`labels` has each message's digest, with the label that it came with or none."""
    noted = fetch_among(_SOURCES, owner_id, column="digest", values=labels)
    # The import is compared here, or the database might go through all its rows to find these.
    here = (door, mail_import.pk if mail_import else None)
    ids = [source_id for source_id, *way in noted if tuple(way) == here]
    known = {one.digest: one for one in Source.objects.filter(pk__among=ids)} if ids else {}
    if kept_only_here := [
        one.pk for one in known.values() if one.was_passed_on and one.digest not in passed_on
    ]:
        Source.objects.filter(pk__among=kept_only_here).update(was_passed_on=False)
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
            was_passed_on=digest in passed_on,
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
    return bool(fetch(_HAS_OLD_DIGESTS, owner_id))


def _candidates(owner_id: int, raw: bytes, digest: str, has_old: bool) -> list[str]:
    """The digests under which it may be stored. The last is the one that it gets if it is new."""
    own = [*(old_digests(raw) if has_old else []), digest]
    if (sealed := sealed_digest(raw)) and _is_sealed_for(owner_id, *sealed):
        return [*own, sealed[1]]
    return [*own, digest_before_delivery(raw) or digest, digest]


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
