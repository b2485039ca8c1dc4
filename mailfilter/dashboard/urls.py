from django.urls import include, path

from . import overview

urlpatterns = [
    path("", overview.overview, name="dashboard"),
    path("charts/<slug:name>.svg", overview.picture, name="dashboard-chart"),
    path("", include("mailfilter.dashboard.users.urls")),
]
