"""The search and filters above a list, shown by templates/parts/filters.html."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from annotator.models import Study, Task
from annotator.pages.forms import Search, cleaned


@dataclass(frozen=True)
class Filter:
    label: str
    choices: Mapping[str, tuple[str, Q]]
    """By its value in the address: what a choice is called, and the rows that it keeps."""

    @classmethod
    def by_value(cls, label: str, lookup: str, names: Mapping[str, Any]) -> "Filter":
        return cls(label, {value: (name, Q(**{lookup: value})) for value, name in names.items()})


def group_filter(study: Study, lookup: str) -> Filter:
    groups = study.participants.exclude(group="").order_by("group").values_list("group", "group")
    return Filter.by_value("Group", lookup, dict(groups.distinct()))


class Filters(Search):
    def __init__(
        self, request: HttpRequest, hint: str, matching: Callable[[str], Q], **filters: Filter
    ) -> None:
        """`matching` gives the rows that hold one word of the search."""
        super().__init__(request.GET, auto_id=False)
        self.matching, self.filters = matching, filters
        self.fields["q"].widget = forms.SearchInput({"placeholder": hint, "aria-label": "Search"})
        for name, one in filters.items():
            options = [("", "All"), *((value, called) for value, (called, _) in one.choices.items())]
            self.fields[name] = forms.CharField(
                label=one.label, required=False, widget=forms.Select(choices=options)
            )

    def condition(self) -> Q:
        """A choice that is no longer offered, such as a renamed group, keeps no row."""
        chosen = cleaned(self)
        kept = [
            one.choices.get(chosen[name], ("", Q(pk=None)))[1]
            for name, one in self.filters.items()
            if chosen[name]
        ]
        return Q(*kept, *map(self.matching, chosen["q"].split()))


def recording_filters(request: HttpRequest, study: Study, tasks: Iterable[Task], **more: Filter) -> Filters:
    return Filters(
        request,
        "File, participant, group or task",
        lambda word: (
            Q(file_name__icontains=word)
            | Q(participant__code__icontains=word)
            | Q(participant__group__iexact=word)
            | Q(task__code__iexact=word)
        ),
        of_group=group_filter(study, "participant__group"),
        of_task=Filter.by_value("Task", "task__code", {task.code: task.code for task in tasks}),
        **more,
    )
