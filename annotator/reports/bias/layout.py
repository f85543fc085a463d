"""What the bias page, its downloads and the command show, and in which order."""

from typing import Any, NamedTuple

from annotator.access.releases import Shareable, shareable_now
from annotator.core.figures import Figures
from annotator.models import BiasReport, KeyFrame, PredictionSet
from annotator.reports.agreement import group_tables
from annotator.reports.agreement.files import standalone_page
from annotator.reports.agreement.table import Table
from annotator.reports.bias import findings, tables
from annotator.reports.bias.association_tables import correlations, covariates, severity_in_full
from annotator.reports.bias.charts import bias_charts
from annotator.reports.bias.tables import METHOD
from annotator.reports.chart import Chart, shown_charts

Origin = PredictionSet.Origin

PAPERS_FORM = (
    "For comparison with the paper only. Frames of one person are alike, so these tests call equal groups "
    "different in most studies. Do not report them as evidence."
)
STAGES = {"before": "nRMSE before", "after": "nRMSE after", "gain": "ΔE"}


class Section(NamedTuple):
    title: str
    tables: list[Table]
    charts: tuple[str, ...] = ()
    folded: tuple[Table, ...] = ()
    warning: str = ""


def _stages(figures: Figures, origin: str) -> list[Figures]:
    return [
        one[key] | {"name": f"{one['name']}: {stage}"}
        for one in figures["tunings"]
        for key, stage in STAGES.items()
        if one["origin"] == origin
    ]


def _details(prefix: str, subjects: list[Figures]) -> tuple[Table, Table]:
    return (
        group_tables.against_control(f"{prefix}-against-control", METHOD, subjects),
        group_tables.across_groups(f"{prefix}-kruskal-wallis", METHOD, subjects),
    )


def sections(figures: Figures) -> list[Section]:
    """With only the tables that have rows."""
    methods, loso, ltgo = figures["methods"], _stages(figures, Origin.LOSO), _stages(figures, Origin.LTGO)
    rated = [*methods, *(one for one in figures["tunings"] if one["origin"] == Origin.LTGO)]
    unprompted = [one["independent"] | {"name": one["name"]} for one in methods]
    gain = "ΔE is the error before fine-tuning less the error after, on the same frames."
    severity = (
        "Spearman’s ρ between participants’ mean error and mean rating, with its uncorrected p in brackets. "
        "Above 0, the error rises with the score. Stars mark what holds after Holm’s correction."
    )
    by_recording = "The paper’s form of Table V: every recording counts as a person"
    everything = [
        Section(
            "How close each method comes", [tables.overall(figures)], ("curves",), (tables.pairs(figures),)
        ),
        Section(
            "Does the error depend on the group?",
            [
                tables.in_groups("groups", "nRMSE by group, % (Table IV)", "", methods, figures),
                tables.failures(figures),
            ],
            ("participants",),
            _details("groups", methods),
        ),
        Section(
            "Does the gold flatter an engine?",
            [tables.independent(figures)],
            folded=(
                tables.in_groups(
                    "independent-groups", "Independent answers by group", "", unprompted, figures
                ),
            ),
        ),
        Section(
            "Where on the face",
            [tables.parts(figures)],
            tuple(f"examples-{number + 1}" for number in range(len(figures["examples"]))),
            (tables.parts_by_group(figures),),
        ),
        Section(
            "Severity and covariates",
            [
                correlations("severity", "Error against severity (Table V)", severity, rated, paper=False),
                covariates(figures),
            ],
            folded=(severity_in_full(rated),),
        ),
        Section(
            "Does fine-tuning help?",
            [
                tables.in_groups(
                    "loso", "Fine-tuned without the participant (Table VI)", gain, loso, figures
                ),
                tables.in_groups("ltgo", "Fine-tuned on one group (Table VII)", gain, ltgo, figures),
            ],
            folded=_details("tuning", loso + ltgo),
        ),
        Section(
            "The paper’s form",
            [],
            folded=(
                tables.by_frame(
                    [*(one for one in methods if one["origin"] != Origin.LOSO), *loso, *ltgo], figures
                ),
                correlations(
                    "papers-form-severity", by_recording, "ρ, with p in brackets.", rated, paper=True
                ),
            ),
            warning=PAPERS_FORM,
        ),
    ]
    filled = (
        one._replace(tables=[t for t in one.tables if t.rows], folded=tuple(t for t in one.folded if t.rows))
        for one in everything
    )
    return [one for one in filled if one.tables or one.folded]


def all_tables(figures: Figures) -> dict[str, Table]:
    shown = [table for one in sections(figures) for table in (*one.tables, *one.folded)]
    return {table.name: table for table in (*shown, tables.curves(figures))}


def example_frames(report: BiasReport) -> list[KeyFrame]:
    shown = [face["key_frame"] for one in report.figures["examples"] for face in one["faces"]]
    return list(KeyFrame.objects.filter(pk__in=shown).select_related("recording__study"))


def all_charts(report: BiasReport) -> dict[str, Chart]:
    """A chart is made to be passed on, so it shows a picture only as far as consent allows today."""
    allowed = shareable_now(report.study, report.release)
    stills = {
        str(frame.pk): str(frame.recording.files.still(frame.frame_index))
        if level >= Shareable.PICTURES
        else ""
        for frame in example_frames(report)
        if (level := allowed.get(str(frame.recording_id), Shareable.NOTHING))
    }
    return bias_charts(report.figures, stills)


def report_context(report: BiasReport, *, embed_charts: bool = False) -> dict[str, Any]:
    figures = report.figures
    drawable = all_charts(report) if embed_charts else bias_charts(figures, {})
    charts = shown_charts(drawable, embed=embed_charts, synthetic=figures["synthetic"])
    return {
        "report": report,
        "figures": figures,
        "findings": findings.findings(figures),
        "cautions": findings.cautions(figures),
        "sections": [
            (one, [charts[name] for name in one.charts if name in charts]) for one in sections(figures)
        ],
        "methods_text": findings.methods_text(figures),
    }


def standalone_report(report: BiasReport) -> bytes:
    context = report_context(report, embed_charts=True)
    if not report.is_current:
        context["remark"] = "Engines, predictions or covariates have changed since."
    return standalone_page(f"Accuracy and bias: {report.study}", "bias/body.html", context)
