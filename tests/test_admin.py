from django.contrib import admin
from django.urls import reverse

from mailfilter.models import Door, Folder, StaffAction
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver, make_mail


def test_no_admin_page_shows_anything_of_a_users_mail(owner, outsider, client):
    message = deliver(owner, make_mail("confidential", "confidential", "confidential@example.com"))
    correcting.move(owner, [message.pk], Folder.objects.create(owner=owner, name="confidential"), Door.WEB)
    learn_all(owner.pk)
    issue_token(owner, "phone")
    client.force_login(outsider)
    pages = []
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages.append(reverse(f"{name}_changelist"))
        for row in model.objects.all():
            pages += [reverse(f"{name}_{view}", args=[row.pk]) for view in ("change", "delete", "history")]
    responses = [client.get(page) for page in pages]
    assert sum(response.status_code == 200 for response in responses) > 10
    assert not any(b"confidential" in response.content for response in responses)


def test_deleting_a_user_takes_their_mail_and_model(owner, outsider, client):
    correcting.move(
        owner, [deliver(owner, make_mail()).pk], Folder.objects.create(owner=owner, name="A"), Door.WEB
    )
    learn_all(owner.pk)
    client.force_login(outsider)
    client.post(reverse("admin:auth_user_delete", args=[owner.pk]), {"post": "yes"})
    assert not owner.messages.exists() and not owner.classifiers.exists()


def test_an_admin_cannot_choose_another_users_password(owner, outsider, client):
    client.force_login(outsider)
    form = {"password1": "a way in 123", "password2": "a way in 123", "usable_password": "true"}
    assert client.post(reverse("admin:auth_user_password_change", args=[owner.pk]), form).status_code == 403


def test_deleting_follows_the_dashboards_rules_and_is_logged(owner, outsider, client):
    client.force_login(outsider)
    client.post(reverse("admin:auth_user_delete", args=[outsider.pk]), {"post": "yes"})
    selection = {"action": "delete_selected", "_selected_action": [owner.pk], "post": "yes"}
    client.post(reverse("admin:auth_user_changelist"), selection)
    assert list(type(owner).objects.all()) == [outsider]
    assert list(StaffAction.objects.values_list("kind", "user_name")) == [("delete", "owner")]


def test_an_admin_cannot_add_a_user_with_a_password_of_their_choice(outsider, client):
    client.force_login(outsider)
    assert client.get(reverse("admin:auth_user_add")).status_code == 403


def test_an_admin_can_neither_divert_mail_nor_give_up_their_own_role(owner, outsider, client):
    client.force_login(outsider)
    form = {"first_name": "Changed", "email": "a@example.com", "username": "a"}
    form |= {"date_joined_0": "2026-01-01", "date_joined_1": "00:00"}
    client.post(reverse("admin:auth_user_change", args=[outsider.pk]), form)
    outsider.refresh_from_db()
    assert (outsider.first_name, outsider.username, outsider.email) == ("Changed", "outsider", "")
    assert outsider.is_superuser and outsider.is_staff and outsider.is_active
