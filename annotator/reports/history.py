"""Who did what to one item, and from which pre-label."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from annotator.core.disagreement import is_usable
from annotator.core.merging import mean_answer, says_the_same
from annotator.models import Assignment, Member, Review, ReviewItem, Revision
from annotator.reports.review import answers_of

Round, Start, State = Assignment.Round, Assignment.Start, Review.State
ROUNDS = {
    Round.CALIBRATION.value: "a calibration answer",
    Round.FIRST.value: "a first answer",
    Round.SECOND.value: "a second answer",
    Round.REPEAT.value: "a hidden repeat",
}
OUTCOMES = {
    State.SENT_BACK.value: "Sent it back",
    State.PROPOSED.value: "Proposed a consensus",
    State.ADJUDICATED.value: "Adjudicated",
    State.CONSENSUS.value: "Confirmed the consensus",
}
HASH_SHOWN = 12


@dataclass
class Entry:
    at: datetime
    who: str
    what: str
    details: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)


def _origin(work: Assignment) -> str:
    if label := work.pre_label:
        made = [
            f"the pre-label of “{label.engine}”, weights {label.weights_sha256[:HASH_SHOWN] or 'unknown'}",
            f"run as “{label.method}”" if label.method else "",
            f"corrected by version {label.correction}" if label.correction else "",
        ]
        return ", ".join(filter(None, made))
    if found := work.suggestions:
        return f"the suggestions of “{found.method}”, weights {found.weights_sha256[:HASH_SHOWN] or 'none'}"
    return "the mean shape" if work.start == Start.MEAN_SHAPE else "a blank sheet"


def _content(revision: Revision) -> list[str]:
    answer, work = revision.answer, revision.assignment
    if not is_usable(answer):
        return [f"Unusable: {answer['unusable']}"]
    if work.kind == Assignment.Kind.RATING:
        scores = (f"{one.name} {answer['scores'].get(one.key, '–')}" for one in work.study.scale.aspects)
        return [", ".join(scores), *filter(None, [answer["comment"]])]
    if work.kind == Assignment.Kind.INTERVALS:
        labels = Counter(one["label"] for one in answer["intervals"])
        return [", ".join(f"{count} × {label}" for label, count in sorted(labels.items())) or "No events"]
    if revision.points_moved is None or work.start == Start.IMPORTED:
        return []
    carried = ", after carrying the points from an earlier frame" if answer["carried"] else ""
    return [f"Moved {revision.points_moved} of the points by hand{carried}"]


class History:
    def __init__(self, item: ReviewItem, *, named: bool) -> None:
        self.item, self.named = item, named

    def _name(self, member: Member) -> str:
        return str(member) if self.named else "Name hidden"

    def _choice(self, review: Review, revision: Revision) -> list[str]:
        kind, given = self.item.kind, answers_of(review)
        if remarks := revision.answer.get("remarks"):
            return [
                f"To {self._name(given[remark['answer']].assignment.member)}"
                + "".join(
                    f", at {word} {remark[key]}"
                    for key, word in (("point", "point"), ("frame_index", "frame"))
                    if remark[key] is not None
                )
                + f": {remark['text']}"
                for remark in remarks
            ]
        same = [one for one in given if says_the_same(kind, one.answer, revision.answer)]
        mean = mean_answer(kind, [one.answer for one in given])
        if same:
            how = "Took the answer of " + " and ".join(self._name(one.assignment.member) for one in same)
        elif mean and says_the_same(kind, mean, revision.answer):
            how = "Took the mean"
        else:
            how = "Chose part by part, or edited"
        is_face = kind == Assignment.Kind.LANDMARKS and is_usable(revision.answer)
        return [how] if is_face and not revision.points_moved else [how, *_content(revision)]

    def _submission(self, work: Assignment, revision: Revision) -> Entry:
        entry = Entry(revision.created_at, self._name(work.member), "")
        if work.is_review:
            is_last = revision.pk == work.submission_id or "remarks" in revision.answer
            entry.what = OUTCOMES[work.review.state] if is_last else "Decided, and changed it later"
            entry.details = self._choice(work.review, revision)
            is_gold = self.item.decision_id == work.review.pk
        else:
            verb = "Imported as" if work.start == Start.IMPORTED else "Submitted"
            entry.what, entry.details = f"{verb} {ROUNDS[work.round]}", _content(revision)
            is_gold = self.item.decision_id is None and work.round == Round.FIRST
        if is_gold and revision.pk == work.submission_id:
            entry.marks.append("Gold")
        if revision.pk == work.unaided_id and work.round != Round.CALIBRATION:
            entry.marks.append("Unaided")
        return entry

    def entries(self) -> list[Entry]:
        """Oldest first. Drafts are left out; saves that did not count are not."""
        item, entries = self.item, []
        same_item = Assignment.objects.filter(
            recording=item.recording, kind=item.kind, key_frame=item.key_frame
        )
        for work in same_item.select_related("member__user", "study", "pre_label", "suggestions", "review"):
            if work.opened_at and not work.is_review and work.start != Start.IMPORTED:
                what = f"Was given {ROUNDS[work.round]} to make"
                entries.append(
                    Entry(work.opened_at, self._name(work.member), what, [f"From {_origin(work)}"])
                )
            for revision in work.revisions.exclude(submitted=False, number__isnull=False):
                if revision.number is None:
                    what = "Saved a change that came too late, and does not count"
                    entries.append(Entry(revision.created_at, self._name(work.member), what))
                else:
                    entries.append(self._submission(work, revision))
        return sorted(entries, key=lambda entry: entry.at)
