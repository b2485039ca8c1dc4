from django.urls import include, path

from . import overview, rules, sharing, verdicts

urlpatterns = [
    path("", overview.overview, name="dashboard"),
    path("charts/<slug:name>.svg", overview.picture, name="dashboard-chart"),
    path("verdicts/", verdicts.page, name="dashboard-verdicts"),
    path("rules/", rules.rule_list, name="dashboard-rules"),
    path("rules/<int:rule_id>/delete/", rules.delete, name="dashboard-delete-rule"),
    path("sharing/", sharing.page, name="dashboard-sharing"),
    path("sharing/turn/", sharing.turn, name="dashboard-sharing-turn"),
    path(
        "sharing/<int:user_id>/leave-out/",
        sharing.set_left_out,
        {"is_left_out": True},
        name="dashboard-leave-out",
    ),
    path(
        "sharing/<int:user_id>/let-back/",
        sharing.set_left_out,
        {"is_left_out": False},
        name="dashboard-let-back",
    ),
    path("", include("mailfilter.web.dashboard.users.urls")),
]
