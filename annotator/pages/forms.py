"""What the pages' forms have in common."""

from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict

from annotator.core.errors import BadInput

ROWS_PER_PAGE = 50


def posted(request: HttpRequest, button: str | None = None) -> QueryDict | None:
    """The form's data, if it was sent. A page with several forms names each one's button."""
    return request.POST if request.method == "POST" and (button is None or button in request.POST) else None


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For a form that is not shown again with its errors."""
    if not form.is_valid():
        field, causes = next(iter(form.errors.items()))
        raise BadInput(f"{field.replace('_', ' ').capitalize()}: {causes[0]}")
    return form.cleaned_data


def page_of_rows(request: HttpRequest, rows: Any) -> Page[Any]:
    """`rows` is anything that has a length and can be sliced."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def ticked(request: HttpRequest, rows: QuerySet[Any]) -> QuerySet[Any]:
    """Those of `rows` that were ticked in a list."""
    form = forms.Form(request.POST)
    gone = "One of the ticked rows is no longer there. Reload the page."
    causes = {"required": "Tick at least one row.", "invalid_choice": gone, "invalid_pk_value": gone}
    form.fields["ticked"] = forms.ModelMultipleChoiceField(rows, error_messages=causes)
    if not form.is_valid():
        raise BadInput(str(form.errors["ticked"][0]))
    chosen: QuerySet[Any] = form.cleaned_data["ticked"]
    return chosen


def news_for_the_page() -> HttpResponse:
    """Make the page ask what has changed. Reloading it would cut off the uploads that it is sending."""
    return HttpResponse(status=204, headers={"HX-Trigger": "news"})


class Search(forms.Form):
    q = forms.CharField(required=False, max_length=255)
