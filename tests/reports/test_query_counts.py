"""No page or API read asks the database more often because its study is larger."""

import pytest

from benchmarks.page_reads import DOWNLOADS, reads_of
from benchmarks.pages_study import busy_study


def query_counts(study):
    costs = {read.label: read.cost() for read in reads_of(study) if read.route not in DOWNLOADS}
    assert [label for label, cost in costs.items() if cost.status >= 500] == []
    return {label: cost.queries for label, cost in costs.items() if cost.status < 400}


@pytest.mark.one_database
def test_no_read_makes_more_queries_on_a_larger_study(db):
    small, large = query_counts(busy_study(6, 16, 48)), query_counts(busy_study(12, 40, 160))

    assert {"overview as admin", "work landmarks as annotator", "review as reviewer"} <= small.keys()
    assert small.keys() == large.keys()
    assert {label: (small[label], count) for label, count in large.items() if count > small[label]} == {}
