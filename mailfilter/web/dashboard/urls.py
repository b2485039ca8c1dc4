from django.urls import include, path

from . import log_files, overview, shared_model, site_rule_pages, verdicts

urlpatterns = [
    path("", overview.overview, name="dashboard"),
    path("charts/<slug:name>.svg", overview.picture, name="dashboard-chart"),
    path("verdicts/", verdicts.page, name="dashboard-verdicts"),
    path("verdicts.csv", log_files.verdicts, name="dashboard-verdicts-csv"),
    path("staff-actions.csv", log_files.staff_actions, name="dashboard-log-csv"),
    path("sign-ins.csv", log_files.sign_ins, name="dashboard-sign-ins-csv"),
    path("rules/", site_rule_pages.rule_list, name="dashboard-rules"),
    path("rules/<int:rule_id>/delete/", site_rule_pages.delete, name="dashboard-delete-rule"),
    path("sharing/", shared_model.page, name="dashboard-sharing"),
    path("sharing/turn/", shared_model.turn, name="dashboard-sharing-turn"),
    path(
        "sharing/<int:user_id>/leave-out/",
        shared_model.set_left_out,
        {"is_left_out": True},
        name="dashboard-leave-out",
    ),
    path(
        "sharing/<int:user_id>/let-back/",
        shared_model.set_left_out,
        {"is_left_out": False},
        name="dashboard-let-back",
    ),
    path("", include("mailfilter.web.dashboard.users.urls")),
]
