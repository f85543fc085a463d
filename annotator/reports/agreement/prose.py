"""The report's sentences. Each one states only what the figures hold."""

from collections.abc import Iterator, Sequence

from annotator.core.figures import Figures
from annotator.core.wording import counted
from annotator.reports.agreement.interval_layout import SHARED, caveats
from annotator.reports.agreement.table import decimal, interval

# Landis and Koch's words, each for values up to its bound.
KAPPA_WORDS = ((-0.005, "poor"), (0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))
# What the GRRAS guidelines ask for and no software can know.
FOR_THE_AUTHORS = (
    "Who the participants and the raters stand for, and how both were recruited.",
    "The raters’ profession, training and experience, and the participants’ clinical characteristics.",
    "How the number of participants and raters was chosen.",
    "Whether raters knew participants, or could confer, outside the software.",
    "What was already known about this measure’s reliability, and what these results mean in practice.",
)


def kappa_word(kappa: float) -> str:
    return next((word for bound, word in KAPPA_WORDS if round(kappa, 2) <= bound), "almost perfect")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _with_interval(estimate: Figures, unit: str = "") -> str:
    if estimate["value"] is None:
        return "undefined"
    bounds = interval(estimate)
    return decimal(estimate["value"]) + unit + (f" (95% CI {bounds})" if bounds else "")


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return "less than two minutes"


def left_out(figures: Figures, item: str) -> str:
    """One sentence that counts whatever these figures omit. `item` is "frame", "recording" or "answer"."""
    unusable = "rating" if item == "recording" else item
    omissions = [
        counted(figures[key], noun) + suffix
        for key, noun, suffix in (
            ("calibration_items", f"calibration {item}", ""),
            ("unusable", unusable, " marked as unusable"),
            ("cannot_rate", "score", " marked “cannot rate”"),
            ("empty_scores", "empty score", ""),
        )
        if figures.get(key)
    ]
    return f"Left out: {listed(omissions)}." if omissions else ""


def withheld(figures: Figures) -> str:
    counts = {
        "frame": figures["landmarks"]["withheld"],
        "recording": figures["ratings"]["withheld"],
        "eyebrow recording": figures["intervals"]["withheld"],
    }
    return listed([counted(count, item) for item, count in counts.items() if count])


def unblinded(figures: Figures) -> str:
    codes = figures["unblinded"]
    if not codes:
        return ""
    return (
        f"{listed(codes)} also administered the study and so {'was' if len(codes) == 1 else 'were'} not "
        "blind to the participants’ groups, nor to the results for items that they had already answered."
    )


def _sample(sample: Figures) -> str:
    text = counted(sample["recordings"], "recording")
    if sample["participants"]:
        text += f" of {counted(sample['participants'], 'participant')}"
    if any(group for group, _ in sample["groups"]):
        sizes = [f"{count} {group or 'without a group'}" for group, count in sample["groups"]]
        text += f" ({', '.join(sizes)})"
    if sample["tasks"]:
        text += f" in the task{'s' if len(sample['tasks']) > 1 else ''} {listed(sample['tasks'])}"
    return text


def _unfiled(sample: Figures) -> str:
    count = sample["unfiled_recordings"]
    if not count:
        return ""
    return (
        f"{counted(count, 'recording')} had no participant code and counted as one participant each, which "
        "makes the intervals too narrow if a person appears more than once."
    )


def _rating_methods(ratings: Figures) -> Iterator[str]:
    aspects = [aspect for aspect in ratings["aspects"] if not aspect["is_total"]]
    low, high = aspects[0]["scale"]
    yield (
        f"{counted(len(ratings['raters']), 'rater')} scored {_sample(ratings['sample'])} on the "
        f"{ratings['scale_name']} scale ({listed([aspect['name'] for aspect in aspects])}; {low} to {high})."
    )
    if len(aspects) > 1:
        yield "The total is the sum of the aspects, and is missing when one of them is."
    yield left_out(ratings, "recording")
    yield _unfiled(ratings["sample"])
    if any(aspect["n"] for aspect in aspects):
        yield (
            "Agreement between raters was measured on the recordings with two or more scores, by "
            f"{'Cohen' if len(ratings['raters']) == 2 else 'Conger'}’s κ with linear and quadratic weights "
            "over the full scale, exact and within-one agreement, Krippendorff’s ordinal α, and two-way "
            "intraclass correlations for absolute agreement."
        )
        results = [
            f"{a['name']} {_with_interval(a['kappa_linear'])}, n = {a['n']}" for a in ratings["aspects"]
        ]
        yield f"Linear κ was: {'; '.join(results)}."
    if repeats := max(sum(row["n"] for row in aspect["repeats"] if row["rater"]) for aspect in aspects):
        yield (
            f"Agreement with oneself rests on {counted(repeats, 'unannounced repeat')}, a median of "
            f"{_duration(ratings['repeat_gap_s'])} after the first rating."
        )
    comparisons = [aspect["comparison"] for aspect in ratings["aspects"]]
    if any(comparison["kruskal_wallis"] for comparison in comparisons):
        yield (
            "To compare groups, scores were averaged over raters and then over each participant’s "
            "recordings, and tested with the Kruskal–Wallis test."
        )
    if any(row["against_control"] for comparison in comparisons for row in comparison["groups"]):
        yield (
            "Each group was compared with the control group by a two-sided rank-sum test, with Holm’s "
            "correction within each aspect and Cliff’s δ as the effect size."
        )


def _landmark_methods(landmarks: Figures, *, planned: bool) -> Iterator[str]:
    yield (
        f"{counted(len(landmarks['annotators']), 'annotator')} placed the 68 Multi-PIE landmarks on "
        f"{counted(landmarks['frames'], 'frame')} from {_sample(landmarks['sample'])}."
    )
    if landmarks["engines"]:
        engines = landmarks["engines"]
        yield f"Pre-labels came from the {listed(engines)} engine{'s' * (len(engines) > 1)}."
    yield left_out(landmarks, "frame")
    yield _unfiled(landmarks["sample"])
    if not landmarks["sets"]:
        return
    if doubled := sum(one["n"] for one in landmarks["sets"] if not one["is_repeat"]):
        share = doubled / landmarks["frames"]
        yield f"A second person annotated {doubled:,} of the frames ({share:.1%})."
        if planned:
            yield "Frames for this second round were drawn at random, stratified by group and task."
    yield (
        "Disagreement (nRMSE) is the mean distance between corresponding points over the mean of the two "
        "answers’ bounding-box diagonals, without points that either answer marked as not placeable."
    )
    for one in landmarks["sets"]:
        who = "Within annotators" if one["is_repeat"] else "Between annotators"
        spread = "" if one["sd"] is None else f"SD {decimal(one['sd'])}, "
        yield (
            f"{who} ({one['name']}) it averaged {_with_interval(one['mean'], '%')}, {spread}"
            f"with {decimal(one['under_2_pct']['value'], 1)}% of {counted(one['n'], 'frame')} under 2%."
        )
        if one["shares_pre_label"]:
            yield "Those answers shared a pre-label and are therefore not independent."
    if any(one["is_repeat"] for one in landmarks["sets"]):
        gap = _duration(landmarks["repeat_gap_s"])
        yield f"Repeats came unannounced, a median of {gap} after the first answer."


def _interval_methods(intervals: Figures) -> Iterator[str]:
    yield (
        f"{counted(len(intervals['annotators']), 'annotator')} marked eyebrow raises and frowns in "
        f"{_sample(intervals['sample'])}; the gold holds {counted(intervals['gold_events'], 'event')}."
    )
    yield left_out(intervals, "answer")
    yield _unfiled(intervals["sample"])
    if intervals["people"] or intervals["suggestions"]:
        yield "Events of one type were matched one to one, at an intersection over union of at least 0.5."
    for one in intervals["people"]:
        yield (
            f"On {counted(one['recordings'], 'recording')} marked twice ({one['name']}), F1 was "
            f"{_with_interval(one['f1'])} and frame-wise κ {_with_interval(one['kappa'])}."
        )
        yield SHARED * one["shares_suggestions"]
    for one in intervals["suggestions"]:
        yield (
            f"Suggestions of classes A to C ({one['name']}) reached an F1 of {_with_interval(one['f1'])} on "
            f"{counted(one['recordings'], 'recording')}."
        )
    if intervals["suggestions"]:
        yield from caveats(intervals)


def _shared_methods(figures: Figures) -> Iterator[str]:
    if imported := figures["imported"]:
        yield f"The answers of {listed(imported)} were imported, and how they were made is not on record."
    if figures["any_made_here"]:
        yield (
            f"{'Other work' if imported else 'Work'} was done in facegold, whose rating and annotation pages "
            "show no file name, participant code, group or visit, and no other person’s answer outside "
            "calibration. Each person’s last submission before they were shown another’s answer to that item "
            "was analysed."
        )
        yield unblinded(figures)
        if figures["plan_seed"] is not None:
            yield f"Each person worked in a shuffled order of their own (seed {figures['plan_seed']})."
    yield (
        "Where given, 95% confidence intervals use the standard error from "
        f"{figures['bootstrap']['resamples']} bootstrap resamples of participants (seed "
        f"{figures['bootstrap']['seed']}) with Student’s t on Satterthwaite’s degrees of freedom, in "
        "Wilson’s form for percentages. They hold for these raters, who were not resampled."
    )
    if unfinished := sum(figures[kind]["unfinished"] for kind in ("ratings", "landmarks", "intervals")):
        yield f"These are interim results, with {counted(unfinished, 'assignment')} still open."
    if missing := withheld(figures):
        yield f"This analysis is incomplete: it omits {missing} that its author had yet to answer."


def methods(figures: Figures) -> list[str]:
    """Paragraphs for a paper's methods section."""
    parts, planned = [], figures["plan_seed"] is not None and not figures["imported"]
    if figures["ratings"]["items"]:
        parts.append(_rating_methods(figures["ratings"]))
    if figures["landmarks"]["frames"]:
        parts.append(_landmark_methods(figures["landmarks"], planned=planned))
    if figures["intervals"]["annotators"]:
        parts.append(_interval_methods(figures["intervals"]))
    if not parts:
        return []
    paragraphs = [" ".join(filter(None, sentences)) for sentences in (*parts, _shared_methods(figures))]
    return ["These data are synthetic and describe no real people."] * figures["synthetic"] + paragraphs
