"""What a solver written in Python sees: batches of problems, their structure, and cone programs.

Every array is a copy, and can be kept. A call on a batch, a problem or a form works only during the
``solve_batch`` that received it, and on its thread.
"""

import dataclasses
import operator
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle._internal.checks import Array


@dataclasses.dataclass(frozen=True, eq=False)
class Cones:
    """Minimise cost·v + constant, with A·v + b in a product of cones.

    Its first ``nonnegative`` rows are each at least 0. Then comes a second-order cone
    {(t, w): |w| ≤ t} of each of the ``sizes``. The first variables are x, and the rest stand for
    norms.
    """

    cost: Array
    constant: float
    rows: NDArray[np.intp]  # A's entries; no position occurs twice
    columns: NDArray[np.intp]
    values: Array
    b: Array
    nonnegative: int
    sizes: list[int]

    @property
    def shape(self) -> tuple[int, int]:
        """Of A."""
        return len(self.b), len(self.cost)

    def matrix(self) -> Any:
        """A, as SciPy's ``csc_matrix``."""
        import scipy.sparse

        return scipy.sparse.csc_matrix((self.values, (self.rows, self.columns)), self.shape)


@dataclasses.dataclass(frozen=True, eq=False)
class Verdict:
    """What the library makes of a proposal."""

    bound: float  # V with rounding added: of a form's proposals, the lowest so far
    gap: float  # how far above the true end the bound can be
    ok: bool  # the gap is within the tolerance
    # For a spectral witness: by how much it may pass delta and epsilon, once rounding is counted.
    norm_excess: float = 0
    misfit_excess: float = 0
    # For a sparse witness, at every sample: tau times its value, and its gauge, which is at most 1
    # where it fits.
    values: Array | None = None
    gauges: Array | None = None
    largest_gauge: float = 0


@dataclasses.dataclass(frozen=True, eq=False)
class SpectralForm:
    """V(z) = delta·sqrt(p2 + |a − s∘z|²) + epsilon·|z| + d·z.

    A function is a pair (w, t). Its squared norm is |w|² + t²·p2, its misfit is |s∘w − d|, and its
    value at the query is a·w + t·p2.
    """

    _batch: _core.Batch = dataclasses.field(repr=False)
    _number: int = dataclasses.field(repr=False)
    s: Array
    d: Array
    a: Array
    p2: float
    delta: float
    epsilon: float
    centre: Array | None  # the w of a function with t = 0 that fits with room to spare
    centre_norm: float
    centre_misfit: float
    penalty: float  # a ridge penalty to start from

    def propose(
        self, z: ArrayLike | None = None, w: ArrayLike | None = None, t: float = 0
    ) -> Verdict:
        """Proposes z, the witness (w, t), or both."""
        z, w = checks.optional_floats("z", z, 1), checks.optional_floats("w", w, 1)
        return Verdict(**self._batch.propose_spectral(self._number, z, w, t))


@dataclasses.dataclass(frozen=True, eq=False)
class KernelForm:
    """V(c) = delta·sqrt(k00 − 2·c·k + cᵀGc) + Σ radius_i·|c_i| + middle·c."""

    _batch: _core.Batch = dataclasses.field(repr=False)
    _number: int = dataclasses.field(repr=False)
    k: Array
    k00: float
    delta: float
    middle: Array
    radius: Array
    own: int | None  # the sample whose value the query is
    scale: float  # a kernel value is within a rounding error times its two functionals' scales
    scales: Array
    least_room: float  # between a function that fits and a range's ends, as a share of the radius
    sensitivity: float  # the largest gauge of an error of one scale
    start_samples: NDArray[np.intp]  # the c of the smallest function that fits, −Σ c_j·K(t_j, ·)
    start_c: Array
    rounded: bool  # the library works in more precision than these doubles have

    def column(self, sample: int) -> Array:
        """A column of G."""
        return self._batch.column(self._number, _sample(sample))

    def propose(
        self, samples: Iterable[int], c: ArrayLike, tau: float = 0, with_query: bool = True
    ) -> Verdict:
        """Proposes the c with these entries, and unless tau is 0 a witness.

        That is (x0 − Σ c_j·K(t_j, ·))/tau, where x0 is the query's kernel section. Without
        ``with_query`` x0 is 0, and only the witness is offered.
        """
        indices = [_sample(sample) for sample in samples]
        return Verdict(
            **self._batch.propose_sparse(self._number, indices, _vector(c), tau, with_query)
        )


class DualProblem:
    """One end of one interval: the minimum over c of the convex function V.

    The lower end is posed as the upper end for the negated readings. ``smoothing`` makes each norm
    |·| in V sqrt(|·|² + smoothing²). A gap needs a witness: where none has been offered, the
    default solver finds one, and that takes time.
    """

    def __init__(self, batch: _core.Batch, number: int) -> None:
        self._batch, self._number = batch, number
        self.query = number // 2
        self.end: Literal["lower", "upper"] = "upper" if number % 2 else "lower"

    @property
    def dimension(self) -> int:
        return self._batch.dimension(self._number)

    @property
    def tolerance(self) -> float:
        """The gap to reach, as a share of the interval's width."""
        return self._batch.tolerance(self._number)

    def wanted(self) -> bool:
        """False once work on it is of no use."""
        return self._batch.wanted(self._number)

    def scale(self) -> float:
        """Half of the interval's width, roughly. It runs the default solver."""
        return self._batch.scale(self._number)

    def allowed_gap(self) -> float:
        """The largest gap that is ok. It runs the default solver."""
        return self._batch.allowed_gap(self._number)

    def start(self) -> Array:
        """The weights of a ridge fit."""
        return self._batch.start(self._number)

    def value(self, c: ArrayLike, smoothing: float = 0) -> float:
        return self._batch.value(self._number, _vector(c), smoothing)

    def value_and_gradient(self, c: ArrayLike, smoothing: float = 0) -> tuple[float, Array]:
        return self._batch.value_and_gradient(self._number, _vector(c), smoothing)

    def scaling(self, c: ArrayLike, smoothing: float = 0) -> Array:
        """The diagonal part of the Hessian."""
        return self._batch.scaling(self._number, _vector(c), smoothing)

    def newton_step(self, c: ArrayLike, smoothing: float = 0) -> Array | None:
        """None if the Hessian is singular."""
        return self._batch.newton_step(self._number, _vector(c), smoothing)

    def cones(
        self, origin: ArrayLike | None = None, steps: ArrayLike | None = None, unit: float = 1
    ) -> Cones:
        """The program for V(origin + steps∘x)/unit. By default x is c itself."""
        origin = np.zeros(self.dimension) if origin is None else checks.floats("origin", origin, 1)
        steps = np.ones(self.dimension) if steps is None else checks.floats("steps", steps, 1)
        return self._batch.cones(self._number, origin, steps, unit)

    def certify(self, c: ArrayLike) -> Verdict:
        """What c would give. Only ``propose`` makes it an answer."""
        return Verdict(**self._batch.certify(self._number, _vector(c)))

    def propose(self, c: ArrayLike) -> None:
        """The lowest bound of all proposals counts, or V(0) if there are none."""
        self._batch.propose(self._number, _vector(c))

    def report(
        self, claim: Literal["converged", "stopped", "failed"], evaluations: int = 0
    ) -> None:
        """Records the solver's own word, and any evaluations that the library has not seen."""
        self._batch.report(self._number, checks.choice("claim", claim, _core.Claim), evaluations)

    def spectral_form(self) -> SpectralForm | None:
        """None where there is a kernel form."""
        fields = self._batch.spectral_form(self._number)
        return None if fields is None else SpectralForm(self._batch, self._number, **fields)

    def kernel_form(self) -> KernelForm | None:
        """None where there is a spectral form."""
        fields = self._batch.kernel_form(self._number)
        return None if fields is None else KernelForm(self._batch, self._number, **fields)


class Batch:
    """The problems of some neighbouring queries: each one's lower end, then its upper end."""

    def __init__(self, batch: _core.Batch) -> None:
        self._batch = batch

    @property
    def continues(self) -> bool:
        """Whether it goes on from this instance's last batch. If not, start cold."""
        return self._batch.continues()

    def __len__(self) -> int:
        return self._batch.size()

    def __getitem__(self, number: int) -> DualProblem:
        return DualProblem(self._batch, range(len(self))[operator.index(number)])

    def __iter__(self) -> Iterator[DualProblem]:
        return (self[number] for number in range(len(self)))


def _vector(c: ArrayLike) -> Array:
    return checks.floats("c", c, 1)


def _sample(sample: int) -> int:
    if operator.index(sample) < 0:
        raise ValueError(f"there is no sample {sample}")
    return operator.index(sample)
