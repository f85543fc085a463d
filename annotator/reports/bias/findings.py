"""What the figures say, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.core.bias import ALPHA, ASTRAY_PCT
from annotator.core.bootstrap import MIN_PARTICIPANTS, RESAMPLES
from annotator.core.figures import Figures
from annotator.core.wording import counted
from annotator.reports.agreement.table import decimal, interval, p_text
from annotator.reports.bias.tables import FINDER


class Finding(NamedTuple):
    headline: str
    detail: str
    is_warning: bool = False


def is_significant(p: float | None) -> bool:
    return p is not None and p < ALPHA


def _pct(row: Figures) -> str:
    return f"{decimal(row['mean']['value'])}%"


def _closest(figures: Figures) -> Iterator[Finding]:
    methods = [one for one in figures["methods"] if one["n"]]
    whole = [one for one in methods if not one["not_tried"]] or methods
    if not whole:
        return
    best, *others = sorted(whole, key=lambda one: one["mean"]["value"])
    detail = f"Its points lie {_pct(best)} of the face’s diagonal from the gold on average."
    if not others:
        yield Finding(f"{best['name']} is {_pct(best)} off.", detail)
        return
    names = {best["name"], others[0]["name"]}
    pair = next((one for one in figures["between"]["pairs"] if {one["first"], one["second"]} == names), None)
    is_ahead = pair and (pair["difference"]["value"] < 0) == (pair["first"] == best["name"])
    lead = (
        "holds across participants"
        if pair and is_ahead and is_significant(pair["p_holm"])
        else "may be chance"
    )
    detail += f" {others[0]['name']} follows with {_pct(others[0])}, and that lead {lead}."
    if left_out := best["no_face"]:
        detail += f" Its mean leaves out {counted(left_out, 'frame')} in which it gave no face."
    yield Finding(f"{best['name']} comes closest.", detail)


def between_groups(method: Figures) -> Finding:
    name, comparison = method["name"], method["comparison"]
    if is_significant((failed := method.get("failures", {})).get("p")):
        shares = (f"{group} {lost:,} of {tried:,}" for group, (lost, tried) in failed["groups"].items())
        detail = f"Frames that failed: {', '.join(shares)} ({p_text(failed['p'])})."
        return Finding(f"{name} fails more often in some groups than in others.", detail, True)
    if comparison["p"] is None:
        return Finding(f"{name} cannot be tested for bias.", comparison["why"])
    rows = comparison["groups"]
    means = ", ".join(f"{row['group']} {_pct(row)}" for row in rows)
    detail = f"{means} ({p_text(comparison['p'])})."
    apart = [row for row in rows if is_significant((row["against_control"] or {}).get("p_holm"))]
    if not is_significant(comparison["p"]):
        if apart:
            detail += f" {apart[0]['group']} alone stands out, which the test across groups does not confirm."
        if min(row["participants"] for row in rows) < MIN_PARTICIPANTS:
            detail += " Groups this small can hide even a large difference."
        return Finding(f"No bias was found in {name}.", detail)
    worse = [row["group"] for row in apart if row["against_control"]["delta"]["value"] > 0]
    if worse:
        headline = f"{name} is less accurate for {' and '.join(worse)} than for {rows[0]['group']}."
    else:
        headline = f"The accuracy of {name} differs between groups."
    return Finding(headline, detail, True)


def _failures(name: str, failures: Figures, what: str) -> Iterator[Finding]:
    if failures["failed"]:
        uneven = is_significant(failures["p"])
        detail = what + (f" Groups differ in this ({p_text(failures['p'])})." if uneven else "")
        yield Finding(
            f"{name} failed on {failures['failed']:,} of {failures['tried']:,} frames.", detail, uneven
        )


def _flattery(method: Figures) -> Iterator[Finding]:
    if not method["own_pre_labels"]:
        return
    detail = f"The gold of {counted(method['own_pre_labels'], 'frame')} began as that engine’s pre-label. "
    if (own := method["independent"])["n"]:
        detail += (
            f"On the {counted(own['n'], 'frame')} that someone did from the mean shape, it is {_pct(own)} "
            f"from that answer and {_pct(method['gold_on_those'])} from the gold."
        )
    else:
        detail += "No frame was done from the mean shape, so its true error is unknown. Plan a second round."
    is_shown = own["n"] and own["mean"]["value"] > method["gold_on_those"]["mean"]["value"]
    yield Finding(f"The gold {'flatters' if is_shown else 'may flatter'} {method['name']}.", detail, True)


def _associations(method: Figures) -> Iterator[Finding]:
    def detail(row: Figures) -> str:
        rho = "" if row["rho"] is None else f"ρ = {decimal(row['rho'])}, "
        return f"From {counted(row['n'], 'participant')}: {rho}{p_text(row['p_holm'])} after correction."

    def way(row: Figures) -> str:
        return "differs by" if row["rho"] is None else "rises with" if row["rho"] > 0 else "falls with"

    start = f"The error of {method['name']}"
    for row in method["severity"]:
        if is_significant(row["p_holm"]):
            where = f" in {row['group']}" if row["group"] else ""
            yield Finding(
                f"{start} {way(row)} the score for {row['aspect'].lower()}{where}.", detail(row), True
            )
    for row in method["covariates"]:
        if is_significant(row["p_holm"]):
            yield Finding(f"{start} {way(row)} {row['covariate']}.", detail(row), True)


def _tuning(tuning: Figures) -> Iterator[Finding]:
    if not tuning["gain"]["n"]:
        yield Finding(
            f"{tuning['name']} has no ΔE.", "The weights that it started from are no longer installed."
        )
    elif tuning["origin"] == "loso":
        gain = tuning["gain"]["mean"]
        spread = f" (95% interval {interval(gain)})" if interval(gain) else ""
        if not spread or gain["low"] <= 0 <= gain["high"]:
            spread += ", which may be chance"
        yield Finding(
            f"Fine-tuning took the error from {_pct(tuning['before'])} to {_pct(tuning['after'])}.",
            f"{tuning['name']}: ΔE is {decimal(gain['value'])} points{spread}.",
        )


def findings(figures: Figures) -> list[Finding]:
    methods = figures["methods"]
    found = [*map(between_groups, methods), *_closest(figures)]
    for tuning in figures["tunings"]:
        found += _tuning(tuning)
    for one in methods:
        astray = one["failures"]["failed"] - one["no_face"]
        what = f"It gave no face in {one['no_face']:,}, and was over {ASTRAY_PCT}% off in {astray:,}."
        found += [*_flattery(one), *_failures(one["name"], one["failures"], what), *_associations(one)]
    found += _failures(
        f"{FINDER},", figures["finder"], "Those frames would get no points, or someone else’s."
    )
    why = "It learned from every participant here, or has no predictions for these frames."
    return found + [Finding(f"{name} was not scored.", why) for name in figures["unscored"]]


def cautions(figures: Figures) -> list[str]:
    notes = {
        "without_group": "participant{s} without a group, left out of comparisons between groups",
        "points_left_out": "point{s} that annotators could not place, left out",
        "unknown_start": "gold face{s} imported or corrected from imported points, which may flatter the "
        "engine behind them",
    }
    return [
        f"{figures[key]:,} {note.format(s='s' * (figures[key] != 1))}."
        for key, note in notes.items()
        if figures[key]
    ]


def _with_provenance(method: Figures) -> str:
    whose = "weights" if method["origin"] == "engine" else "from weights"
    return method["name"] + f" ({whose} {method['weights_sha256'][:10]})" * bool(method["weights_sha256"])


def methods_text(figures: Figures) -> str:
    groups = ", ".join(f"{count} {group}" for group, count in figures["groups"].items())
    names = ", ".join(map(_with_provenance, figures["methods"]))
    return (
        f"We scored {names or 'no method'} on {counted(figures['frames'], 'annotated frame')} of "
        f"{counted(figures['participants'], 'participant')}{f' ({groups})' if groups else ''} from release "
        f"{figures['release']}. Engines were given the bounding box of the annotated points. The error "
        "(nRMSE) is the mean point-to-point distance over that box’s diagonal. Errors were averaged "
        "within each participant before any test. Groups were compared by the Kruskal–Wallis test, then by "
        "rank-sum tests against the control group with Holm’s correction; methods by Friedman’s test, then "
        "by signed-rank tests "
        "with Holm’s correction. Error and clinical ratings were related by Spearman’s ρ within each "
        f"group. The 95% intervals come from {RESAMPLES} resamples of participants."
    )
