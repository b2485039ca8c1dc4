from django.urls import path

from . import filtering, folders, ignored_words, password, rules, tokens

urlpatterns = [
    path("settings/", filtering.page, name="settings"),
    path("settings/folders/", folders.page, name="folders"),
    path("settings/folders/create/", folders.create, name="create-folder"),
    path("settings/folders/<int:folder_id>/rename/", folders.rename, name="rename-folder"),
    path("settings/folders/<int:folder_id>/delete/", folders.delete, name="delete-folder"),
    path("settings/rules/", rules.page, name="rules"),
    path("settings/rules/add/", rules.add, name="add-rule"),
    path("settings/rules/<int:rule_id>/delete/", rules.delete, name="delete-rule"),
    path("settings/words/", ignored_words.page, name="ignored-words"),
    path("settings/words/ignore/", ignored_words.ignore, name="ignore-word"),
    path("settings/password/", password.page, name="password"),
    path("settings/tokens/", tokens.page, name="api-tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
]
