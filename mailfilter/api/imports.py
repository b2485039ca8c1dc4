"""Uploading a mailbox file, following its import and removing it."""

from typing import IO, Any, cast

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.mail.errors import NotMail
from mailfilter.mail.refusals import Refusal
from mailfilter.models import Label, MailImport, TakenFor
from mailfilter.triage.transfer.removing import removal_of, request_removal
from mailfilter.triage.transfer.survey import by_position
from mailfilter.triage.transfer.uploads import confirm, upload

from .authentication import owned, owner_of
from .errors import refusal
from .fields import ChoiceOrNull
from .inputs import Input


class ProblemSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    reason = serializers.CharField()
    code = serializers.CharField(default="", help_text="Names the reason. Empty if 1.0.0 stored the problem.")
    values = serializers.DictField(default=dict, help_text="What the reason quotes, such as `limit_bytes`.")


class ImportFolderSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Empty for mail that is in no folder.")
    messages = serializers.IntegerField()
    taken_for = serializers.ChoiceField(TakenFor.choices)
    into = serializers.CharField(help_text="Your folder, where it is taken for one.")


class DisagreementSerializer(serializers.Serializer[Any]):
    label = serializers.ChoiceField(Label.choices)  # type: ignore[assignment]
    checked = serializers.IntegerField(help_text="A sample of the messages that came with this label.")
    contradicted = serializers.IntegerField(help_text="Those of them whose score leans the other way.")


class ImportSerializer(serializers.ModelSerializer[MailImport]):
    disagreement = DisagreementSerializer(
        read_only=True, allow_null=True, help_text="Set if the model contradicts many of its labels."
    )
    warning = serializers.CharField(read_only=True, help_text="What `disagreement` means, and what to do.")
    label = ChoiceOrNull(Label.choices, help_text="Given to every message.")  # type: ignore[assignment]
    problems = ProblemSerializer(many=True, read_only=True, help_text="The first refusals.")
    folders = ImportFolderSerializer(
        many=True, read_only=True, allow_null=True, help_text="Null until the mail has been counted."
    )

    class Meta:
        model = MailImport
        fields = read_only_fields = [
            *("id", "name", "door", "label", "label_by_folder", "status", "created_at"),
            *("imported", "duplicates", "labelled", "refused", "over_quota", "problems", "missed_labels"),
            *("keep_folders", "folders", "total", "skipped", "disagreement", "warning"),
        ]


class RemovalSerializer(serializers.Serializer[Any]):
    deleted = serializers.IntegerField(help_text="Messages that it alone brought.")
    kept = serializers.IntegerField(
        help_text="Messages that another import, an account or a delivery also brought."
    )


class UploadQuery(Input):
    name = serializers.CharField(max_length=200, default="upload", help_text="The file's name.")
    label = serializers.ChoiceField(  # type: ignore[assignment]
        Label.choices, required=False, help_text="Give this label to every message."
    )
    label_by_folder = serializers.BooleanField(default=False, help_text="Learn from how the mail is sorted.")
    keep_folders = serializers.BooleanField(
        default=False, help_text="As `label_by_folder`, and keep folders and Archive."
    )
    preview = serializers.BooleanField(
        default=False,
        help_text="Stop at the status `preview`, with `folders` filled in, until it is started.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "label" in attrs and attrs["label_by_folder"]:
            raise serializers.ValidationError({"label": "Give this or `label_by_folder`, not both."})
        if "label" in attrs and attrs["keep_folders"]:
            raise serializers.ValidationError({"label": "Give this or `keep_folders`, not both."})
        return attrs


class ImportStartInput(Input):
    take = serializers.DictField(
        child=serializers.CharField(max_length=200),
        default=dict,
        help_text="By folder name, a new `taken_for`, or `folder:NAME` for one of your folders.",
    )


@extend_schema_view(get=extend_schema(summary="List imports"))
class ImportList(generics.ListAPIView[MailImport]):
    serializer_class = ImportSerializer

    def get_queryset(self) -> QuerySet[MailImport]:
        return MailImport.objects.filter(owner=owner_of(self.request))

    @extend_schema(
        summary="Upload a mailbox file",
        parameters=[UploadQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={
            202: OpenApiResponse(ImportSerializer, "Stored; the worker will import it."),
            409: refusal("Too many uploads are waiting."),
        },
    )
    def post(self, request: Request) -> Response:
        """The body is the file itself, of any kind that the upload page takes."""
        query = UploadQuery.from_query(request)
        if request.stream is None or request.content_type.startswith("multipart/form-data"):
            raise NotMail.of(Refusal.NO_FILE_IN_BODY)
        file = (query.pop("name"), cast(IO[bytes], request.stream))
        mail_import = upload(owner_of(request), [file], **query)
        mail_import.refresh_from_db()
        location = reverse("api:import", args=[mail_import.pk])
        return Response(ImportSerializer(mail_import).data, status=202, headers={"Location": location})


class ImportDetail(APIView):
    @extend_schema(summary="See how far an import has come", responses=ImportSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        return Response(ImportSerializer(owned(request, MailImport, import_id)).data)

    @extend_schema(
        summary="Remove an import, with the mail that it alone brought and all that it taught",
        responses={
            204: OpenApiResponse(description="Removed."),
            202: OpenApiResponse(description="The worker will remove it."),
            409: refusal("It has not finished."),
        },
    )
    def delete(self, request: Request, import_id: int) -> Response:
        return Response(status=204 if request_removal(owned(request, MailImport, import_id)) else 202)


class ImportStart(APIView):
    @extend_schema(
        summary="Start an import that waits at its preview",
        request=ImportStartInput,
        responses={
            202: ImportSerializer,
            409: refusal("It is not at its preview, or a choice is impossible."),
        },
    )
    def post(self, request: Request, import_id: int) -> Response:
        mail_import = owned(request, MailImport, import_id)
        confirm(mail_import, by_position(mail_import, ImportStartInput.from_body(request)["take"]))
        mail_import.refresh_from_db()
        return Response(ImportSerializer(mail_import).data, status=202)


class ImportRemoval(APIView):
    @extend_schema(summary="See what removing an import would delete and keep", responses=RemovalSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        return Response(RemovalSerializer(removal_of(owned(request, MailImport, import_id))).data)
