"""What can go wrong in a call. Other bad input is a plain ValueError."""

import decimal
import math
from collections.abc import Sequence

from hypercircle.results import Bracket


class InfeasibleError(ValueError):
    """It is proven that no function fits the assumptions.

    Either ``smallest_delta`` or ``smallest_epsilon``, with the other assumption kept, makes the
    problem feasible. Each is infinite if no such value was found. The least values that would do
    lie in ``delta_needed`` and ``epsilon_needed``. ``rows`` are the samples, counted from 0, that
    weigh most in the proof.

    If a slope or curvature stood for delta, ``limit`` is its name and ``smallest_limit`` works.
    """

    def __init__(
        self,
        smallest_delta: float,
        smallest_epsilon: float,
        delta_needed: tuple[float, float] = (0.0, math.inf),
        epsilon_needed: tuple[float, float] = (0.0, math.inf),
        rows: Sequence[int] = (),
    ) -> None:
        super().__init__(smallest_delta, smallest_epsilon, delta_needed, epsilon_needed, rows)
        self.smallest_delta = smallest_delta
        self.smallest_epsilon = smallest_epsilon
        self.delta_needed = Bracket(*delta_needed)
        self.epsilon_needed = Bracket(*epsilon_needed)
        self.rows = list(rows)
        self.limit: str | None = None
        self.smallest_limit = math.inf
        self.noise: str | None = None

    def _restate(self, noise: str, limit: tuple[str, float] | None) -> None:
        """In the terms of the user's parameters. ``limit`` has the delta for each of its units."""
        self.noise = noise
        if limit is not None:
            self.limit, unit = limit
            upward = decimal.Context(prec=6, rounding=decimal.ROUND_CEILING)
            # The margin covers the rounding of this quotient, and of the product that undoes it.
            least = self.smallest_delta / unit * (1 + 1e-15)
            self.smallest_limit = float(upward.create_decimal_from_float(least))

    def __str__(self) -> str:
        size = self.smallest_limit if self.limit else self.smallest_delta
        remedies = {"epsilon": self.smallest_epsilon, self.limit or "delta": size}
        found = [f"{name}={value!r}" for name, value in remedies.items() if math.isfinite(value)]
        text = "no function fits the samples and the assumptions"
        if self.noise == "normal":
            text += ", with errors that are plausible for a deviation of epsilon"
        if found:
            text += f"; one would with {' or '.join(found)}"
        if self.rows:
            text += f"; the proof rests most on the rows {self.rows}, counted from 0"
        return text


class SolverError(RuntimeError):
    """A solver or its plugin failed."""


class TuningWarning(UserWarning):
    """Values were estimated from the data without being asked for, or a check doubts them."""
