from django.contrib import admin
from django.urls import include, path, re_path

from mailfilter.api.errors import unknown_route
from mailfilter.web.dashboard import probes
from mailfilter.web.signin.passwords import Login

urlpatterns = [
    re_path(r"^healthz/?$", probes.healthz),
    re_path(r"^metrics/?$", probes.metrics),
    # In place of the admin's own, which would not ask for a second factor.
    path("admin/login/", Login.as_view(next_page="admin:index")),
    path("admin/", admin.site.urls),
    path("dashboard/", include("mailfilter.web.dashboard.urls")),
    path("api/v1/", include("mailfilter.api.urls")),
    re_path(r"^api/", unknown_route),
    path("", include("mailfilter.web.urls")),
]
