"""Every setting comes from the environment; docs/reference/configuration.md lists the variables."""

import multiprocessing
from datetime import timedelta

import django_stubs_ext
from django.utils.csp import CSP

from evalhub import environment
from evalhub.admin import theme

django_stubs_ext.monkeypatch()

DATA_DIR = environment.prepare_data_directory()
DATABASES = {"default": environment.read_database_settings(DATA_DIR)}
SECRET_KEY = environment.load_secret_key(DATA_DIR)
FIELD_ENCRYPTION_KEY = environment.load_encryption_keys(DATA_DIR)
OUTBOUND_ALLOW = environment.split_commas(environment.read_text("EVALHUB_OUTBOUND_ALLOW"))
GRPC_PORT = environment.read_integer("EVALHUB_GRPC_PORT", minimum=1)
RETENTION_DAYS = environment.read_integer("EVALHUB_RETENTION_DAYS", minimum=1)

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
PUBLIC_URL = ""
if _public := environment.read_public_url():
    PUBLIC_URL = _public.geturl()
    ALLOWED_HOSTS.append(_public.netloc.lower().removesuffix(f":{_public.port}"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

INSTALLED_APPS = [
    "evalhub.admin",
    "unfold",
    "unfold.contrib.filters",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_ace",
    "django_q",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "evalhub.accounts",
    "evalhub.outbound",
    "evalhub.dispatch.apps.DispatchConfig",  # finding it would resolve its lazy imports
    "evalhub.traces",
    "evalhub.ingest",
    "evalhub.scores",
    "evalhub.monitoring",
    "evalhub.server",
    "webhooks",
    "experiments",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "evalhub.server.hosts.HostCheckMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "evalhub.admin.middleware.AdminMiddleware",
    "axes.middleware.AxesMiddleware",
]

# No inline script runs, and nothing is loaded from or sent to another origin.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],  # Unfold's Alpine.js evaluates its attributes
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

ROOT_URLCONF = "evalhub.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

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

UNFOLD = theme.UNFOLD

# Static files are served straight from the installed packages, so there is no collect step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
# Cookies ignore ports, so the default names would clash with other Django apps on localhost.
SESSION_COOKIE_NAME = "evalhub_session"
CSRF_COOKIE_NAME = "evalhub_csrf"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "evalhub.admin.login.render_lockout_page"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

# django-q2 forks its processes, but creates queues with the default start method, one of them on
# import. Any other method would start a resource tracker process beside every evalhub process.
multiprocessing.set_start_method("fork", force=True)

Q_CLUSTER = {
    "name": "evalhub",
    "orm": "default",
    "broker_class": "evalhub.dispatch.broker.ClusterBroker",
    "workers": 2,  # the dispatcher, and a spare for short jobs
    "queue_limit": 1,
    "poll": 0.25,
    "timeout": 3000,  # for short jobs; a dispatcher has none
    "retry": 3600,
    "recycle": 2**62,
    "save_limit": -1,
    "catch_up": False,
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["evalhub.api.auth.ApiKeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["evalhub.api.auth.RolePermission"],
    "DEFAULT_PARSER_CLASSES": ["evalhub.api.formats.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["evalhub.api.formats.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "evalhub.api.formats.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "evalhub.api.schema.ApiSchema",
    "EXCEPTION_HANDLER": "evalhub.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "evalhub",
    "DESCRIPTION": "Webhook evaluators and experiments for LLM agents.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/v1/api/instance/{instance}/langfuse/api/public(/v2)?",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "evalhub.server.logs.TextFormatter"},
        "json": {"()": "evalhub.server.logs.JsonFormatter"},
    },
    "filters": {
        "exceptions_only": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: bool(record.exc_info),
        }
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.read_choice("EVALHUB_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": "INFO"} for name in ("evalhub", "webhooks", "experiments")},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["exceptions_only"]},
        "django-q": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        "axes": {"level": "ERROR"},
        # Its warnings quote what an endpoint sent, which may be an echoed secret.
        "urllib3": {"level": "CRITICAL"},
    },
}
