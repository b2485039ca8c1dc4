from django.urls import path

from . import (
    filtering,
    folders,
    ignored_words,
    mail_accounts,
    mail_folders,
    mail_state,
    own_data,
    password,
    rules,
    tokens,
)

urlpatterns = [
    path("settings/", filtering.page, name="settings"),
    path("settings/accounts/", mail_accounts.page, name="mail-accounts"),
    path("settings/accounts/<int:account_id>/", mail_state.page, name="mail-account"),
    path("settings/accounts/<int:account_id>/live/", mail_state.live, name="mail-account-live"),
    path("settings/accounts/<int:account_id>/moving/", mail_accounts.set_moving, name="mail-account-moving"),
    path("settings/accounts/<int:account_id>/retry/", mail_accounts.retry, name="mail-account-retry"),
    path(
        "settings/accounts/<int:account_id>/password/",
        mail_accounts.change_password,
        name="mail-account-password",
    ),
    path(
        "settings/accounts/<int:account_id>/disconnect/",
        mail_accounts.disconnect,
        name="mail-account-disconnect",
    ),
    path("settings/accounts/<int:account_id>/folders/", mail_folders.page, name="mail-account-folders"),
    path("settings/accounts/folders/<int:remote_id>/pair/", mail_folders.pair, name="mail-account-pair"),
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
    path("settings/data/", own_data.page, name="own-data"),
    path("settings/data/download/", own_data.download, name="own-data-download"),
    path("settings/tokens/", tokens.page, name="api-tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
]
