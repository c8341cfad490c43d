import check
import pytest


@pytest.mark.parametrize(("solver", "ends"), [("auto", 1000), ("newton", 200), ("socp", 200)])
def test_no_end_is_inside_the_truth_or_beyond_its_gap(solver, ends):
    faults, tally = check.run(ends, solver=solver)
    assert faults == []
    assert tally["loose ends"] < 0.05 * tally["ends"]
