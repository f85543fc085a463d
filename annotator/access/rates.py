"""Who is asking, and whether they ask too often. Each web process counts for itself, in memory."""

import ipaddress
import math
import time

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str | None:
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    try:
        return str(ipaddress.ip_address(hops[-1 - settings.PROXY_COUNT].strip().partition("%")[0]))
    except (ValueError, IndexError):
        return None


def wait_s(kind: str, who: object) -> int:
    """Counts a request of one of REQUEST_RATES' kinds, and gives 0 or the time until one is taken again."""
    limit, period_s = settings.REQUEST_RATES[kind]
    period, into_s = divmod(time.time(), period_s)
    key, counts = f"{kind}:{who}:{period}".replace(" ", "-"), caches["rates"]
    counts.add(key, 0, 2 * period_s)
    return math.ceil(period_s - into_s) if counts.incr(key) > limit else 0
