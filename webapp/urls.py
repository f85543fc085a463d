from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path
from django.views.defaults import page_not_found

from webapp.guard import is_api


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": "There is no such route. /api/schema/ lists them."}, status=404)
    return page_not_found(request, exception)


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/", include("annotator.api.urls")),
    path("", include("annotator.pages.urls")),
]
handler400 = "webapp.outages.bad_request"
handler404 = not_found
handler500 = "webapp.outages.server_error"
