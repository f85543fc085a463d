import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import CovariateValue
from benchmarks.simulated_study import simulated_study
from tests.support import studies as make


class Desk:
    """An admin at the covariates page of a study of P000, P001 and P002. P000 came twice."""

    def __init__(self):
        self.study = simulated_study(3, 4, 0)
        for recording, visit in zip(
            self.study.recordings.filter(participant__code="P000"), "12", strict=True
        ):
            recording.visit = visit
            recording.save()
        self.client, self.path = (
            make.client_for(make.admin_of(self.study)),
            f"/studies/{self.study.pk}/covariates/",
        )

    def post(self, **fields):
        page = self.client.post(self.path, fields, follow=True, headers={"referer": self.path})
        return " ".join(map(str, page.context["messages"]))

    def upload(self, content, name="people.csv"):
        return self.post(
            file=SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        )

    def type(self, code, name, value, visit=""):
        person, covariate = self.study.participants.get(code=code), self.study.covariates.get(name=name)
        fields = {"visit": visit, str(covariate.pk): value}
        return self.client.post(
            f"/participants/{person.pk}/covariates/", fields, headers={"HX-Request": "true"}
        )

    @property
    def values(self):
        return set(
            CovariateValue.objects.values_list("participant__code", "visit", "covariate__name", "value")
        )


@pytest.fixture
def desk(db):
    return Desk()


def test_typed_values_are_checked_respelled_and_can_be_taken_away(desk):
    desk.post(add="", name="Age", kind="number")
    desk.post(add="", name="Sex", kind="category")
    for typed in (
        ("P000", "Age", "61,5"),
        ("P000", "Age", "63", "2"),
        ("P001", "Age", "7"),
        ("P001", "Age", ""),
    ):
        desk.type(*typed)
    desk.type("P000", "Sex", "Female")
    desk.type("P001", "Sex", " female")

    assert desk.type("P000", "Age", "sixty").text == "Age is “sixty”, which is not a number."
    assert desk.values == {
        *(("P000", "", "Age", "61.5"), ("P000", "2", "Age", "63")),
        *(("P000", "", "Sex", "Female"), ("P001", "", "Sex", "Female")),
    }
    assert "already records" in desk.post(add="", name="AGE", kind="number")
    assert "not a number" in desk.post(covariate=desk.study.covariates.get(name="Sex").pk)


def test_a_clinics_sheet_is_read_without_what_identifies_people_and_returns_from_a_download(desk):
    said = desk.upload(
        "Cohort 2026\n\nSubject ID;Visit;Last name;DOB;Group;Age (years);Glasses\n"
        "p000;1;Zq;1.2.1960;HC;61,5;none\nP000;2;Zq;;HC;62,5;None\nP001;;Zr;;ALS;NA;Yes\nP777;;Zs;;PS;50;yes\n"
        "Mean;;;;;58;\n"
    )
    expected = {
        *(("P000", "1", "Age (years)", "61.5"), ("P000", "2", "Age (years)", "62.5")),
        *(("P000", "1", "Glasses", "none"), ("P000", "2", "Glasses", "none"), ("P001", "", "Glasses", "Yes")),
    }

    assert desk.values == expected
    assert "Not in the study: P777. Left out, since they may identify people: Last name, DOB." in said
    sheet = desk.client.get(desk.path + "sheet/").content
    desk.study.covariates.all().delete()
    desk.upload(sheet)
    assert desk.values == expected


def test_a_workbook_is_read_and_its_codes_can_be_made_categories(desk):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (("participant", "Sex"), ("P000", 1), ("P001", 2)):
        book.active.append(row)
    book.save(content)

    desk.upload(content.getvalue(), "people.xlsx")
    desk.post(covariate=desk.study.covariates.get(is_number=True).pk)

    assert desk.values == {("P000", "", "Sex", "1"), ("P001", "", "Sex", "2")}
    assert not desk.study.covariates.get().is_number


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("participant,sex,age\nP000,F,61\nP001,M,6o\nP002,M,70\n", "people.csv, row 3: age is '6o'"),
        ("participant,age\nP000,61\nP000,62\n", "people.csv, row 3: age differs from an earlier row"),
        ("participant,covariate,value\nP000,Age,61\n", "people.csv: has a row for each value"),
        ("who,age\nP000,61\n", "people.csv: needs a column headed participant"),
        ("participant,age\nX1,61\n", "people.csv: has no covariate of any of the study’s participants."),
    ],
)
def test_a_bad_sheet_is_refused_whole_with_its_cause(desk, sheet, cause):
    assert desk.upload(sheet).startswith(cause)
    assert not desk.study.covariates.exists()
