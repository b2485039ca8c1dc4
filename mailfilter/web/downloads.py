"""Originals, attachments and mbox files, as the same safe download through every door."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from mailfilter.mail.downloads import DOWNLOAD_HEADERS, original_file
from mailfilter.models import Message
from mailfilter.triage.classifier.reading import open_message, original_bytes
from mailfilter.triage.transfer.exporting import MBOX_TYPE, Export


def original_download(message: Message) -> HttpResponse:
    file = original_file(message.subject, original_bytes(message))
    return _download(file.name, file.content, file.content_type)


def attachment_download(message: Message, number: int) -> HttpResponse:
    """Attachments are numbered from 1."""
    attachments = open_message(message).attachments
    if not 1 <= number <= len(attachments):
        raise Http404
    file = attachments[number - 1]
    return _download(file.name, file.content, "application/octet-stream")


def mbox_download(mbox: Export, method: str | None) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        mbox.entries if method == "GET" else [],
        content_type=MBOX_TYPE,
        headers={"Content-Disposition": content_disposition_header(True, mbox.file_name)},
    )


def _download(name: str, content: bytes, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(
        content, content_type, headers=DOWNLOAD_HEADERS | {"Content-Disposition": disposition}
    )
