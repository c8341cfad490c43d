"""What can go wrong in a call. Other bad input is a plain ValueError."""

import math


class InfeasibleError(ValueError):
    """It is proven that no function fits the assumptions.

    Either ``smallest_delta`` or ``smallest_epsilon``, with the other assumption kept, makes the
    problem feasible. ``smallest_delta`` is infinite if no delta is enough.
    """

    def __init__(self, smallest_delta: float, smallest_epsilon: float) -> None:
        super().__init__(smallest_delta, smallest_epsilon)
        self.smallest_delta = smallest_delta
        self.smallest_epsilon = smallest_epsilon

    def __str__(self) -> str:
        other = f" or delta={self.smallest_delta!r}" if math.isfinite(self.smallest_delta) else ""
        return (
            "no function fits the samples and the assumptions; "
            f"one would with epsilon={self.smallest_epsilon!r}{other}"
        )


class SolverError(RuntimeError):
    """A solver or its plugin failed."""


class TuningWarning(UserWarning):
    """Values were estimated from the data without being asked for, so they carry no guarantee."""
