"""The tables that set the error against ratings and covariates."""

from annotator.core.figures import Figures
from annotator.reports.agreement import group_tables
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column, decimal, p_value
from annotator.reports.bias.tables import METHOD, P_HOLM, P

RHO = Column("Spearman’s ρ", "number", csv_name="rho")


def correlations(name: str, title: str, explanation: str, subjects: list[Figures], *, paper: bool) -> Table:
    """A row for each method and group, and a column for each rated aspect."""

    def cell(row: Figures) -> str:
        test = row["recordings"] if paper else row
        if test["rho"] is None:
            return "undefined"
        stars = "" if paper else group_tables.stars_for(test["p_holm"])
        return f"{decimal(test['rho'])}{stars} ({p_value(test['p'])})"

    rows: dict[tuple[str, str], dict[str, str]] = {}
    for one in subjects:
        for row in one["severity"]:
            rows.setdefault((one["name"], row["group"] or "All"), {})[row["aspect"]] = cell(row)
    aspects = list(dict.fromkeys(aspect for cells in rows.values() for aspect in cells))
    return Table(
        name,
        title,
        explanation,
        [METHOD, Column("Group"), *(Column(aspect, csv_name=aspect) for aspect in aspects)],
        [[*whose, *(cells.get(aspect, "") for aspect in aspects)] for whose, cells in rows.items()],
        [
            f"A correlation needs 5 {'recordings' if paper else 'participants'}, and scores that differ."
            * any("undefined" in cells.values() for cells in rows.values())
        ],
    )


def severity_in_full(subjects: list[Figures]) -> Table:
    return Table(
        "severity-in-full",
        "The correlations in full",
        "The last column is the paper’s ρ, over recordings. It describes, and the p values do not test it.",
        [
            *(METHOD, Column("Group"), Column("Aspect"), PARTICIPANTS, RHO, P, P_HOLM),
            *(count_column("Recordings"), Column("ρ over recordings", "number", csv_name="rho_recordings")),
        ],
        [
            [
                one["name"],
                *(row[key] for key in ("group", "aspect", "n", "rho", "p", "p_holm")),
                *(row["recordings"][key] for key in ("n", "rho")),
            ]
            for one in subjects
            for row in one["severity"]
        ],
    )


def covariates(figures: Figures) -> Table:
    def levels(row: Figures) -> str:
        return "; ".join(
            f"{one['name']} {decimal(one['mean']['value'])} ({one['n']})" for one in row["levels"]
        )

    rows = [
        (one["name"], row)
        for one in figures["methods"]
        for row in one["covariates"]
        if row["n"] or row["levels"]
    ]
    return Table(
        "covariates",
        "Error by covariate",
        "On participants’ means, with Holm’s correction over the covariates. Nothing is adjusted for the "
        "group: where patients are older than controls, the two effects cannot be told apart.",
        [
            Column("Covariate"),
            METHOD,
            Column("Mean nRMSE (n)"),
            Column("Test"),
            PARTICIPANTS,
            RHO,
            P,
            P_HOLM,
        ],
        [
            [row["covariate"], name, levels(row), *(row[key] for key in ("test", "n", "rho", "p", "p_holm"))]
            for name, row in sorted(rows, key=lambda pair: pair[1]["covariate"])
        ],
        [
            "A test needs values that differ: 5 participants for a number, or 2 in a category."
            * any(row["p"] is None for _, row in rows)
        ],
    )
