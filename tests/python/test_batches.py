"""Python solvers that take cones, or whole batches."""

import concurrent.futures

import clarabel
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import hypercircle
from hypercircle import HypercircleRegressor, SolverError


def solve_cones(cones):
    kinds = [clarabel.NonnegativeConeT(cones.nonnegative)]
    kinds += [clarabel.SecondOrderConeT(size) for size in cones.sizes]
    square = scipy.sparse.csc_matrix((len(cones.cost),) * 2)
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    return clarabel.DefaultSolver(
        square, cones.cost, -cones.matrix(), cones.b, kinds, settings
    ).solve()


def with_clarabel(objective):
    return solve_cones(objective.cones()).x[: objective.dimension]


def for_each(visit):
    """A solver that calls `visit` with each problem that is wanted."""

    class Visitor:
        def solve_batch(self, batch):
            for problem in batch:
                if problem.wanted():
                    visit(problem)

    return Visitor


class Bisection:
    """Bisects in the ridge penalty."""

    linf, specialised = False, True

    def __init__(self, halvings=50):
        self.halvings = halvings

    def solve_batch(self, batch):
        for problem in batch:
            if problem.wanted():
                verdict = self.solve(problem.spectral_form())
                problem.report("converged" if verdict.ok else "failed", self.halvings)

    def solve(self, form):
        s, d, a = form.s, form.d, form.a
        low, high = 1e-8 * form.penalty, 1e12 * form.penalty
        for _ in range(self.halvings):
            penalty = np.sqrt(low * high)
            inverse = 1 / (s**2 + penalty)
            beta2 = form.delta**2 + form.epsilon**2 / penalty - d**2 @ inverse
            t = np.sqrt(beta2 / (form.p2 + penalty * a**2 @ inverse))
            z = (s * a - d / t) * inverse
            too_far = penalty * t * np.linalg.norm(z) > form.epsilon
            low, high = (low, penalty) if too_far else (penalty, high)
        return form.propose(z, (s * d + t * penalty * a) * inverse, t)


@pytest.mark.parametrize("solver", [with_clarabel, Bisection])
def test_an_outside_method_passes_the_conformance_checks(solver):
    checks = hypercircle.check_solver(solver)
    assert "solves in tiny and huge units" in [check.name for check in checks]
    assert [check for check in checks if not check.passed] == []


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_a_cone_program_is_the_same_in_any_units(samples, queries, noise):
    def first_program(unit):
        seen = []
        model = HypercircleRegressor("matern52(0.8)", 4 * unit, 0.05 * unit, noise=noise)
        model.set_params(solver=lambda f: seen.append(f.cones()) or np.zeros(f.dimension))
        model.fit(samples[0], unit * samples[1]).bound(queries[:1])
        return np.concatenate([seen[0].values, seen[0].b, seen[0].cost])

    plain = first_program(1)
    assert np.abs(plain).max() < 1e4
    for unit in (2.0**-30, 2.0**30):
        assert_allclose(np.abs(first_program(unit)), np.abs(plain), rtol=1e-3, atol=1e-6)


def test_a_class_gets_its_options_and_its_claims_count(model, queries):
    expected = model.predict_interval(queries)
    bounds = model.set_params(solver=Bisection).bound(queries)
    assert_allclose([bounds.lower, bounds.upper], expected, atol=2e-6)
    assert bounds.ok.all()
    assert bounds.claimed.all()
    rough = model.set_params(solver_options={"halvings": 2}).bound(queries)
    assert not rough.ok.any()
    assert not rough.claimed.any()
    with pytest.raises(ValueError, match="halvings.*speed"):
        model.set_params(solver_options={"speed": 1}).bound(queries)


def test_an_instance_lasts_from_one_batch_to_the_next(model, samples):
    seen = []

    class Recorder:
        def solve_batch(self, batch):
            seen.append((self, batch.continues, len(batch), batch[-1].end))

    model.set_params(solver=Recorder, noise="linf").fit(*samples)
    model.bound(np.random.default_rng(2).random((600, 2)))
    instances, continues, sizes, ends = zip(*seen, strict=True)
    assert (len(set(instances)), sum(sizes), set(ends)) == (1, 1200, {"upper"})
    assert not continues[0]
    assert any(continues)


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_the_unscaled_problem_agrees_with_itself(model, samples, queries, noise):
    def visit(problem):
        c, smoothing = problem.start(), 0.01
        value, gradient = problem.value_and_gradient(c, smoothing)
        step = 1e-7 * problem.newton_step(c, smoothing)
        change = (problem.value(c + step, smoothing) - problem.value(c - step, smoothing)) / 2
        assert change == pytest.approx(gradient @ step, rel=1e-3)
        assert change < 0
        assert value > problem.value(c) >= problem.certify(c).bound - 1e-9
        assert problem.scaling(c, smoothing).min() > 0
        assert 0 < problem.allowed_gap() < 10 * problem.tolerance * problem.scale()
        problem.propose(solve_cones(problem.cones()).x[: problem.dimension])

    expected = model.set_params(noise=noise).fit(*samples).predict_interval(queries[:2])
    found = model.set_params(solver=for_each(visit)).predict_interval(queries[:2])
    assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("kernel", "epsilon", "rounded"), [("matern12(1)", 0.1, False), ("gaussian(1)", 1e-7, True)]
)
def test_the_kernel_form_is_in_doubles_at_any_precision(kernel, epsilon, rounded):
    x, seen = np.linspace(0, 1, 20)[:, None], []
    y = hypercircle.kernel_matrix(kernel, x, [[0.3]])[:, 0]

    def visit(problem):
        form = problem.kernel_form()
        seen.append(form.rounded)
        assert problem.spectral_form() is None
        picked, c, tau = [7, 2], np.array([0.25, -0.5]), 2.0
        columns = np.array([form.column(sample) for sample in picked])
        verdict = form.propose(picked, c, tau)
        assert_allclose(verdict.values, form.k - c @ columns, atol=1e-9)
        norm = np.sqrt(form.k00 - 2 * c @ form.k[picked] + c @ columns[:, picked] @ c)
        value = form.delta * norm + form.radius[picked] @ abs(c) + form.middle[picked] @ c
        dense = np.zeros(problem.dimension)
        dense[picked] = c
        assert problem.value(dense) == pytest.approx(value, rel=1e-6)

    model = HypercircleRegressor(kernel, 2, epsilon, noise="linf", solver=for_each(visit))
    model.fit(x, y).bound([[0.47]])
    assert seen[-1] == rounded


@pytest.mark.parametrize(
    ("noise", "visit", "cause"),
    [
        ("l2", lambda problem: problem.propose([1, 2]), "c has 2 entries"),
        ("l2", lambda problem: problem.report("done"), "converged"),
        ("l2", lambda problem: problem.spectral_form().propose(w=[1]), "w has 1 entries"),
        ("linf", lambda problem: problem.kernel_form().column(30), "no sample 30"),
        ("linf", lambda problem: problem.kernel_form().propose([-1], [1]), "no sample -1"),
        ("linf", lambda problem: problem.kernel_form().propose([1, 2], [1]), "c has 1 entries"),
    ],
)
def test_a_bad_call_is_an_error_with_its_cause(model, samples, queries, noise, visit, cause):
    with pytest.raises(SolverError, match=cause):
        model.set_params(noise=noise, solver=for_each(visit)).fit(*samples).bound(queries)


def test_what_is_kept_too_long_is_refused(model, samples, queries):
    kept = []
    model.set_params(
        solver=for_each(lambda p: kept.append((p, p.spectral_form(), p.kernel_form())))
    )
    model.bound(queries)
    model.set_params(noise="linf").fit(*samples).bound(queries)
    (problem, spectral, _), (_, _, kernel) = kept[0], kept[-1]
    for call in (problem.start, lambda: spectral.propose(spectral.a), lambda: kernel.column(0)):
        with pytest.raises(RuntimeError, match="only the call"):
            call()
    assert spectral.s.min() > 0


def test_another_thread_is_refused(model, queries):
    with (
        concurrent.futures.ThreadPoolExecutor(1) as pool,
        pytest.raises(SolverError, match="and thread"),
    ):
        model.set_params(solver=for_each(lambda p: pool.submit(p.start).result())).bound(queries)
