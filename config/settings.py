"""Settings, from the environment. `docs/operating.md` describes each variable."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mailfilter import __version__
from mailfilter.mail.limits import MEGABYTE, Limits

from . import data_dir, oauth, sign_in
from . import environment as env
from .database import database
from .smtp import smtp_settings

BASE_DIR = Path(__file__).resolve().parent.parent
_in_checkout = __package__ == "config"
_default_data_dir = BASE_DIR / "data" if _in_checkout else "~/.local/share/mailfilter"
DATA_DIR = data_dir.prepare(Path(env.text("MAILFILTER_DATA_DIR") or _default_data_dir))

SECRET_KEY = env.text("MAILFILTER_SECRET_KEY") or data_dir.secret_key(DATA_DIR)
SECRET_KEY_IS_GIVEN = bool(env.text("MAILFILTER_SECRET_KEY"))
DEBUG = env.switch("MAILFILTER_DEBUG")

SITE_URL = env.site_url("MAILFILTER_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.names("MAILFILTER_ALLOWED_HOSTS")]
if SITE_URL:
    ALLOWED_HOSTS.append(re.sub(r"^\w+://|:\d+$", "", SITE_URL))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
# Only this address is believed about a request's scheme and sender.
PROXY_ADDRESS = env.text("MAILFILTER_PROXY_ADDRESS", "127.0.0.1" if SITE_URL else "")
if SITE_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|metrics)/?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.switch("MAILFILTER_HSTS_PRELOAD")

MAIL_LIMITS = Limits(message_bytes=env.number("MAILFILTER_MAX_MESSAGE_MB", 50) * MEGABYTE)
MAX_UPLOAD_BYTES = env.number("MAILFILTER_MAX_UPLOAD_MB", 4096) * MEGABYTE
DATA_UPLOAD_MAX_NUMBER_FILES = 2000

IMAP_ALLOWED_NETWORKS = env.networks("MAILFILTER_IMAP_ALLOWED_NETWORKS")
IMAP_CA_FILE = env.existing_file("MAILFILTER_IMAP_CA_FILE")
IMAP_POLL_SECONDS = min(max(env.number("MAILFILTER_IMAP_POLL_SECONDS", 30), 1), 1200)
OAUTH_PROVIDERS = oauth.providers()
SPAMD_LISTEN = env.text("MAILFILTER_SPAMD_LISTEN")
SPAMD_DEFAULT_USER = env.text("MAILFILTER_SPAMD_DEFAULT_USER")
SPAMD_ALLOW_TELL = env.switch("MAILFILTER_SPAMD_ALLOW_TELL")
AUTHSERV_IDS = env.names("MAILFILTER_AUTHSERV_IDS")
LMTP_LISTEN = env.text("MAILFILTER_LMTP_LISTEN")
SMTP_URL = env.text("MAILFILTER_SMTP_URL")
globals().update(smtp_settings(SMTP_URL, SITE_URL))
DEFAULT_FROM_EMAIL = env.text(
    "MAILFILTER_MAIL_FROM", f"mailfilter@{urlsplit(SITE_URL).hostname or 'localhost'}"
)
LMTP_FORWARD = env.server_address("MAILFILTER_LMTP_FORWARD")
LMTP_KEEP_COPY = env.switch("MAILFILTER_LMTP_KEEP_COPY")
LMTP_KEEP_DAYS = env.number("MAILFILTER_LMTP_KEEP_DAYS", 0)
DOVEADM_SOCKET = env.text("MAILFILTER_DOVEADM_SOCKET")
METRICS_TOKEN = env.text("MAILFILTER_METRICS_TOKEN")

INSTALLED_APPS = [
    "mailfilter",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "axes",
    "corsheaders",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "mailfilter.web.middleware.readers_time_zone",
    "mailfilter.web.middleware.whole_page_login",
    "allauth.account.middleware.AccountMiddleware",
    "mailfilter.web.signin.second_factor.RequireSecondFactor",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = f"{__package__}.urls"
WSGI_APPLICATION = f"{__package__}.wsgi.application"
TASK_APPLICATION = f"{__package__}.celery.app"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"web": "mailfilter.web.tags"},
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
# Files are served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

DATABASES = {"default": database(env.text("DATABASE_URL"), DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that a stranger cannot lock a user out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "mailfilter.web.signin.entering.name_to_lock"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"

ACCOUNT_ADAPTER = "mailfilter.web.signin.entering.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
# Wrong codes, for each user. Passwords are counted by axes.
ACCOUNT_RATE_LIMITS = {"login_failed": "10/15m/key"}
MFA_ADAPTER = "mailfilter.web.signin.second_factor.FactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_TOTP_TOLERANCE = 1
# The site asks for a recent sign-in instead, which also serves users who have no password here.
MFA_REAUTHENTICATION_REQUIRED = False
CACHES = {
    # Wrong and used codes are noted here, where every process sees them.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "django_cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}
if OIDC_PROVIDER := sign_in.provider():
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    SOCIALACCOUNT_ADAPTER = "mailfilter.web.signin.provider.ProviderAdapter"
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OIDC_PROVIDER]}}
if LDAP_DIRECTORY := sign_in.directory():
    AUTHENTICATION_BACKENDS.append("mailfilter.web.signin.directory.DirectoryBackend")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'", *(provider.origin for provider in OAUTH_PROVIDERS.values())],
        "frame-ancestors": ["'none'"],
    }
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
LOCALE_PATHS = [(BASE_DIR / "mailfilter" if _in_checkout else BASE_DIR) / "locale"]
TIME_ZONE = "UTC"

CORS_ALLOWED_ORIGINS = env.origins("MAILFILTER_CORS_ORIGINS")
CORS_URLS_REGEX = r"^/api/"
CORS_EXPOSE_HEADERS = ["Content-Disposition", "Location", "Retry-After"]
API_REQUESTS_A_MINUTE = env.number("MAILFILTER_API_REQUESTS_A_MINUTE", 30_000)
REST_FRAMEWORK = {
    "DEFAULT_THROTTLE_CLASSES": ["mailfilter.api.throttling.RequestsAMinute"],
    "DEFAULT_AUTHENTICATION_CLASSES": ["mailfilter.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["mailfilter.api.authentication.WithinScopes"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "mailfilter.api.bodies.FirstChoice",
    "DEFAULT_PARSER_CLASSES": ["mailfilter.api.bodies.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "mailfilter.api.pagination.KeysetPagination",
    "DEFAULT_SCHEMA_CLASS": "mailfilter.api.schema.SchemaWithErrors",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "mailfilter.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "mailfilter",
    "DESCRIPTION": "Judge, store, correct and explain mail. To try a route, give your token under Authorize.",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "ENUM_NAME_OVERRIDES": {
        "SenderScope": "mailfilter.triage.mailbox.senders.SCOPES",
        "SenderOrder": "mailfilter.triage.mailbox.senders.ORDERS",
        "SenderOperationName": "mailfilter.triage.mailbox.senders.OPERATIONS",
        "LabelFilter": "mailfilter.api.selecting.LABEL_FILTERS",
        "ClueKind": "mailfilter.triage.classifier.breakdown.topics.ClueKind",
        **{
            name: f"mailfilter.models.{name}"
            for name in (
                "ActionKind",
                "Category",
                "DigestPeriod",
                "Door",
                "ImportStatus",
                "TakenFor",
                "Label",
                "Place",
                "RuleEffect",
                "RuleScope",
                "TokenScope",
                "Verdict",
            )
        },
    },
}

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL := env.text("REDIS_URL"):
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
else:
    _queue_dir = str(data_dir.prepare(DATA_DIR / "queue"))
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = f"{__package__}.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": _queue_dir,
        "data_folder_out": _queue_dir,
        "control_folder": _queue_dir,
        "polling_interval": 0.05,
    }
# Long jobs have a queue of their own. A worker that names no queue takes both.
CELERY_TASK_QUEUES: dict[str, dict[str, str]] = {"learning": {}, "bulk": {}}
CELERY_TASK_DEFAULT_QUEUE = "learning"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "mailfilter.sweep", "schedule": 5, "options": {"expires": 30}},
    "tidy": {"task": "mailfilter.tidy", "schedule": 600, "options": {"expires": 600, "queue": "bulk"}},
}

_log_level = env.choice("MAILFILTER_LOG_LEVEL", "WARNING", "DEBUG", "INFO", "ERROR", "CRITICAL")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "logging.Formatter" if DEBUG else f"{__package__}.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": _log_level},
    # IMAPClient's and aiosmtpd's lesser lines would hold mail.
    "loggers": {
        "authlib": {"level": "WARNING"},
        "django": {"level": "ERROR", "handlers": []},
        "django_auth_ldap": {"level": "ERROR"},
        "imapclient": {"level": "WARNING"},
        "mail.log": {"level": "ERROR"},
        "waitress": {"level": "ERROR"},
    },
}
