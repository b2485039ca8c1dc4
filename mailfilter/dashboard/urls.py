from django.urls import include, path

from . import overview, rules

urlpatterns = [
    path("", overview.overview, name="dashboard"),
    path("charts/<slug:name>.svg", overview.picture, name="dashboard-chart"),
    path("rules/", rules.rule_list, name="dashboard-rules"),
    path("rules/<int:rule_id>/delete/", rules.delete, name="dashboard-delete-rule"),
    path("", include("mailfilter.dashboard.users.urls")),
]
