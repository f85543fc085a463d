from typing import Any

from django.conf import settings
from django.http import HttpRequest


def idle_time(request: HttpRequest) -> dict[str, Any]:
    return {"idle_timeout_s": settings.IDLE_TIMEOUT_S, "idle_minutes": settings.IDLE_TIMEOUT_S // 60}
