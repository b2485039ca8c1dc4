from django.urls import path, re_path

from mailfilter.models import Category

from .lab.views import lab_page
from .model import urls as model_urls
from .navigation import LISTS, VIEWS
from .settings import urls as settings_urls
from .signin import urls as signin_urls
from .views import (
    contents,
    corrections,
    digest_links,
    first_questions,
    history,
    imports,
    lists,
    opening,
    reader,
    samples,
    selections,
    senders,
    words,
)

urlpatterns = [
    path("", lists.home, name="home"),
    *signin_urls.urlpatterns,
    path("not-spam/<str:key>/", digest_links.rescue, name="digest-rescue"),
    re_path(rf"^(?P<place>{'|'.join(LISTS)})/$", lists.mail_list, name="list"),
    re_path(rf"^(?P<name>{'|'.join(VIEWS)})/$", lists.view, name="view"),
    re_path(rf"^inbox/(?P<category>{'|'.join(Category.values)})/$", lists.tab, name="tab"),
    path("folders/<int:folder_id>/", lists.folder, name="folder"),
    path("search/", lists.search, name="search"),
    path("start/", first_questions.page, name="start"),
    path("start/<int:message_id>/", first_questions.answer, name="answer"),
    path("live/", lists.live, name="live"),
    path("messages/act/", selections.act, name="act"),
    path("actions/<int:action_id>/messages/", lists.moved, name="moved"),
    path("actions/<int:action_id>/dismiss/", corrections.dismiss, name="dismiss"),
    path("messages/<int:message_id>/", reader.message_page, name="message"),
    path("messages/<int:message_id>/text/", reader.whole_text, name="message-text"),
    path("messages/<int:message_id>/html/", contents.formatted, name="message-html"),
    path("messages/<int:message_id>/raw/", contents.original, name="message-raw"),
    path(
        "messages/<int:message_id>/attachments/<int:number>/", contents.attachment, name="message-attachment"
    ),
    path("messages/<int:message_id>/learned/", reader.once_learned, name="message-learned"),
    path("messages/<int:message_id>/settled/", opening.once_settled, name="message-settled"),
    path("actions/latest/undo/", corrections.undo_latest, name="undo-latest"),
    path("actions/<int:action_id>/undo/", corrections.undo, name="undo"),
    path("actions/<int:action_id>/learned/", corrections.once_learned, name="action-learned"),
    path("messages/<int:message_id>/word/", words.beside_message, name="message-word"),
    path("messages/<int:message_id>/file/<int:folder_id>/", corrections.accept_folder, name="accept-folder"),
    path("messages/<int:message_id>/always/", senders.always_in_category, name="always-in-category"),
    path("messages/<int:message_id>/unsubscribe/", senders.unsubscribe, name="unsubscribe"),
    path("senders/", senders.senders_page, name="senders"),
    path("senders/mail/", lists.sender_mail, name="sender-mail"),
    path("senders/act/", senders.act, name="sender-act"),
    path("word/", words.word_page, name="word"),
    path("lessons/<int:lesson_id>/withdraw/", words.withdraw, name="withdraw-lesson"),
    path("history/", history.history_page, name="history"),
    path("history/actions/<int:action_id>/", history.entry_page, name="history-entry"),
    path("history/imports/<int:import_id>/", history.import_page, name="history-import"),
    path("history/rebuild/", history.rebuild, name="rebuild-model"),
    path("history/reset/", history.reset, name="reset-model"),
    path("model/lab/", lab_page, name="lab"),
    path("imports/", imports.upload_page, name="upload"),
    path("imports/<int:import_id>/", imports.import_page, name="import"),
    path("imports/<int:import_id>/start/", imports.start, name="start-import"),
    path("imports/<int:import_id>/remove/", imports.remove, name="remove-import"),
    path("export/", contents.export_mail, name="export"),
    path("samples/add/", samples.add, name="add-samples"),
    path("samples/remove/", samples.remove, name="remove-samples"),
    *model_urls.urlpatterns,
    *settings_urls.urlpatterns,
]
