"""The list of users, one user's page, and the log. They show counts, and nothing of anyone's mail."""

from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Address, Message, StaffAction, StaffActionKind
from mailfilter.triage.accounts import site_mail, staffing
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.core.errors import Refused

from ...forms import posted
from ...paging import paged
from ..pages import StaffRequest, show, staff_only
from .forms import AddressesForm, NewUserForm, QuotaForm
from .pages import done, hand_over

LATEST_ENTRIES = 10


@staff_only
def user_list(request: StaffRequest) -> HttpResponse:
    form = NewUserForm(posted(request))
    if form.is_valid():
        is_staff = form.cleaned_data["role"] == "staff"
        name, address = form.cleaned_data["name"], form.cleaned_data["invite_at"]
        try:
            user, key = staffing.add_user(request.user, name, is_staff=is_staff, address=address)
            return hand_over(request, user, key, by_mail=bool(address), is_invitation=True)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    if not request.user.is_superuser:
        del form.fields["role"]
    if not site_mail.can_send():
        del form.fields["invite_at"]
    users = User.objects.select_related("profile").order_by("username")
    if search := fold(request.GET.get("q", "")).replace("\0", "").strip()[:254]:
        owners = Address.objects.filter(address__contains=search).values("owner")
        users = users.filter(Q(username__icontains=search) | Q(pk__in=owners))
    entries = StaffAction.objects.order_by("-pk")[:LATEST_ENTRIES]
    return show(request, "users", form=form, page=paged(request, users), search=search, entries=entries)


@staff_only
@require_safe
def log(request: StaffRequest) -> HttpResponse:
    return show(request, "users_log", page=paged(request, StaffAction.objects.order_by("-pk")))


@staff_only
@require_safe
def user_page(request: StaffRequest, user_id: int) -> HttpResponse:
    return _show_user(request, get_object_or_404(User, pk=user_id))


@staff_only
@require_POST
def set_addresses(request: StaffRequest, user_id: int) -> HttpResponse:
    user, form = get_object_or_404(User, pk=user_id), AddressesForm(request.POST)
    if form.is_valid():
        try:
            staffing.set_addresses(request.user, user, form.cleaned_data["addresses"])
            return done(request, user, _("The addresses are saved."))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _show_user(request, user, addresses_form=form)


@staff_only
@require_POST
def set_quota(request: StaffRequest, user_id: int) -> HttpResponse:
    user, form = get_object_or_404(User, pk=user_id), QuotaForm(request.POST)
    if form.is_valid():
        try:
            staffing.set_quota(request.user, user, form.quota_bytes)
            return done(request, user, _("The quota is saved."))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _show_user(request, user, quota_form=form)


def _show_user(request: StaffRequest, user: User, **forms: object) -> HttpResponse:
    classifier = classifier_of(user.pk)
    profile = classifier.owner.profile
    addresses = Address.objects.filter(owner=user).order_by("pk").values_list("address", flat=True)
    quota = (
        "" if profile.quota_bytes is None else f"{profile.quota_bytes / MEGABYTE:.3f}".rstrip("0").rstrip(".")
    )
    context = {
        "account": user,
        "profile": profile,
        "classifier": classifier,
        "has_second_factor": Authenticator.objects.filter(user=user).exists(),
        "sign_ins": user.sign_ins.order_by("-pk")[:LATEST_ENTRIES],
        "message_count": Message.objects.filter(owner=user).count(),
        "refusals": {kind.value: staffing.refusal(request.user, user, kind) for kind in StaffActionKind},
        "addresses_form": AddressesForm(initial={"addresses": "\n".join(addresses)}),
        "quota_form": QuotaForm(initial={"megabytes": quota}),
        "entries": StaffAction.objects.filter(user=user).order_by("-pk")[:LATEST_ENTRIES],
    }
    return show(request, "users_one", **context | forms)
