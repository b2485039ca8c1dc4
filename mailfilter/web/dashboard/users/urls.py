from django.urls import path

from . import confirming, sheets, sign_ins, views

_SLUGS = {kind: kind.replace("_", "-") for kind in confirming.CONFIRMATIONS}

urlpatterns = [
    path("users/", views.user_list, name="dashboard-users"),
    path("users/log/", views.log, name="dashboard-log"),
    path("users/sign-ins/", sign_ins.page, name="dashboard-sign-ins"),
    path("users/file/", sheets.from_file, name="dashboard-users-file"),
    path("users/<int:user_id>/", views.user_page, name="dashboard-user"),
    path("users/<int:user_id>/addresses/", views.set_addresses, name="dashboard-user-addresses"),
    path("users/<int:user_id>/quota/", views.set_quota, name="dashboard-user-quota"),
    *(
        path(
            f"users/<int:user_id>/{slug}/", confirming.confirm, {"kind": kind}, name=f"dashboard-user-{slug}"
        )
        for kind, slug in _SLUGS.items()
    ),
]
