"""What an import's sheets say about each file and each participant."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

from annotator.actions.importing.report import OTHER, Report
from annotator.actions.importing.targets import ByName, Target, Targets, code_key, name_parts
from annotator.core.file_names import FIELDS, Filing
from annotator.formats.filing_sheets import SheetRow


@dataclass
class Person:
    code: str
    place: str
    group: str = ""
    consent: str = ""
    fault: str = ""


def contradiction(one: Filing, other: Filing) -> str:
    """The first field that both give, and give differently."""
    pairs = zip(FIELDS, astuple(one), astuple(other), strict=True)
    return next((name for name, a, b in pairs if a and b and code_key(a) != code_key(b)), "")


class Sheets:
    def __init__(self, rows: list[SheetRow], targets: Targets, report: Report) -> None:
        self._report = report
        self._by_name = ByName((row.file, row) for row in rows if row.file and not row.fault)
        self.people: dict[str, Person] = {}
        self.rows: defaultdict[Path | Target, list[SheetRow]] = defaultdict(list)
        self.unmatched: list[SheetRow] = []
        contents = targets.contents
        files = ByName((path, path) for path in (*contents.videos, *contents.pictures))
        closest: dict[Path | Target, tuple[int, bool]] = {}
        matches = []
        for row in rows:
            self._note_person(row)
            if row.file:
                fit, paths = files.best(row.file)
                found: list[Path | Target] = [*(paths or targets.stored_by_name.find(row.file))]
                matches.append((row, fit, found))
                closest |= {one: max(fit, closest.get(one, fit)) for one in found if len(found) == 1}
            elif row.fault:
                report.add("refused", OTHER, row.place, row.fault)
        for row, fit, found in matches:
            if len(found) > 1:
                cause = f"Several files are named {row.file[:80]!r}. Put the folder before the name."
                report.add("refused", OTHER, row.place, cause)
            # P02/KISS.mp4 is missing, and not another name for P01/KISS.mp4.
            elif found and fit[0] == closest[found[0]][0]:
                self.rows[found[0]].append(row)
            else:
                self.unmatched.append(row)
        self._used: set[str] = set()

    def _note_person(self, row: SheetRow) -> None:
        if not (code := row.filing.participant):
            return
        person = self.people.setdefault(code_key(code), Person(code, row.place))
        for name, value in (("group", row.filing.group), ("consent", row.consent)):
            earlier = getattr(person, name)
            if value and earlier and value.casefold() != earlier.casefold():
                person.fault = (
                    f"{row.place} gives {code} the {name} {value[:40]!r}, an earlier row {earlier[:40]!r}."
                )
            setattr(person, name, earlier or value)

    def about(self, name: str) -> Filing:
        """For annotations of a recording that is named in a sheet, with or without its video."""
        rows = self._by_name.find(name)
        self._used.add(name_parts(name)[-1])
        return rows[0].filing if len(rows) == 1 else Filing()

    def says_mirrored(self, name: str) -> bool:
        return any(row.mirrored for row in self._by_name.find(name))

    def report_unmatched(self) -> None:
        for row in self.unmatched:
            if name_parts(row.file)[-1] not in self._used:
                self._report.add("refused", OTHER, row.place, f"There is no file {row.file[:200]!r}.")
