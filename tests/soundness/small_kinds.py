"""Kinds of case that are small enough for the reference to solve as they are."""

import numpy as np
import spaces
import truth
from cases import Case, Question, Random, scattered, small_case, values_at


def plain(rng: Random) -> Case:
    return small_case(rng, spaces.doubles(rng))


def logarithms(rng: Random) -> Case:
    return small_case(rng, spaces.logarithms(rng))


def dates(rng: Random) -> Case:
    return small_case(rng, spaces.dates(rng))


def long_numbers(rng: Random) -> Case:
    return small_case(rng, spaces.long_numbers(rng))


def far_offset(rng: Random) -> Case:
    """The offset is far from the data, or both are far from 0."""
    far = rng.choice([-1, 1]) * 10 ** rng.uniform(2, 12)
    level, offset = [(0.0, far), (far, 0.0), (far, far)][rng.integers(3)]
    space = spaces.random_space(rng, 1.0, spaces.RADIAL)
    return small_case(rng, space, level=level, offset=offset)


def gram(rng: Random) -> Case:
    """The library has the inner products, rounded to some type. The truth has the kernel."""
    space = spaces.doubles(rng)
    case = small_case(rng, space, offset=0.0)
    points, kernel = space.points(case.X), space.kernel.exact
    matrix = np.array([[float(kernel(x, y)) for y in points] for x in points])
    narrow = 1e-25 < matrix.diagonal().min() <= matrix.max() < 1e12 and space.unit == 1
    kinds = rng.choice(["float64", "float32"] if narrow else ["float64"], 2)

    def section(name: str, query: truth.Functional) -> Question:
        k = [float(sum(w * kernel(x, t) for w, x in query)) for t in points]
        k00 = abs(float(sum(v * w * kernel(x, y) for v, x in query for w, y in query)))
        return Question(name, np.array([k], kinds[1]), {"k00": np.array([k00])}, {0: query})

    case.X = matrix.astype(kinds[0])
    case.parameters["kernel"] = "precomputed"
    case.questions = [section(asked.name, asked.checked[0]) for asked in case.questions]
    return case


def own_kernel(rng: Random) -> Case:
    """A Python function, with results in single precision."""
    space = spaces.Space(1, 1.0, spaces.random_family(rng, 1, 1.0, spaces.FAMILIES))
    case = small_case(rng, space)
    case.parameters["kernel"] = lambda a, b: space.matrix(a, b).astype(np.float32)
    case.questions = [asked for asked in case.questions if asked.name != "slope"]
    return case


def sample_coordinates(rng: Random) -> Case:
    case = plain(rng)
    case.parameters |= {"basis": "sample", "solver": str(rng.choice(["auto", "newton"]))}
    return case


def general_solver(rng: Random) -> Case:
    case = plain(rng)
    case.parameters["solver"] = str(rng.choice(["newton", "socp", "ceres"]))
    return case


def batch(rng: Random) -> Case:
    """Many queries in one call share work that a single one does for itself."""
    space = spaces.doubles(rng)
    places = scattered(rng, space)
    case = small_case(rng, space, places, noise=str(rng.choice(["l2", "linf"], p=[0.75, 0.25])))
    many = np.vstack([places[:1], space.places(rng, int(rng.integers(300, 3000)))])
    case.questions = [values_at(space, "batch", many, [0, *rng.choice(len(many), 7)])]
    return case


def grid(rng: Random) -> Case:
    """Even spacing makes many kernel values equal, so that they round the same way."""
    inputs = int(rng.integers(1, 3))
    space = spaces.Space(inputs, 1.0, spaces.random_kernel(rng, inputs, 1.0, spaces.FAMILIES))
    side = int(rng.integers(3, 33) if inputs == 1 else rng.integers(2, 6))
    line = np.arange(2 * side) * rng.choice([1 / 128, 0.01, 0.35 / side])
    places, between = (
        np.stack(np.meshgrid(*[axis] * inputs), axis=-1).reshape(-1, inputs)
        for axis in (line[::2], line)
    )
    case = small_case(rng, space, places)
    case.questions = [values_at(space, "grid", between, rng.choice(len(between), 5))]
    return case


def exact_readings(rng: Random) -> Case:
    space = spaces.doubles(rng)
    places = space.places(rng, int(rng.integers(2, 10)))
    sigma = 10 ** rng.uniform(-1, 1, len(places))
    sigma[rng.choice(len(places), rng.integers(1, min(len(places), 4)), replace=False)] = 0
    if sigma[0] + sigma[1] > 0 and rng.random() < 0.3:  # a repeat, of which one may be exact
        places[1] = places[0]
    return small_case(rng, space, places, scales={"sigma": sigma})


def unequal_scales(rng: Random) -> Case:
    space = spaces.doubles(rng)
    places = scattered(rng, space)[:12]
    sigma = 10 ** rng.choice([0, rng.uniform(-12, 0), rng.uniform(0, 12)], len(places))
    return small_case(rng, space, places, scales={"sigma": sigma})
