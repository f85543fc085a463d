"""An import's ratings, held against the study's scale."""

from collections import defaultdict

from annotator.actions.imported_answers import ImportedAnswer, import_answers, outside_member
from annotator.actions.importing.placing import Placer
from annotator.actions.importing.report import RATINGS, Report
from annotator.actions.importing.rounds import Rounds
from annotator.actions.importing.targets import Target
from annotator.core.disagreement import Answer
from annotator.core.errors import BadInput
from annotator.core.scale import Scale
from annotator.formats.import_contents import Source
from annotator.formats.records import RatingRecord
from annotator.formats.score_rows import ONLY_ASPECT, aspect_key
from annotator.models import Assignment, Study

NO_SCORE = "No score in the imported file"


def _answer(rating: RatingRecord, scale: Scale) -> Answer:
    keys = {aspect_key(name): aspect.key for aspect in scale.aspects for name in (aspect.name, aspect.key)}
    if len(scale.aspects) == 1:
        keys[ONLY_ASPECT] = scale.aspects[0].key
    scores, reasons = {}, {}
    for typed, score in rating.scores.items():
        if typed not in keys:
            names = ", ".join(aspect.name for aspect in scale.aspects)
            raise BadInput(f"The study’s scale has no aspect {typed[:40]!r}. It has {names}.")
        if score is None:
            reasons[keys[typed]] = rating.cannot_rate.get(typed, NO_SCORE)
        elif score in scale.levels:
            scores[keys[typed]] = score
        else:
            raise BadInput(
                f"{rating.rater}'s {score} is not a score from {scale.levels[0]} to {scale.levels[-1]}."
            )
    unrated = {one.key: reasons.get(one.key, NO_SCORE) for one in scale.aspects if one.key not in scores}
    return {"scores": scores, "cannot_rate": unrated, "unusable": "", "comment": rating.comment}


class Ratings:
    def __init__(self, study: Study, placer: Placer, report: Report) -> None:
        self._study, self._scale, self._placer, self._report = study, study.scale, placer, report
        self._found: list[tuple[Target, str, str, Answer]] = []

    def add(self, rating: RatingRecord, source: Source) -> None:
        if rating.round not in ("first", "adjudication"):
            self._report.add("skipped", RATINGS, source.path, "Repeats and calibration ratings are left out.")
            return
        try:
            if not (target := self._placer.of_record(rating, source)):
                name = rating.video or rating.recording
                raise BadInput(f"{name[:120]!r} is neither among the files nor in the study.")
            self._found.append((target, rating.rater[:120], rating.place, _answer(rating, self._scale)))
        except BadInput as cause:
            self._report.add("refused", RATINGS, rating.place, str(cause))
            return
        if rating.note:
            self._report.add_message("note", RATINGS, rating.note)

    def take_in(self, *, write: bool) -> None:
        kind, targets = Assignment.Kind.RATING, {target for target, *_ in self._found}
        rounds = Rounds(self._study, kind, targets, lambda one, other: one["scores"] == other["scores"])
        new: defaultdict[str, list[ImportedAnswer]] = defaultdict(list)
        for target, rater, place, answer in self._found:
            if target.refusal:
                self._report.add("refused", RATINGS, place, f"{target.name} was refused.")
                continue
            why_not = rounds.claim(rater, target, None, answer)
            self._report.add("skipped" if why_not else "created", RATINGS, target.name, why_not)
            if write and target.recording and not why_not:
                new[rater].append(ImportedAnswer(target.recording, answer))
        for rater, answers in new.items():
            import_answers(outside_member(self._study, rater), kind, answers, by=None)
