from django.contrib import admin
from django.urls import include, path, re_path

from mailfilter.api.errors import unknown_route
from mailfilter.web.dashboard import probes

urlpatterns = [
    re_path(r"^healthz/?$", probes.healthz),
    re_path(r"^metrics/?$", probes.metrics),
    path("admin/", admin.site.urls),
    path("dashboard/", include("mailfilter.web.dashboard.urls")),
    path("api/v1/", include("mailfilter.api.urls")),
    re_path(r"^api/", unknown_route),
    path("", include("mailfilter.web.urls")),
]
