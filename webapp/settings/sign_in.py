"""Passwords, lock-out, idle time, two-factor codes, OpenID Connect and request rates."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from webapp.settings.folders import DATA_DIR, env
from webapp.settings.services import MEDIA_ACCEL_PREFIX

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "annotator.access.accounts.Passwords"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
# A page reports activity once a minute, so a shorter time would sign out someone who is working.
IDLE_TIMEOUT_S = 60 * max(2, int(env.str("FACEGOLD_IDLE_MINUTES", default="") or 30))

# How many proxies stand in front. Only what they added to X-Forwarded-For is believed.
PROXY_COUNT = int(env.str("FACEGOLD_PROXIES", default="") or bool(MEDIA_ACCEL_PREFIX))
# Requests, and the seconds within which they are counted.
REQUEST_RATES = {"account": (3000, 10), "signed out": (1000, 10), "signing in": (200, 60)}
MAX_SIGNED_OUT_BODY_BYTES = 64 * 1024
CACHES = {
    # Notes spent two-factor codes, which every web process must know of.
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache",
    },
    "rates": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}},
}

AXES_HANDLER = "annotator.actions.sign_ins.LockOut"
# Never by address alone: a whole hospital may share one.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"], "username"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "annotator.access.rates.client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_SENSITIVE_PARAMETERS = [
    *("username", "ip_address", "csrfmiddlewaretoken", "next", "code"),
    *("present_password", "new_password1", "new_password2"),
]
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

ACCOUNT_ADAPTER = "annotator.pages.entrance.Entrance"
ACCOUNT_EMAIL_VERIFICATION = "none"
# Wrong passwords and wrong codes count towards one lock-out, which axes keeps.
ACCOUNT_RATE_LIMITS = False
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_FORMS = {"authenticate": "annotator.pages.two_factor.CodeForm"}
MFA_TOTP_ISSUER = "facegold"
# A server without internet has a clock that drifts.
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True
# allauth would ask for a password, which not everyone has. The pages ask for a fresh sign-in instead.
MFA_REAUTHENTICATION_REQUIRED = False
SOCIALACCOUNT_ADAPTER = "annotator.pages.provider_accounts.ProviderAccounts"


def oidc_providers(issuer: str, client_id: str, secret: str, name: str) -> dict[str, Any]:
    if not issuer:
        return {}
    # The provider's answers are believed because of the connection that they come over.
    if urlsplit(issuer).scheme != "https" and urlsplit(issuer).hostname not in ("127.0.0.1", "localhost"):
        raise ImproperlyConfigured("FACEGOLD_OIDC_ISSUER must be an https address.")
    if not client_id:
        raise ImproperlyConfigured("FACEGOLD_OIDC_ISSUER needs FACEGOLD_OIDC_CLIENT_ID.")
    app = {
        "provider_id": "oidc",
        "name": name or "your organisation",
        "client_id": client_id,
        "secret": secret,
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True, "scope": ["openid", "profile"]},
    }
    return {"openid_connect": {"APP": app}}


SOCIALACCOUNT_PROVIDERS = oidc_providers(
    env.str("FACEGOLD_OIDC_ISSUER", default="").rstrip("/"),
    *(env.str(f"FACEGOLD_OIDC_{part}", default="") for part in ("CLIENT_ID", "SECRET", "NAME")),
)
