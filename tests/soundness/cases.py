"""What a case is, and the parts from which each kind of case is put together."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import references
import truth
from flint import arb
from normal import Normal
from spaces import Array, Space
from truth import exactly

Random = np.random.Generator


class Question(NamedTuple):
    name: str
    X: Any
    options: dict[str, Any]
    checked: dict[int, truth.Functional]  # by the row of the answer


@dataclass
class Case:
    parameters: dict[str, Any]  # of the regressor
    X: Any
    y: Array
    reference: references.Reference | Normal
    questions: list[Question]
    fit_options: dict[str, Any] = field(default_factory=dict)
    least: arb = field(init=False)  # the smallest delta that fits
    size: str = "delta"  # the parameter that the reference takes as its delta

    def __post_init__(self) -> None:
        self.least = self.reference.smallest_delta(self.parameters["epsilon"])


def with_delta(rng: Random, case: Case, norm: float) -> Case:
    """Roomy, barely feasible or barely infeasible. `norm` is that of the sampled function."""
    # A norm beyond this comes from the reference's white noise: in truth, nothing fits.
    least = float(case.least) if case.least < 1e20 * norm else 0.0
    delta = max(norm, least) * 10 ** rng.uniform(0, 1.5)
    if least > 0 and rng.random() < 0.4:
        delta = least * (1 + rng.choice([1, 1, 1, -0.5]) * 10 ** rng.uniform(-8, 0))
    case.parameters[case.size] = float(delta)
    return case


def scattered(rng: Random, space: Space) -> Array:
    n = int(rng.integers(1, 13) if rng.random() < 0.95 else rng.integers(13, 41))
    places = space.places(rng, n)
    if n > 2 and rng.random() < 0.4:
        places[1] = places[0] * (1 + rng.choice([0, 10 ** rng.uniform(-14, -3)]))
    return places


def random_function(rng: Random, space: Space, places: Array) -> tuple[Array, float, float]:
    """Its values, its norm, and the size of a typical value of that norm."""
    centres, weights = space.places(rng, 3), rng.normal(size=3) * 10 ** rng.uniform(-6, 6)
    norm = float(np.sqrt(abs(weights @ space.matrix(centres, centres) @ weights)))
    size = norm * np.sqrt(space.matrix(places, places).diagonal().mean())
    return space.matrix(places, centres) @ weights, norm, float(size)


def random_scales(rng: Random, n: int, noise: str) -> dict[str, Array]:
    if rng.random() < 0.25:
        return {"sigma": 10 ** rng.uniform(-1.5, 1.5, n)}
    if noise != "linf" and rng.random() < 0.2:
        root = np.eye(n) + rng.normal(size=(n, n)) / np.sqrt(n)
        return {"covariance": (root @ root.T + (root @ root.T).T) / 2}
    return {}


def noise_shape(scales: dict[str, Array], n: int) -> tuple[Array, list[truth.Vector]]:
    """A root of the covariance, and the covariance exactly."""
    if "covariance" in scales:
        return np.linalg.cholesky(scales["covariance"]), exactly(scales["covariance"])
    sigma = scales.get("sigma", np.ones(n))
    floor = references.EXACT * float(sigma.max())
    return np.diag(sigma), references.diagonal([max(s, floor) ** 2 for s in exactly(sigma)])


def values_at(space: Space, name: str, places: Array, rows: Any = (0,)) -> Question:
    X = space.write(places)
    return Question(name, X, {}, {i: [(arb(1), space.points(X[[i]])[0])] for i in rows})


def usual_questions(rng: Random, space: Space, places: Array) -> list[Question]:
    near = places[-1:] * (1 + 10 ** rng.uniform(-13, -3))
    asked = {"value": space.places(rng, 1), "at": places[:1], "near": near}
    questions = [values_at(space, name, at) for name, at in asked.items()]
    at, weights = space.places(rng, 3), rng.normal(size=3)
    if rng.random() < 0.3:  # a difference that cancels
        at[1], weights = at[0] * (1 + 10 ** rng.uniform(-8, -2)), np.array([1.0, -1.0, 0.0])
    X = space.write(at)
    terms = list(zip(exactly(weights), space.points(X), strict=True))
    questions.append(Question("sum", X, {"weights": weights}, {0: terms}))
    if space.kernel.smooth:
        X = space.write(space.places(rng, 1) if rng.random() < 0.7 else places[:1])
        j = space.inputs - 1
        questions.append(Question("slope", X, {"derivative": j}, {0: space.slope(X, j)}))
    return questions


def small_case(
    rng: Random,
    space: Space,
    places: Array | None = None,
    *,
    noise: str | None = None,
    scales: dict[str, Array] | None = None,
    level: float = 0.0,
    offset: float | None = None,
) -> Case:
    """Noisy samples of a function in the space. `level` and `offset` are in its typical values."""
    places = scattered(rng, space) if places is None else places
    n = len(places)
    values, norm, size = random_function(rng, space, places)
    noise = noise or str(rng.choice(["l2", "linf"]))
    scales = random_scales(rng, n, noise) if scales is None else scales
    root, covariance = noise_shape(scales, n)
    if offset is None:
        level = offset = 10 * rng.normal() if rng.random() < 0.2 else 0.0
    errors = rng.uniform(-1, 1, n) * size * 10 ** rng.uniform(-7, 0.3)
    X, y = space.write(places), level * size + values + root @ errors
    epsilon = np.linalg.norm(errors, 2 if noise == "l2" else np.inf)
    parameters = {
        "kernel": space.kernel.text,
        "epsilon": float(epsilon * (1 + 10 ** rng.uniform(-3, 0.3))),
        "noise": noise,
        "offset": offset * size,
        "log": list(range(space.inputs)) if space.log else None,
    }
    problem = truth.Problem(space.kernel.exact, space.points(X), covariance, noise == "linf")
    reference = references.direct(problem, [v - arb(offset * size) for v in exactly(y)])
    case = Case(parameters, X, y, reference, usual_questions(rng, space, places), scales)
    return with_delta(rng, case, norm)
