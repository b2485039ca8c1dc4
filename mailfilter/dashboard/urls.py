from django.urls import include, path

from . import overview

urlpatterns = [
    path("", overview.overview, name="dashboard"),
    path("", include("mailfilter.dashboard.users_urls")),
]
