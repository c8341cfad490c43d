import numpy as np

from hypercircle import HypercircleRegressor, HypercircleRidge, tune


def test_only_given_assumptions_are_called_guaranteed():
    x = np.linspace(0, 3, 40)[:, None]
    y = np.sin(2 * x[:, 0])
    assert "guaranteed" in HypercircleRegressor("gaussian(1)", 10, 0.1).fit(x, y).plot(x)
    assert "guaranteed" not in tune(x, y).model.plot(x)


def test_dates_are_drawn_as_dates():
    months = np.arange("2011-01", "2016-01", dtype="datetime64[M]")[:, None]
    ridge = HypercircleRidge("gaussian(300)").fit(months, np.linspace(0, 1, 60))
    assert ">2014-01<" in ridge.plot(months)


def test_a_band_is_drawn_from_enough_points_of_its_own():
    asked = set()

    def kernel(a, b):
        asked.update(a[:, 0])
        return np.exp(-((a - b.T) ** 2))

    model = HypercircleRegressor(kernel, 10, 0.1, log=0).fit([[1], [10], [1000]], [0, 1, 0])
    model.plot(np.linspace(1, 1000, 30)[:, None])
    assert np.diff(sorted(asked)).max() < np.log(1000) / 100
