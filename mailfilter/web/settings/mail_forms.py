"""A mail account's details, read as people type or paste them."""

import unicodedata
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.validators import validate_domain_name, validate_ipv46_address
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from mailfilter.imap.errors import Cause, ImapFailure
from mailfilter.imap.presets import preset_for
from mailfilter.models import MailAccount
from mailfilter.triage.core.errors import Refused

from .mail_failures import advice_on
from .mail_hints import hint_on

TLS, STARTTLS = "tls", "starttls"
USUAL_PORTS = {TLS: 993, STARTTLS: 143}
_VERBATIM = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}


def _plain(text: str) -> str:
    """Without full-width forms, invisible marks, or space at the ends."""
    letters = unicodedata.normalize("NFKC", text)
    return "".join(letter for letter in letters if not unicodedata.category(letter).startswith("C")).strip()


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Password or app password"),
        strip=False,
        max_length=1000,
        # Keeps browsers from filling in the password of this site.
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    @sensitive_variables()
    def signs_in(self, use_password: Callable[[str], object]) -> bool:
        """A failure becomes an error of the form."""
        if not self.is_valid():
            return False
        password = self.cleaned_data["password"]
        try:
            use_password(password)
        except Refused as refusal:
            self.add_error(None, str(refusal))
        except ImapFailure as failure:
            self.add_error(None, advice_on(failure.cause, failure.alert))
            # These may be meant, so the password is sent as it is and never tidied.
            if failure.cause == Cause.PASSWORD and password != _plain(password):
                hint = _(
                    "The password has a space at one end, or a full-width or invisible character. Is "
                    "that meant?"
                )
                self.add_error(None, hint)
        return self.is_valid()


class AccountForm(PasswordForm):
    host = forms.CharField(
        label=_("IMAP server"),
        max_length=300,
        widget=forms.TextInput(_VERBATIM | {"placeholder": "imap.example.com", "inputmode": "url"}),
    )
    encryption = forms.ChoiceField(label=_("Encryption"), choices=[(TLS, "TLS"), (STARTTLS, "STARTTLS")])
    port = forms.IntegerField(
        label=_("Port"),
        required=False,
        min_value=1,
        max_value=65535,
        help_text=_("Leave it empty for the usual one: 993 with TLS, 143 with STARTTLS."),
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "off"}),
    )
    username = forms.CharField(
        label=_("Mail address or user name"),
        max_length=MailAccount._meta.get_field("username").max_length,
        widget=forms.TextInput(_VERBATIM),
    )
    field_order = ("username", "host", "encryption", "port", "password")

    def __init__(self, data: QueryDict | None) -> None:
        self._shown = {name: _plain(data.get(name, "")) for name in self.declared_fields} if data else {}
        self.preset = preset_for(self._shown.get("username", ""))
        if self.preset and not self._shown["host"]:
            self._shown |= {"host": self.preset.host, "encryption": TLS, "port": ""}
        super().__init__(None if data is None else self._shown)
        if data:
            self._shown["password"] = data.get("password", "")
            # The browser keeps its own field through the swap, so no reply need hold the password.
            self.fields["password"].widget.attrs["hx-preserve"] = "true"

    def clean_host(self) -> str:
        """A scheme or a port in it goes to its own field, which is cleaned after this one."""
        text = "".join(self.cleaned_data["host"].split())
        if "@" in text:
            # What comes before may hold a password.
            self._shown["host"] = ""
            raise forms.ValidationError(
                _("Give only the server’s name here. Your address has a field of its own.")
            )
        try:
            address = urlsplit(
                text if "://" in text else f"//[{text}]" if _is_bare_ipv6(text) else f"//{text}"
            )
            host, port = (address.hostname or "").encode("idna").decode().rstrip("."), address.port
            if ":" in host:
                validate_ipv46_address(host)
            else:
                # The ending lets through an IPv4 address and a name of one word.
                validate_domain_name(f"{host}.test")
        except (ValueError, forms.ValidationError):
            raise forms.ValidationError(_("This is not a server’s name, such as imap.example.com.")) from None
        if address.scheme not in ("", "imap", "imaps"):
            raise forms.ValidationError(
                _("This is not the address of an IMAP server, such as imap.example.com.")
            )
        if port is not None:
            if self._shown["port"] not in ("", str(port)):
                raise forms.ValidationError(
                    _("The port here differs from the one under “Port”. Remove one of them.")
                )
            self._shown["port"] = str(port)
        if address.scheme:
            is_tls = address.scheme == "imaps" or self._shown["port"] == str(USUAL_PORTS[TLS])
            self._shown["encryption"] = TLS if is_tls else STARTTLS
        self._shown["host"] = host
        return host

    def account_of(self, owner: User) -> MailAccount:
        """Not yet saved."""
        given: dict[str, Any] = self.cleaned_data
        return MailAccount(
            owner=owner,
            awaits_roles=True,
            host=given["host"],
            port=given["port"] or USUAL_PORTS[given["encryption"]],
            uses_starttls=given["encryption"] == STARTTLS,
            username=given["username"],
        )


class NewAccountForm(AccountForm):
    """Shown in three parts, as the middle one is filled in while the address is typed."""

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["username"].widget.attrs |= {
            "hx-post": reverse("mail-account-preset"),
            "hx-trigger": "input changed delay:200ms",
            "hx-params": "username,preset,csrfmiddlewaretoken",
            "hx-target": "#preset",
            "hx-select": "#preset",
            "hx-replace-url": "false",
        }

    @classmethod
    def filled_in_for(cls, address: str) -> "NewAccountForm":
        form = cls(None)
        form.preset = preset_for(_plain(address))
        form.initial = {"host": form.preset.host} if form.preset else {}
        return form

    def preset_hint(self) -> str:
        return hint_on(self.preset) if self.preset else ""

    def address_part(self) -> dict[str, object]:
        return {"non_field_errors": self.non_field_errors(), "visible_fields": [self["username"]]}

    def server_part(self) -> dict[str, object]:
        return {"visible_fields": [self["host"], self["encryption"], self["port"]]}

    def password_part(self) -> dict[str, object]:
        return {"visible_fields": [self["password"]]}


class ServerForm(AccountForm):
    """The details of an account that is connected."""

    def __init__(self, data: QueryDict | None, account: MailAccount) -> None:
        super().__init__(data)
        self.initial = {
            "username": account.username,
            "host": account.host,
            "port": account.port,
            "encryption": STARTTLS if account.uses_starttls else TLS,
        }
        self.fields["password"].required = False
        self.fields["password"].help_text = _("Needed only if it has changed, or the server has.")


class SignInForm(forms.Form):
    address = forms.EmailField(max_length=254)
    provider = forms.CharField()

    def __init__(self, data: QueryDict) -> None:
        super().__init__({name: _plain(data.get(name, "")) for name in self.declared_fields})

    def provider_key(self) -> str:
        """A known address outranks the button, since Enter always presses the first."""
        preset = preset_for(self.cleaned_data["address"])
        is_known = preset and preset.key in settings.OAUTH_PROVIDERS
        return preset.key if preset and is_known else str(self.cleaned_data["provider"])


def _is_bare_ipv6(text: str) -> bool:
    return text.count(":") > 1 and not text.startswith("[")
