"""How well raters agree: a study's figures, and the tables, charts and prose that present them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annotator.models import Member


def compute_agreement(viewer: "Member") -> dict[str, Any]:
    """Every figure, from the answers that this admin may see. JSON can hold the result."""
    # Imported here because the commands use this package's tables without a database.
    from annotator.reports.agreement.study import study_figures

    return study_figures(viewer)
