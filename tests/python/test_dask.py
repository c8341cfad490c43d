import os

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from sklearn.base import clone

from hypercircle import HypercircleRidge, kernel_matrix, register_solver


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as connected:
        yield connected


def test_any_chunks_give_lazy_arrays_with_the_same_values(model, samples, queries):
    lazy = da.from_array(queries, chunks=(5, 1))
    bounds = model.bound(lazy)
    assert all(isinstance(column, da.Array) for column in (*bounds, bounds.status))
    assert bounds.lower.chunks == ((5, 5, 2),)
    assert_allclose(dask.compute(*bounds[:5]), model.bound(queries)[:5], atol=1e-6)
    for query in ({"derivative": 1}, {"weights": np.arange(12)}):
        assert_allclose(model.predict(lazy, **query), model.predict(queries, **query), atol=1e-5)
    ridge = HypercircleRidge().fit(*samples)
    assert_allclose(ridge.predict(lazy).compute(), ridge.predict(queries))


def test_a_gram_matrix_takes_lazy_sections(model, samples, queries):
    x, y = samples
    gram = clone(model).set_params(kernel="precomputed").fit(kernel_matrix(model.kernel, x, x), y)
    sections = da.from_array(kernel_matrix(model.kernel, queries, x), chunks=5)
    assert_allclose(gram.predict(sections, k00=np.ones(12)), model.predict(queries), atol=1e-6)


def test_each_worker_receives_the_model_once(client, model, samples, queries, tmp_path):
    def arrive():
        with open(tmp_path / str(os.getpid()), "a") as log:
            log.write("x")
        return Traced()

    class Traced:
        def __call__(self, a, b):
            return kernel_matrix("matern52(0.8)", a, b)

        def __reduce__(self):
            return arrive, ()

    traced = clone(model).set_params(kernel=Traced()).fit(*samples)
    many = np.tile(queries, (20, 1))
    result = dask.compute(*traced.predict_interval(da.from_array(many, chunks=(4, 2))))
    assert_allclose(result, model.predict_interval(many), atol=1e-6)
    logs = [tmp_path / str(pid) for pid in client.run(os.getpid).values()]
    assert {log.read_text() for log in logs if log.exists()} == {"x"}


def test_a_worker_may_die(client, model, queries, tmp_path):
    def mortal(objective):
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return objective.newton_step(np.zeros(objective.dimension))
        os._exit(1)

    expected = model.predict_interval(queries)
    register_solver("mortal", mortal)
    before = set(client.run(os.getpid).values())
    lazy = model.set_params(solver="mortal").predict_interval(da.from_array(queries, chunks=(2, 2)))
    assert_allclose(dask.compute(*lazy), expected, atol=1e-3)
    assert before - set(client.run(os.getpid).values())


def test_a_bad_query_is_still_a_value_error(client, model):
    with pytest.raises(ValueError, match="nan"):
        model.predict(da.full((4, 2), np.nan, chunks=2)).compute()
