from django.urls import path

from . import users, users_deeds

_SLUGS = {kind: kind.replace("_", "-") for kind in users_deeds.DEEDS}

urlpatterns = [
    path("users/", users.user_list, name="dashboard-users"),
    path("users/log/", users.log, name="dashboard-log"),
    path("users/<int:user_id>/", users.user_page, name="dashboard-user"),
    path("users/<int:user_id>/addresses/", users.set_addresses, name="dashboard-user-addresses"),
    path("users/<int:user_id>/quota/", users.set_quota, name="dashboard-user-quota"),
    *(
        path(
            f"users/<int:user_id>/{slug}/", users_deeds.confirm, {"kind": kind}, name=f"dashboard-user-{slug}"
        )
        for kind, slug in _SLUGS.items()
    ),
]
