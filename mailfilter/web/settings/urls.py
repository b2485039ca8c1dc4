from django.urls import path

from . import (
    filtering,
    folders,
    ignored_words,
    mail_accounts,
    mail_folders,
    mail_sign_in,
    mail_state,
    opting_out,
    own_data,
    password,
    rule_pages,
    tokens,
)

urlpatterns = [
    path("settings/", filtering.page, name="settings"),
    path("settings/accounts/", mail_accounts.page, name="mail-accounts"),
    path("settings/accounts/preset/", mail_accounts.preset, name="mail-account-preset"),
    path("settings/accounts/sign-in/", mail_sign_in.begin, name="mail-account-sign-in"),
    path("settings/accounts/signed-in/", mail_sign_in.come_back, name="mail-account-signed-in"),
    path("settings/accounts/code/", mail_sign_in.device_code, name="mail-account-code"),
    path(
        "settings/accounts/<int:account_id>/server/", mail_accounts.change_server, name="mail-account-server"
    ),
    path("settings/accounts/<int:account_id>/", mail_state.page, name="mail-account"),
    path("settings/accounts/<int:account_id>/live/", mail_state.live, name="mail-account-live"),
    path("settings/accounts/<int:account_id>/moving/", mail_accounts.set_moving, name="mail-account-moving"),
    path(
        "settings/accounts/<int:account_id>/categories/",
        mail_folders.file_categories,
        name="mail-account-categories",
    ),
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
    path("settings/accounts/<int:account_id>/roles/", mail_folders.choose_roles, name="mail-account-roles"),
    path(
        "settings/accounts/<int:account_id>/folders/<int:folder_id>/forget/",
        mail_folders.forget_pairing,
        name="mail-account-forget-pairing",
    ),
    path(
        "settings/accounts/folders/<int:remote_id>/moves/", mail_state.answer_moves, name="mail-account-moves"
    ),
    path("settings/accounts/folders/<int:remote_id>/pair/", mail_folders.pair, name="mail-account-pair"),
    path("settings/folders/", folders.page, name="folders"),
    path("settings/folders/create/", folders.create, name="create-folder"),
    path("settings/folders/<int:folder_id>/rename/", folders.rename, name="rename-folder"),
    path("settings/folders/<int:folder_id>/delete/", folders.delete, name="delete-folder"),
    path("settings/rules/", rule_pages.page, name="rules"),
    path("settings/rules/add/", rule_pages.add, name="add-rule"),
    path("settings/rules/<int:rule_id>/delete/", rule_pages.delete, name="delete-rule"),
    path("settings/words/", ignored_words.page, name="ignored-words"),
    path("settings/words/ignore/", ignored_words.ignore, name="ignore-word"),
    path("settings/sharing/", opting_out.page, name="sharing"),
    path("settings/sharing/dismiss/", opting_out.dismiss, name="dismiss-sharing"),
    path("settings/password/", password.page, name="password"),
    path("settings/data/", own_data.page, name="own-data"),
    path("settings/data/download/", own_data.download, name="own-data-download"),
    path("settings/tokens/", tokens.page, name="api-tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
]
