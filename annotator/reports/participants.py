from annotator.core import neuroface
from annotator.models import Study


def group_names(study: Study) -> list[str]:
    """The groups in use, then the protocol's, as suggestions."""
    in_use = study.participants.exclude(group="").order_by("group").values_list("group", flat=True).distinct()
    return list(dict.fromkeys([*in_use, *neuroface.GROUPS]))
