import check
import numpy as np
import pytest

from hypercircle import HypercircleRegressor, InfeasibleError


@pytest.mark.parametrize("kind", check.KINDS)
def test_every_kind_is_sound(kind):
    faults, tallies = check.run(60, kinds=[kind])
    assert faults == []
    assert tallies[kind]["ends"] >= 60


@pytest.mark.parametrize(("solver", "ends"), [("auto", 1000), ("newton", 200), ("socp", 200)])
def test_plain_ends_are_sound_and_seldom_loose(solver, ends):
    faults, tallies = check.run(ends, solver=solver, kinds=["plain"])
    assert faults == []
    assert tallies["plain"]["loose"] < 0.05 * tallies["plain"]["ends"]


@pytest.mark.parametrize(("gaps", "sort"), [(-2, check.INSIDE), (2, check.BEYOND)])
def test_a_moved_end_is_reported(monkeypatch, gaps, sort):
    bound = HypercircleRegressor.bound

    def moved(model, *arguments, **options):
        got = bound(model, *arguments, **options)
        # A gap may be below the truth's own accuracy, as for the slope of a constant.
        return got._replace(upper=got.upper + gaps * (got.gap + 1e-12 * model.delta_))

    monkeypatch.setattr(HypercircleRegressor, "bound", moved)
    _, tallies = check.run(20, kinds=["plain"])
    assert tallies["plain"][sort] == tallies["plain"]["ends"] / 2


def test_a_false_refusal_is_reported(monkeypatch):
    def refuse(*arguments, **options):
        raise InfeasibleError(np.inf, np.inf)

    monkeypatch.setattr(HypercircleRegressor, "fit", refuse)
    assert check.run(5, kinds=["plain"])[1]["plain"][check.REFUSAL] > 0


@pytest.mark.parametrize("kind", ["normal_all", "new_readings"])
def test_a_confidence_interval_with_a_moved_centre_is_reported(monkeypatch, kind):
    bound = HypercircleRegressor.bound

    def moved(model, *arguments, **options):
        got = bound(model, *arguments, **options)
        shift = (got.upper - got.lower) / 4
        return got._replace(lower=got.lower + shift, upper=got.upper + shift)

    monkeypatch.setattr(HypercircleRegressor, "bound", moved)
    _, tallies = check.run(20, kinds=[kind])
    assert tallies[kind][check.INSIDE] > tallies[kind]["ends"] / 4
