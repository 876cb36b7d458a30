"""Django's settings. Everything that an operator may change is an environment variable."""

import os
from typing import Any
from urllib.parse import urlsplit

import environ

from auditor import home, limits, oidc, paths
from auditor.tuning import tune_process

# For a process that another program started, such as `celery`.
tune_process()

env = environ.Env()


def _text(name: str, default: str = "") -> str:
    """Not `env.str`, which takes a value that starts with `$` for the name of another variable."""
    return os.environ.get(name) or default


HOME = home.data_folder()
SECRET_KEY = _text("AUDITOR_SECRET_KEY") or home.secret_key(HOME)
# Opens the channels that were encrypted before the secret key changed.
OLD_SECRET_KEY = _text("AUDITOR_OLD_SECRET_KEY")
DEBUG = env.bool("AUDITOR_DEBUG", default=False)

# The address at which people reach the server, for links in messages.
PUBLIC_URL = (_text("AUDITOR_URL") or home.last_address(HOME)).rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname or ""]
ALLOWED_HOSTS += _text("AUDITOR_ALLOWED_HOSTS").replace(",", " ").split()
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public.scheme == "https":
    # We speak no TLS ourselves, so a proxy in front of us does, and says so in this header.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Probes and senders on the inside may skip the proxy, and a redirect would lose their batch.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$", r"^api/", r"^v1/"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # Whether subdomains and browsers' built-in lists follow is not for one application to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore the port, so the default names would clash with other Django sites on this machine.
SESSION_COOKIE_NAME = "auditor_session"

# How long a request waits for a busy database before it answers 503.
DATABASE_TIMEOUT_S = env.int("AUDITOR_DATABASE_TIMEOUT_S", default=8)
_PRAGMAS = (
    *("journal_mode=WAL", "synchronous=FULL"),
    # Always, since any earlier update of a row that is later purged would leave a copy of it.
    "secure_delete=ON",
    # Random ids touch an index page a row. With the defaults, each batch spilled the cache and made a checkpoint.
    *("cache_size=-12000", "wal_autocheckpoint=10000", "journal_size_limit=67108864"),
)


def _database() -> dict[str, Any]:
    url = _text("DATABASE_URL")
    database: dict[str, Any] = (
        env.db_url_config(url)
        if url
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "auditor.db"}
    )
    if "sqlite" in database["ENGINE"]:
        # Deferred transactions fail as locked when they read and then write.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": DATABASE_TIMEOUT_S,
            "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in _PRAGMAS),
        }
        return database | {"ENGINE": "auditor.serving.sqlite", "OPTIONS": options, "CONN_MAX_AGE": None}
    # The pool's pauses between tries double until it gives up, so by default an outage would outlast itself.
    pool = {"min_size": 1, "max_size": 12, "timeout": DATABASE_TIMEOUT_S, "reconnect_timeout": 5}
    # A job may wait long for a statement, but not for a host that has vanished.
    alive = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    options = {"pool": pool, "connect_timeout": DATABASE_TIMEOUT_S, **alive, **database.get("OPTIONS", {})}
    return database | {"OPTIONS": options, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = _text("CELERY_BROKER_URL")

EMAIL_URL = _text("EMAIL_URL")
if EMAIL_URL:
    vars().update(env.email_url_config(EMAIL_URL))
DEFAULT_FROM_EMAIL = _text("AUDITOR_EMAIL_FROM", f"auditor@{_public.hostname}")
# A receiver that takes longer counts as down, and is tried again.
SEND_TIMEOUT_S = EMAIL_TIMEOUT = 10
ALLOW_PRIVATE_WEBHOOKS = env.bool("AUDITOR_ALLOW_PRIVATE_WEBHOOKS", default=False)
# How long good news about a finding that may flap must hold before it is announced.
SETTLE_S = env.int("AUDITOR_SETTLE_S", default=6 * 3600)
# Lets a scraper read every project's metrics.
METRICS_TOKEN = _text("AUDITOR_METRICS_TOKEN").strip()
if 0 < len(METRICS_TOKEN) < 20:
    raise SystemExit("AUDITOR_METRICS_TOKEN could be guessed: give it at least 20 random characters.")

INSTALLED_APPS = [
    "auditor",
    "auditor.store",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "auditor.web.middleware.BrowserPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "auditor.web.middleware.SignInRequired",
    "auditor.web.middleware.DatabaseAway",
]
ROOT_URLCONF = "auditor.urls"
WSGI_APPLICATION = "auditor.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.TEMPLATES],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["auditor.web.tags", "django.templatetags.static"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
# Served from where they are installed, so that there is no collection step.
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
CSRF_FAILURE_VIEW = "auditor.web.views.account.stale_form"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
OIDC = oidc.provider()
if OIDC:
    INSTALLED_APPS += oidc.APPS
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    SOCIALACCOUNT_ADAPTER = "auditor.web.sso.adapter.Adapter"
    SOCIALACCOUNT_PROVIDERS = OIDC.for_allauth()
# Forms carry at most a configuration, which percent-encoding can triple. The API reads bodies itself.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * limits.MAX_CONFIG_BYTES + limits.MIB

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain"},
        "nowhere": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": _text("AUDITOR_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # These would log channels' addresses, which hold their tokens.
        **{name: {"level": "CRITICAL"} for name in ("requests_hardened", "urllib3")},
        # So would this, but the sender reads a service's answer from its warnings.
        "apprise": {"level": "WARNING", "handlers": ["nowhere"], "propagate": False},
    },
}
