"""Deciding who is in each of an import's videos and photos, and taking them in."""

import shutil
from dataclasses import astuple, replace
from pathlib import Path

from django.db import transaction

from annotator.actions.filing import change_participant, file_recording
from annotator.actions.importing.report import OTHER, PARTICIPANTS, RECORDINGS, Options, Report
from annotator.actions.importing.sheets import Sheets, contradiction
from annotator.actions.importing.targets import Target, Targets, changed_by_people, code_key
from annotator.actions.locks import lock_study
from annotator.actions.motion import mark_mirrored
from annotator.actions.recordings import checksum, ingest_recording, store_original
from annotator.actions.scratch import scratch_folder
from annotator.core import neuroface
from annotator.core.errors import BadInput
from annotator.core.file_names import FIELDS, MAX_LABEL, Filing, Pattern, filing_from_path
from annotator.core.outages import is_disk_full
from annotator.core.progress import Progress
from annotator.formats.records import Filed
from annotator.formats.tables import Spellings, column_key
from annotator.models import Participant, Study, Withdrawal


def filing_of(record: Filed) -> Filing:
    return Filing(record.participant, record.group, record.visit, record.task)


def described(filing: Filing) -> str:
    return ", ".join(filter(None, astuple(filing))) or "no participant"


class Filer:
    """A sheet counts before the pattern, that before annotation files, and those before a guess."""

    def __init__(
        self, study: Study, targets: Targets, sheets: Sheets, options: Options, report: Report
    ) -> None:
        self.study, self.targets, self.sheets, self.report = study, targets, sheets, report
        self.pattern = Pattern(options.pattern) if options.pattern else None
        # A dry run may be for a study that has yet to be created.
        tasks = neuroface.TASKS if study._state.adding else study.tasks.all()
        self.tasks = {column_key(name): task.code for task in tasks for name in (task.name, task.code)}
        self.people = {person.code.casefold(): person for person in study.participants.all()}
        self.groups = Spellings()
        known = [study.control_group, *(person.group for person in self.people.values()), *neuroface.GROUPS]
        self.group_folders = {name.casefold(): self.groups[name] for name in known if name}
        self.group_folders |= {name.casefold(): code for name, code in neuroface.GROUP_FOLDERS.items()}
        self.new: list[Target] = []
        self.completed: list[tuple[Target, Filing]] = []
        self._given_group: dict[str, str] = {}
        self._withdrawals = list(Withdrawal.objects.filter(study_id=study.pk, admits_files=False))

    def _task(self, typed: str) -> str:
        key = column_key(typed)
        found = (
            {self.tasks[key]}
            if key in self.tasks
            else {self.tasks.get(word) for word in key.split("_")} - {None}
        )
        if typed and len(found) != 1:
            raise BadInput(f"The study has no task {typed[:40]!r}. Add it under Settings, or correct it.")
        return found.pop() or "" if found else ""

    def _code(self, typed: str) -> str:
        """As the study spells it. A spreadsheet's 7 is the study's 007."""
        if person := self.people.get(typed.casefold()):
            return person.code
        padded = [code for code in self.people if code_key(code) == typed] if typed.isdecimal() else []
        return padded[0] if len(padded) == 1 else typed

    def _stated(self, key: Path | Target) -> Filing:
        stated = Filing()
        for row in self.sheets.rows.get(key, ()):
            if row.fault:
                raise BadInput(f"{row.place}: {row.fault}")
            if field := contradiction(stated, row.filing):
                raise BadInput(f"{row.place} gives it another {field} than an earlier row.")
            try:
                stated |= replace(row.filing, task=self._task(row.filing.task))
            except BadInput as cause:
                raise BadInput(f"{row.place}: {cause}") from None
        return stated

    def _filing(self, path: Path | None, target: Target) -> Filing:
        filing = self._stated(path or target)
        if path:
            name = self.targets.contents.name(path)
            layout = self.targets.contents.neuroface.get(path)
            fitted = self.pattern.read(name) if self.pattern and not layout else None
            if self.pattern and not (fitted or layout or filing.participant or target.said.participant):
                raise BadInput(f"The name does not fit the pattern {self.pattern.text}.")
            guess = fitted or filing_from_path(name, self.tasks.values(), self.group_folders)
            # A spreadsheet drops leading zeros that the file's name still has.
            padded = {
                f: getattr(guess, f) for f in FIELDS if code_key(getattr(guess, f)) == getattr(filing, f)
            }
            filing = replace(filing, **{f: text for f, text in padded.items() if text.isdecimal()})
            filing |= (fitted or Filing()) | (filing_of(layout) if layout else target.said | guess)
        for field in FIELDS:
            if len(getattr(filing, field)) > MAX_LABEL:
                raise BadInput(f"Its {field} is longer than {MAX_LABEL} characters.")
        person = self.sheets.people.get(code_key(filing.participant))
        if person and person.fault:
            raise BadInput(person.fault)
        group = person.group if person and person.group else filing.group if filing.participant else ""
        return Filing(
            self._code(filing.participant), self.groups[group], filing.visit, self._task(filing.task)
        )

    def _joined(self, filing: Filing) -> Filing:
        """Notes the participant, who has one group."""
        if not filing.participant:
            return filing
        key = filing.participant.casefold()
        if key not in self.people:
            self.people[key] = Participant(study=self.study, code=filing.participant)
        person = self.people[key]
        group = person.group or self._given_group.get(key, "")
        if group and filing.group and group.casefold() != filing.group.casefold():
            raise BadInput(f"Participant {person.code} is in group {group}, not {filing.group}.")
        self._given_group[key] = group or filing.group
        return replace(filing, participant=person.code, group=group or filing.group)

    def decide(self) -> None:
        seen: set[Target] = set()
        for path, target in sorted(self.targets.of_file.items()):
            if target.recording and target not in seen:
                self._known(path, target)
            elif target.path == path:
                self._arriving(path, target)
            else:
                self.report.add("skipped", RECORDINGS, path, f"The same file as {target.name}.")
            seen.add(target)
        for target in self.targets.stored:
            if target in self.sheets.rows and target not in seen:
                self._known(None, target)

    def _arriving(self, path: Path, target: Target) -> None:
        if path not in self.targets.contents.neuroface and not target.said.participant:
            self.report.options.add("pattern")
            self.report.example = self.report.example or target.name
        try:
            if any(withdrawal.covers(target.sha256) for withdrawal in self._withdrawals):
                raise BadInput("This file was erased when its participant withdrew.")
            if not target.refusal:
                target.filing = self._joined(self._filing(path, target))
                target.mirrored |= any(row.mirrored for row in self.sheets.rows.get(path, ()))
                self.new.append(target)
                return
        except BadInput as cause:
            target.refusal = str(cause)
        self.report.add("refused", RECORDINGS, path, target.refusal)

    def _known(self, path: Path | None, target: Target) -> None:
        """What the study has stays. Only gaps are filled, and none in what a person has filed."""
        place, own = path or self.sheets.rows[target][0].place, target.filing
        already = f"Already in the study as {target.recording}"
        try:
            given = self._filing(path, target)
            if contradiction(own, given) or (target.was_corrected and own | given != own):
                self.report.add("skipped", RECORDINGS, place, f"{already}, and stays {described(own)}.")
            elif replace(own | given, group="") == replace(own, group=""):
                self.report.add("skipped", RECORDINGS, place, f"{already}.")
            else:
                self.completed.append((target, self._joined(own | given)))
                self.report.add(
                    "filed", RECORDINGS, place, f"{already}, now {described(self.completed[-1][1])}."
                )
        except BadInput as cause:
            self.report.add("skipped", RECORDINGS, place, f"{already}. {cause}")

    def take_in(self, progress: Progress, *, write: bool) -> None:
        for target, filing in self.completed if write else ():
            self._complete(target, filing)
        for done, target in enumerate(self.new):
            try:
                if write:
                    self._ingest(target, lambda share, done=done: progress((done + share) / len(self.new)))  # type: ignore[misc]
                self.report.add("created", RECORDINGS, target.name, described(target.filing))
            except BadInput as cause:
                if is_disk_full(cause):
                    raise  # The file is sound, and the import goes on from here once there is room.
                target.refusal = f"{cause}."
                self.report.add("refused", RECORDINGS, target.name, target.refusal)
        filings = [target.filing for target in self.new if not target.refusal]
        if unfiled := sum(not filing.participant for filing in filings):
            why = "No participant could be told. Work on them waits until you give one."
            self.report.add("note", RECORDINGS, f"{unfiled} of {len(filings)} recordings", why)
        self._people({f.participant.casefold() for f in (*filings, *dict(self.completed).values())}, write)

    @transaction.atomic
    def _complete(self, target: Target, filing: Filing) -> None:
        lock_study(self.study)
        # Someone may have filed it while the files were being read.
        if target.recording and not changed_by_people(self.study, "recording.filed", target.recording):
            file_recording(target.recording, filing, by=None)

    def _ingest(self, target: Target, progress: Progress) -> None:
        assert target.path
        with scratch_folder() as scratch:
            copy = shutil.copyfile(target.path, scratch / "original")
            if checksum(copy) != target.sha256:
                raise BadInput("the file changed while it was being imported")
            store_original(self.study, copy, target.sha256)
        file_name = target.name.rpartition("/")[2]
        target.take(
            ingest_recording(
                self.study, target.sha256, file_name, target.filing, progress, has_key_frames=target.has_faces
            )
        )
        if target.mirrored and target.recording:
            mark_mirrored(target.recording, True, by=None)

    def _people(self, arrived: set[str], write: bool) -> None:
        corrected = changed_by_people(self.study, "participant.changed")
        unused = dict(self.sheets.people)
        for key, person in self.people.items():
            if person._state.adding and key not in arrived:
                continue
            given = self.sheets.people.get(code_key(key))
            unused.pop(code_key(key), None)
            group, consent = (
                (self.groups[given.group], given.consent) if given and not given.fault else ("", "")
            )
            has = (person.group, "" if person.consent == Participant.Consent.NOT_RECORDED else person.consent)
            filled = (has[0] or self._given_group.get(key) or group, has[1] or consent)
            facts = ", ".join(filter(None, (filled[0], filled[1] and f"consent: {filled[1]}")))
            is_kept = str(person.pk) in corrected
            if person._state.adding:
                self.report.add("created", PARTICIPANTS, person.code, facts)
            elif filled != has and not is_kept:
                self.report.add("filed", PARTICIPANTS, person.code, facts)
            for name, own, other in zip(("group", "consent"), has, (group, consent), strict=True):
                if given and other and own.casefold() != other.casefold() and (own or is_kept):
                    stays = f"The {name} of {person.code} stays {own or 'empty'}."
                    cause = f"{stays} To make it {other}, go to Participants."
                    self.report.add("note", PARTICIPANTS, given.place, cause)
            if write and filled != has and not is_kept:
                self._fill(person.code, *filled)
            if given and given.fault and key not in arrived:
                self.report.add("refused", OTHER, given.place, given.fault)
        for given in unused.values():
            self.report.add(
                "skipped", PARTICIPANTS, given.place, f"No recording of {given.code[:40]} came in."
            )

    @transaction.atomic
    def _fill(self, code: str, group: str, consent: str) -> None:
        lock_study(self.study)
        person = self.study.participants.filter(code__iexact=code).first()
        if person and not changed_by_people(self.study, "participant.changed", person):
            change_participant(
                person, group=person.group or group, consent=consent or person.consent, by=None
            )
