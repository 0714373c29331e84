"""Django's settings. docs/settings.md lists the variables that change them."""

from typing import Any
from urllib.parse import urljoin, urlsplit
from zoneinfo import available_timezones

import django_stubs_ext
import environ
from django.templatetags.static import static

from loomcore.messages.refusal import Refusal, unknown
from scriptloom.operations.home import ensure_home, last_address, private_file, stored_secret

django_stubs_ext.monkeypatch()  # Lets classes such as ModelAdmin take type arguments.

env = environ.Env()
HOME = ensure_home()
DEBUG = env.bool("SCRIPTLOOM_DEBUG", False)
SECRET_KEY = env.str("SCRIPTLOOM_SECRET_KEY", "") or stored_secret("secret-key", 48)

PUBLIC_URL = env.str("SCRIPTLOOM_PUBLIC_URL", "").rstrip("/") or last_address()
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise Refusal(
        f'SCRIPTLOOM_PUBLIC_URL is "{PUBLIC_URL}". Give a scheme and a host with no path, such '
        "as https://scripts.example.org."
    )
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^health$"]
    # Short, as it binds subdomains too. Browsers preload only a year or more.
    SECURE_HSTS_SECONDS = 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True


def _database() -> dict[str, Any]:
    url = env.str("DATABASE_URL", "")
    if url and not url.startswith(("postgres", "sqlite:")):
        raise Refusal("DATABASE_URL must look like postgresql://user:password@host/name.")
    database: dict[str, Any] = (
        env.db_url_config(url)
        if url
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": private_file("project.sqlite3")}
    )
    if database["ENGINE"].endswith("sqlite3"):
        # A transaction that starts as a reader fails at once when it comes to write.
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        }
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

JOB_TASK = "scriptloom.celery.run_job_task"
EMBEDDED_BROKER = None if env.str("CELERY_BROKER_URL", "") else HOME / "broker.sqlite3"
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0} | (
    {} if CELERY_BROKER_URL.startswith("sqla") else {"socket_connect_timeout": 2}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "scriptloom"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

INSTALLED_APPS = [
    "scriptloom",
    "prediction",
    "textmapping",
    "alignment",
    "acquisition",
    "loomcore",
    "unfold",
    "ninja",
    "django.contrib.admin.apps.SimpleAdminConfig",  # Commands start without loading the pages.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "scriptloom.operations.limits.LimitsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "scriptloom.urls"
LOGIN_REDIRECT_URL = "admin:index"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

_indigo = {
    "50": "#eef2ff",
    "100": "#e0e7ff",
    "200": "#c7d2fe",
    "300": "#a5b4fc",
    "400": "#818cf8",
    "500": "#6366f1",
    "600": "#4f46e5",
    "700": "#4338ca",
    "800": "#3730a3",
    "900": "#312e81",
    "950": "#1e1b4b",
}
UNFOLD = {
    "SITE_TITLE": "Scriptloom",
    "SITE_HEADER": "Scriptloom",
    "SITE_SYMBOL": "account_tree",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda _: static("loomcore/icon.svg")}],
    "SHOW_HISTORY": False,
    "COLORS": {"primary": _indigo},
    "STYLES": [lambda _: static("loomcore/admin.css")],
    "SCRIPTS": [lambda _: static("loomcore/forms.js"), lambda _: static("loomcore/copy.js")],
    "DASHBOARD_CALLBACK": "scriptloom.admin.home.add_overview",
    "SIDEBAR": {"navigation": "scriptloom.admin.navigation.sidebar"},
}

# Static files are served from the installed packages, so there is nothing to collect.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Prolific's token is no setting, so that nothing that shows the settings can show it.
PROLIFIC_URL = env.str("SCRIPTLOOM_PROLIFIC_URL", "") or "https://api.prolific.com/api/v1/"
PROLIFIC_KEYS_URL = urljoin(PROLIFIC_URL, "/.well-known/study/jwks.json")

MEDIA_ROOT = env.str("SCRIPTLOOM_FILES", "") or HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o640
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

LANGUAGE_CODE = "en-gb"
TIME_ZONE = env.str("SCRIPTLOOM_TIME_ZONE", "") or "UTC"
if TIME_ZONE != "UTC" and TIME_ZONE not in available_timezones():
    raise Refusal(f'SCRIPTLOOM_TIME_ZONE is "{TIME_ZONE}". Give a name such as Europe/Berlin.')

_level = env.str("SCRIPTLOOM_LOG_LEVEL", "").upper() or "WARNING"
if _level not in (_levels := ("INFO", "WARNING", "ERROR")):
    raise unknown("SCRIPTLOOM_LOG_LEVEL", _level, _levels)
_formatter = "logging.Formatter" if DEBUG else "scriptloom.operations.logs.JsonFormatter"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": _formatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "loomcore": {"level": _level},
    },
}
