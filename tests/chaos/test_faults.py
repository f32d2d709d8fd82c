import os

import pytest

from tests.chaos import scenario
from tests.support.postgres import find_programs


@pytest.mark.process
@pytest.mark.timeout(600)
def test_every_span_and_item_ends_once_through_every_kind_of_fault(tmp_path):
    on_postgres = bool(os.environ.get("EVALHUB_TEST_DATABASE_URL"))
    if on_postgres and not find_programs():
        pytest.skip("PostgreSQL's server programs are not installed.")

    spans, items = scenario.run_scenario(
        tmp_path, on_postgres=on_postgres, seed=1, spans=2000, items=600, rounds=1
    )

    assert (spans.total(), items.total()) == (2000, 600)
