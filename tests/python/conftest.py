import os

# Lets scikit-learn run its array API check. SciPy reads it on import.
os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import pytest

from hypercircle import HypercircleRegressor


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    x = rng.random((30, 2))
    return x, np.sin(3 * x[:, 0]) * x[:, 1] + rng.uniform(-0.01, 0.01, 30)


@pytest.fixture
def queries():
    return np.random.default_rng(1).random((12, 2))


@pytest.fixture
def model(samples):
    return HypercircleRegressor("matern52(0.8)", delta=4, epsilon=0.05).fit(*samples)
