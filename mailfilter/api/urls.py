from django.urls import path, re_path
from django.views.generic import RedirectView

from . import docs, downloads, errors, exports, feedback, messages, model, tokens, verdicts

app_name = "api"

urlpatterns = [
    path("classify/", verdicts.Classify.as_view(), name="classify"),
    path("messages/", messages.MessageList.as_view(), name="messages"),
    path("messages/<int:message_id>/", messages.MessageDetail.as_view(), name="message"),
    path("messages/<int:message_id>/raw/", downloads.MessageRaw.as_view(), name="raw"),
    path(
        "messages/<int:message_id>/attachments/<int:number>/",
        downloads.MessageAttachment.as_view(),
        name="attachment",
    ),
    path("messages/<int:message_id>/feedback/", feedback.MessageFeedback.as_view(), name="feedback"),
    path("messages/<int:message_id>/explanation/", verdicts.MessageExplanation.as_view(), name="explanation"),
    path("export/", exports.Export.as_view(), name="export"),
    path("model/", model.ModelDetail.as_view(), name="model"),
    path("tokens/", tokens.TokenList.as_view(), name="tokens"),
    path("tokens/<int:token_id>/", tokens.TokenDetail.as_view(), name="token"),
    path("schema/", docs.Schema.as_view(), name="schema"),
    path("docs/", docs.page, name="docs"),
    path("docs/start.js", docs.script, name="docs-script"),
    path("", RedirectView.as_view(pattern_name="api:docs"), name="root"),
    re_path(r"", errors.unknown_route, name="unknown"),
]
