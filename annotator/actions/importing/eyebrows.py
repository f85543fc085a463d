"""An import's interval files, whose labels must speak for themselves."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from annotator.actions.brow_imports import store_suggestions
from annotator.actions.imported_answers import ImportedAnswer, import_answers, outside_member
from annotator.actions.importing.placing import Placer
from annotator.actions.importing.report import EYEBROWS, SUGGESTIONS, Options, Report
from annotator.actions.importing.rounds import Rounds
from annotator.actions.importing.targets import Target
from annotator.core.errors import BadInput
from annotator.core.file_names import Filing
from annotator.core.geometry import Floats
from annotator.core.intervals import sided
from annotator.formats.interval_files import intervals_in, suggestions_in
from annotator.formats.marks import Mark, MarkFile
from annotator.models import Assignment, BrowSuggestions, Study
from annotator.reports.brow_gold import answer_of

ONE_BY_ONE = "A recording’s Eyebrows page takes a file with any labels."
SAW_NONE = "It holds no events, and counts as an answer that saw none."
# For a dry run on a video whose header gives no length.
LONGEST_FRAME_COUNT = 10**6


def _times_s(target: Target) -> Floats:
    if target.recording:
        return target.recording.files.times_s()
    return np.arange((target.frame_count or LONGEST_FRAME_COUNT) + 1, dtype=np.float64) * (
        target.step_s or 1 / 30
    )


class Eyebrows:
    def __init__(self, study: Study, placer: Placer, options: Options, report: Report) -> None:
        self._study, self._placer, self._options, self._report = study, placer, options, report
        self._found: list[tuple[Target, MarkFile, str]] = []

    def add(self, file: MarkFile, *, is_peoples_work: bool) -> None:
        is_graded = any(mark.grade for mark in file.marks)
        author = "" if is_graded else self._options.author(self._report, is_peoples_work)
        parts: defaultdict[str, list[Mark]] = defaultdict(list)
        for mark in file.marks:
            parts[mark.recording].append(mark)
        for name, marks in (parts or {"": []}).items():
            names = [name] if name else [file.path.stem, file.media]
            try:
                if not (target := self._placer.recording(names, file.path.parent, Filing())):
                    raise BadInput(f"{names[0][:120]!r} is neither among the videos nor in the study.")
                self._found.append((target, replace(file, marks=marks), author))
            except BadInput as cause:
                self._report.add("refused", EYEBROWS if author else SUGGESTIONS, file.path, str(cause))

    def _answer(self, rounds: Rounds, target: Target, file: MarkFile, author: str, write: bool) -> str:
        times_s = _times_s(target)
        intervals = intervals_in(file, times_s)
        if file.notes and not intervals:
            raise BadInput(f"{file.path}: no event is left of it. {' '.join(file.notes)}")
        answer = answer_of(sided(intervals, mirrored=target.mirrored), len(times_s) - 1)
        why_not = rounds.claim(author, target, None, answer)
        for note in () if why_not else file.notes + [SAW_NONE] * (not intervals):
            self._report.add("note", EYEBROWS, file.path, note)
        if write and target.recording and not why_not:
            given = [ImportedAnswer(target.recording, answer)]
            import_answers(outside_member(self._study, author), Assignment.Kind.INTERVALS, given, by=None)
        return why_not

    def _suggestions(self, target: Target, file: MarkFile, write: bool) -> str:
        segments, notes = suggestions_in(file, _times_s(target))
        if not segments:
            return " ".join(["It holds no events.", *notes])
        earlier = target.recording and target.recording.brow_suggestions.last()
        if earlier and earlier.method == BrowSuggestions.FROM_FILE:
            edges = (
                [one.start_frame, one.end_frame, one.label, one.side]
                for one in earlier.recording.sided(earlier.read_segments())
            )
            if list(edges) == [[one.start_frame, one.end_frame, one.label, one.side] for one in segments]:
                return "Already in the study."
        for note in notes:
            self._report.add("note", SUGGESTIONS, file.path, note)
        if write and target.recording:
            store_suggestions(target.recording, segments, by=None)
        return ""

    def take_in(self, *, write: bool) -> None:
        targets = {target for target, _, _ in self._found}
        rounds = Rounds(
            self._study, Assignment.Kind.INTERVALS, targets, lambda a, b: a["intervals"] == b["intervals"]
        )
        suggested: set[Target] = set()
        for target, file, author in self._found:
            kind = EYEBROWS if author else SUGGESTIONS
            if target.refusal or target.is_photo:
                cause = f"{target.name} {'was refused' if target.refusal else 'is a photo'}."
                self._report.add("refused", kind, file.path, cause)
                continue
            try:
                if author:
                    why_not = self._answer(rounds, target, file, author, write)
                elif target in suggested:
                    why_not = f"Another file gives the suggestions for {target.name}."
                else:
                    why_not = self._suggestions(target, file, write)
                    suggested.add(target)
                self._report.add("skipped" if why_not else "created", kind, file.path, why_not)
            except BadInput as refusal:
                hint = f" {ONE_BY_ONE}" if "stand" in str(refusal).partition(": ")[2] else ""
                self._report.add_message("refused", kind, f"{refusal}{hint}")
